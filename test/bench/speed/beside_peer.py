"""The same work done by pragmatune and by Kernel Tuner, in turn."""

import json
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from runs import HERE, ROOT, Run, run, show

Job = dict[str, Any]
# These leave 50 configurations. Every one launches on any device.
GEMM_PINS = {"THREADS_X": 4, "THREADS_Y": 8, "SLAB": 32, "STAGE_A": 0, "COLUMNS": 2}
JUDGING_RUNS = 3


def job_for(tool: Path, work: str, source: Path, pins: dict[str, int]) -> Job:
    """The peer gets the tunables and the restrictions that we read in the source."""
    kernel = run(tool, "space", source, "--json").json["kernels"][0]
    values = {p["name"]: p["values"] for p in kernel["parameters"]}
    parameters = values | {name: [value] for name, value in pins.items()}
    return {"work": work, "source": str(source), "parameters": parameters, "restrictions": []}


def alternate(ours: Callable[[], Run], job: Job, repeats: int) -> list[tuple[Run, Run]]:
    pairs = [
        (ours(), run(sys.executable, HERE / "peer.py", json.dumps(job))) for _ in range(repeats)
    ]
    show("times as fast as Kernel Tuner", (b.seconds / a.seconds for a, b in pairs))
    for name, runs in zip(("ours", "Kernel Tuner's"), zip(*pairs, strict=True), strict=True):
        show(f"seconds, {name}", (r.seconds for r in runs))
        show(f"peak MB, {name}", (r.megabytes for r in runs))
    return pairs


def show_winners(job: Job, pairs: list[tuple[Run, Run]]) -> None:
    """The peer times all winners again in runs of their own, so that luck favours neither side."""

    def rule(row: Job) -> str:
        return " and ".join(f"{name} == {value}" for name, value in sorted(row["config"].items()))

    winners = [(rule(a.json["results"][0]["best"]), rule(b.json["top"][0])) for a, b in pairs]
    only = " or ".join(sorted({f"({winner})" for pair in winners for winner in pair}))
    # Unpinned, PoCL's threads may share one core for seconds, which doubles a time.
    judge = ("env", "POCL_AFFINITY=1", sys.executable, HERE / "peer.py")
    tables = [
        {rule(row): row["time_ms"] for row in run(*judge, given).json["top"]}
        for given in [json.dumps(job | {"restrictions": [only]})] * JUDGING_RUNS
    ]
    show(
        "our winner's time over its winner's",
        (statistics.median(t[ours] / t[theirs] for t in tables) for ours, theirs in winners),
    )


def exhaustive(tool: Path, job: Job, repeats: int, *options: str) -> None:
    source = Path(job["source"])

    def ours() -> Run:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(source.parent, folder, dirs_exist_ok=True)
            command = ("tune", source.name, "--strategy", "exhaustive", "--json", *options)
            return run(tool, *command, folder=Path(folder))

    pairs = alternate(ours, job, repeats)
    results = [a.json["results"][0] for a, _ in pairs]
    for result, (_, peer) in zip(results, pairs, strict=True):
        # The default is measured even where pins leave it outside the space.
        if result["counts"]["ok"] - len(peer.json["top"]) not in (0, 1):
            raise RuntimeError(f"we pass {result['counts']}, and the peer {len(peer.json['top'])}")
    for stage in results[0]["seconds"]:
        show(f"  our seconds in {stage}", (r["seconds"][stage] for r in results))
    show_winners(job, pairs)


def transpose(tool: Path, repeats: int, n: int) -> None:
    job = job_for(tool, "transpose", HERE / "transpose.cl", {})
    exhaustive(tool, job | {"n": n}, repeats, f"--problem=n={n}")


def small_transpose(tool: Path, repeats: int) -> None:
    """A tiled transpose of 512 by 512 in 30 configurations"""
    transpose(tool, repeats, 512)


def large_transpose(tool: Path, repeats: int) -> None:
    """The same, of 4096 by 4096"""
    transpose(tool, repeats, 4096)


def gemm(tool: Path, repeats: int) -> None:
    """A matrix product of 1024 by 1024 in 50 configurations"""
    job = job_for(tool, "gemm", ROOT / "kernels" / "gemm" / "gemm.cl", GEMM_PINS)
    pins = (f"--set={name}={value}" for name, value in GEMM_PINS.items())
    exhaustive(tool, job | {"n": 1024}, repeats, "--problem=m=1024,n=1024,k=1024", *pins)


def count(tool: Path, repeats: int) -> None:
    """Counting the valid ones of 44 million combinations"""
    source = HERE / "hotspot.cl"
    kernel = run(tool, "space", source, "--json").json["kernels"][0]
    job = job_for(tool, "count", source, {})
    job["restrictions"] = [rule["text"] for rule in kernel["restrictions"]]
    pairs = alternate(lambda: run(tool, "space", source, "--json"), job, repeats)
    show("times as fast, without Python's start", (b.json["seconds"] / a.seconds for a, b in pairs))
    if any(b.json["valid"] != a.json["kernels"][0]["valid"] for a, b in pairs):
        raise RuntimeError("the counts differ")


CASES = [small_transpose, large_transpose, gemm, count]
