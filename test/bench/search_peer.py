"""Runs Kernel Tuner's strategies on a recording, in its simulation mode."""

import gzip
import json
import multiprocessing
import random
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import kernel_tuner
import numpy
from kernel_tuner import interface, util

# A recording does not hold its restrictions, and they decide the order of Kernel Tuner's
# neighbour lists, so it does best with the original ones.
RESTRICTIONS = {
    "convolution15": [
        "use_padding == 0 or block_size_x % 32 != 0",
        "block_size_x * block_size_y <= 1024",
        "use_padding == 0 or use_shmem != 0",
        "use_shmem == 0 or (block_size_x * tile_size_x + filter_width - 1)"
        " * (block_size_y * tile_size_y + filter_height - 1) < 12 * 1024",
    ],
    "convolution": [
        "64 <= block_size_x * block_size_y <= 1024",
        "tile_size_x * tile_size_y < 30",
    ],
    "dedispersion": [
        "32 <= block_size_x * block_size_y <= 1024",
        "tile_size_x > 1 or tile_stride_x == 0",
        "tile_size_y > 1 or tile_stride_y == 0",
    ],
    "gemm": [
        "KWG % KWI == 0",
        "MWG % (MDIMC * VWM) == 0",
        "NWG % (NDIMC * VWN) == 0",
        "MWG % (MDIMA * VWM) == 0",
        "NWG % (NDIMB * VWN) == 0",
        "KWG % ((MDIMC * NDIMC) / MDIMA) == 0",
        "KWG % ((MDIMC * NDIMC) / NDIMB) == 0",
    ],
}

# The time of each distinct configuration in the order tried, and the run's CPU seconds.
Run = tuple[list[float | None], float]


def read_cache(path: Path) -> dict[str, Any]:
    with gzip.open(path) as file:
        cache: dict[str, Any] = json.load(file)
    return cache


def cap_failures() -> None:
    """`bayes_opt` takes only 1e20 for a failure, and does far worse with the largest float."""
    uncapped = util.get_result_cost
    util.get_result_cost = lambda *given: [min(cost, 1e20) for cost in uncapped(*given)]


class Seeds:
    """A strategy for Kernel Tuner that runs one of its own, once for each seed.

    Each run is a forked process, so the recording is read once and no run sees another's state.
    """

    def __init__(self, name: str, count: int) -> None:
        self.name, self.count = name, count
        self.runs: list[Run] = []

    def tune(self, *problem: Any) -> list[Any]:
        forked = multiprocessing.get_context("fork")
        for seed in range(self.count):
            receiver, sender = forked.Pipe(duplex=False)
            child = forked.Process(target=self.run, args=(seed, sender, *problem))
            child.start()
            sender.close()
            self.runs.append(receiver.recv())
            child.join()
        return []

    def run(self, seed: int, sender: Any, space: Any, runner: Any, options: Any) -> None:
        random.seed(seed)
        numpy.random.seed(seed)
        if self.name == "bayes_opt":
            cap_failures()
        start = time.process_time()
        results = interface.strategy_map[self.name].tune(space, runner, options)
        seconds = time.process_time() - start
        times = {
            tuple(result[name] for name in space.tune_params): (
                None if "__error__" in result else result["time"]
            )
            for result in results
        }
        sender.send((list(times.values()), seconds))


def run_peer(path: Path, kernel: str, strategy: str, seeds: int, budget: int) -> list[Run]:
    recording = read_cache(path)
    names = recording["tune_params_keys"]
    recording["cache"] = {
        key: {name: entry[name] for name in [*names, "time"]}
        for key, entry in recording["cache"].items()
    }

    def is_recorded(config: dict[str, Any]) -> bool:
        return ",".join(str(config[name]) for name in names) in recording["cache"]

    chooser = Seeds(strategy, seeds)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cache = Path(folder) / "cache.json"
        cache.write_text(json.dumps(recording))
        kernel_tuner.tune_kernel(
            recording["kernel_name"],
            f"__global__ void {recording['kernel_name']}() {{}}",
            recording.get("problem_size", 1),
            [],
            {name: recording["tune_params"][name] for name in names},
            restrictions=RESTRICTIONS.get(kernel, is_recorded),
            strategy=chooser,
            strategy_options={"max_fevals": budget},
            cache=str(cache),
            simulation_mode=True,
            quiet=True,
        )
    return chooser.runs
