"""How well the best configurations of copy serve axpy, dot and gemv.

It measures each space whole, and replays searches on those measurements.
"""

import json
import statistics
from typing import Any

from library import Library, common_options, open_library

# Searches stop counting here, and have arrived within this factor of the optimum.
BUDGET, CLOSE, SEEDS = 200, 1.1, 20


def measure_all(library: Library, name: str) -> Any:
    # A CPU gets a smaller size than usual, since some configurations are very slow there.
    size = "m=501,n=4092" if name == "gemv" else "n=2000003"
    options = ["--problem", size] * library.device["is_cpu"]
    return library.tune(library.source(name), "--strategy", "exhaustive", *options)[0]


def evaluations(library: Library, name: str, *options: object) -> float:
    store = library.store(library.source(name))
    replay = library.command("replay", store, "--budget", BUDGET, "--seeds", SEEDS, *options)

    def needed(run: Any) -> int:
        good = replay["optimum_ms"] * CLOSE
        times = (entry["time_ms"] for entry in run["evaluations"])
        return next((i + 1 for i, ms in enumerate(times) if ms and ms <= good), BUDGET)

    return statistics.mean(map(needed, replay["runs"]))


def main() -> None:
    with open_library(common_options(__doc__).parse_args()) as library:
        copy = library.source("copy")
        result = measure_all(library, "copy")
        print(f"copy is best with {json.dumps(result['best']['config'])}", flush=True)
        by_copy = library.times(copy)
        for name in ("axpy", "dot", "gemv"):
            measure_all(library, name)
            times = library.times(library.source(name))
            ranked = [times[c] for c in sorted(by_copy, key=by_copy.__getitem__) if c in times]
            first, five = (min(times.values()) / min(ranked[:top]) for top in (1, 5))
            alone = evaluations(library, name, "--block", "GROUP")
            helped = evaluations(library, name, "--block", "GROUP", "--prior", library.store(copy))
            print(
                f"{name}, of {len(times)}: copy's best reaches {first:.0%} of its optimum, and "
                f"copy's best five {five:.0%}. To come within {CLOSE - 1:.0%} takes "
                f"{alone:.1f} evaluations alone, and {helped:.1f} with copy as the prior.",
                flush=True,
            )


if __name__ == "__main__":
    main()
