"""Runs Kernel Tuner's strategies on a recording, in its simulation mode."""

import json
import multiprocessing
import random
import tempfile
import time
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import kernel_tuner
import numpy
from kernel_tuner import interface, util
from search_score import BUDGET, Run, Space, read_cache, step_of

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


def cap_failures() -> None:
    """`bayes_opt` takes only 1e20 for a failure, and does far worse with the largest float."""
    uncapped = util.get_result_cost
    util.get_result_cost = lambda *given: [min(cost, 1e20) for cost in uncapped(*given)]


class Seeds:
    """A strategy for Kernel Tuner that runs several of its own, once for each seed.

    Each run is a forked process, so the space is built once and no run sees another's state.
    """

    def __init__(self, counts: dict[str, int], entries: dict[str, Any]) -> None:
        self.counts, self.entries = counts, entries
        self.runs: dict[str, list[Run]] = {name: [] for name in counts}

    def tune(self, *problem: Any) -> list[Any]:
        forked = multiprocessing.get_context("fork")
        for name, count in self.counts.items():
            for seed in range(count):
                receiver, sender = forked.Pipe(duplex=False)
                child = forked.Process(target=self.run, args=(name, seed, sender, *problem))
                child.start()
                sender.close()
                self.runs[name].append(receiver.recv())
                child.join()
        return []

    def run(self, name: str, seed: int, sender: Any, space: Any, runner: Any, options: Any) -> None:
        random.seed(seed)
        numpy.random.seed(seed)
        if name == "bayes_opt":
            cap_failures()
        start = time.process_time()
        results = interface.strategy_map[name].tune(space, runner, options)
        seconds = time.process_time() - start
        keys = dict.fromkeys(key_of(result, space.tune_params) for result in results)
        steps = [step_of(self.entries[key]) if key in self.entries else (None, 0) for key in keys]
        sender.send(Run(seed, steps, seconds))


def key_of(config: dict[str, Any], names: Iterable[str]) -> str:
    return ",".join(str(config[name]) for name in names)


def run_kernel_tuner(space: Space, seeds: dict[str, int]) -> dict[str, list[Run]]:
    """Takes a number of seeds for each strategy, and returns the runs of each."""
    recording = read_cache(space.path)
    names, entries = recording["tune_params_keys"], recording["cache"]
    recording["cache"] = {
        key: {name: entry[name] for name in [*names, "time"]} for key, entry in entries.items()
    }

    def is_recorded(config: dict[str, Any]) -> bool:
        return key_of(config, names) in entries

    chooser = Seeds(seeds, entries)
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
            restrictions=RESTRICTIONS.get(space.kernel, is_recorded),
            strategy=chooser,
            strategy_options={"max_fevals": BUDGET},
            cache=str(cache),
            simulation_mode=True,
            quiet=True,
        )
    return chooser.runs
