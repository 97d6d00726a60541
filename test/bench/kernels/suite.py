"""Tunes each kernel of the library, and sets it beside the device's peaks and its peers."""

import statistics
import sys
from pathlib import Path
from typing import Any

from library import Library, common_options, open_library, output

STREAMING = ("copy", "axpy", "dot", "gemv", "reduction")
UNITS = {"gbyte_per_s": "GB/s", "gflop_per_s": "GFLOP/s"}
SAMPLE = 15


def peaks(library: Library) -> dict[str, float]:
    source = library.folder / f"peaks{library.suffix}"
    rates = [result["best"]["metrics"] for result in library.tune(source, "--precise")]
    return {key: max(rate.get(key, 0) for rate in rates) for key in UNITS}


def peer(library: Library, name: str, result: Any) -> str:
    """Our rate over that of the host's own loop, or of CLBlast."""
    sizes, rates = result["problem"], result["best"]["metrics"]
    if name in STREAMING and library.device["is_cpu"]:
        loops = library.program.parents[1] / "test" / "host-loops-bench"
        rate = float(output(loops, name, sizes.get("m", 1), sizes["n"]))
        return f"{rates['gbyte_per_s'] / rate:.2f} of a host loop's {rate:.1f} GB/s"
    if name == "gemm" and library.suffix == ".cl":
        # Our own timing pins a CPU driver's threads too.
        script = ("env", "POCL_AFFINITY=1", sys.executable, Path(__file__).with_name("clblast.py"))
        rate = float(output(*script, library.device["name"], *(sizes[size] for size in "mnk")))
        return f"{rates['gflop_per_s'] / rate:.2f} of CLBlast's {rate:.1f} GFLOP/s"
    return ""


def row(library: Library, name: str, budget: int, peak: dict[str, float]) -> str:
    source = library.source(name)
    library.tune(source, "--strategy", "random", "--budget", SAMPLE)
    median = statistics.median(library.times(source).values())
    (result,) = library.tune(source, "--budget", budget)
    best = result["best"]
    # The limit that it comes closer to.
    key = max(best["metrics"], key=lambda key: best["metrics"][key] / peak[key])
    rate = best["metrics"][key]
    return (
        f"{name:<14}{result['default']['time_ms']:>10.3g}{median:>10.3g}{best['time_ms']:>10.3g}"
        f"{rate:>9.1f} {UNITS[key]:<8}{rate / peak[key]:>7.0%}  {peer(library, name, result)}"
    )


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--only", nargs="+", metavar="KERNEL")
    parser.add_argument("--budget", type=int, default=50, help="configurations for each kernel")
    arguments = parser.parse_args()
    with open_library(arguments) as library:
        peak = peaks(library)
        print("Peaks:", ", ".join(f"{rate:.1f} {UNITS[key]}" for key, rate in peak.items()))
        print(f"The median is that of {SAMPLE} random configurations.")
        print(f"{'ms':<14}{'default':>10}{'median':>10}{'best':>10}{'of peak':>25}", flush=True)
        for name in arguments.only or library.names():
            print(row(library, name, arguments.budget, peak), flush=True)


if __name__ == "__main__":
    main()
