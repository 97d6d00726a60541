"""Times `report` on made-up Kernel Tuner caches, beside Python's reading of the same JSON."""

import itertools
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SAMPLES = 32
READ = "import json, sys; [len(json.load(open(name))) for name in sys.argv[1:]]"


def write_cache(path: Path, counts: list[int], seed: int) -> None:
    rng = random.Random(seed)
    lists = {f"parameter_{i}": list(range(1, count + 1)) for i, count in enumerate(counts)}
    best = [rng.randint(1, count) for count in counts]
    header = {"device_name": f"GPU {seed}", "tune_params_keys": list(lists), "tune_params": lists}
    noise = [json.dumps([rng.gauss(1, 0.01) for _ in range(SAMPLES)]) for _ in range(100)]
    with path.open("w") as file:
        file.write(json.dumps(header)[:-1] + ', "cache": {')
        for number, row in enumerate(itertools.product(*lists.values())):
            ms = (1 + math.dist(row, best)) * rng.gauss(1, 0.01)
            entry: dict[str, object] = dict(zip(lists, row, strict=True))
            entry["time"] = "RuntimeFailedConfig" if row[0] * row[1] > 80 else ms
            key = ",".join(map(str, row))
            file.write(f'{"," * (number > 0)}\n"{key}": {json.dumps(entry)[:-1]}')
            file.write(f', "times": {rng.choice(noise)}, "compile_time": 900.5}}')
        file.write("}\n}")


def measure(*command: object) -> tuple[float, float]:
    """Seconds, and megabytes at most."""
    start = time.perf_counter()
    process = subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1e3


def main() -> None:
    program = sys.argv[1]
    for devices, counts in ((4, [11, 10, 5, 5, 2, 2]), (1, [10, 10, 10, 10, 5, 5, 2, 2])):
        with tempfile.TemporaryDirectory() as name:
            caches = [Path(name, f"{seed}.json") for seed in range(devices)]
            for seed, path in enumerate(caches):
                write_cache(path, counts, seed)
            page, store = Path(name, "page.html"), Path(name, "results.db")
            peer, _ = measure(sys.executable, "-c", READ, *caches)
            print(f"{devices} x {math.prod(counts)} results; Python reads them in {peer:.2f} s")
            for title, words in (
                ("report on the caches", ["report", *caches, "-o", page]),
                ("import", ["import", *caches, "--store", store]),
                ("report on the store", ["report", store, "-o", page]),
            ):
                seconds, megabytes = measure(program, *words)
                print(f"  {title}: {seconds:.2f} s, {seconds / peer:.2f}x, {megabytes:.0f} MB")
            print(f"  page: {page.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
