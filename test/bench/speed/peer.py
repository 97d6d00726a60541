"""Does one job with Kernel Tuner, as its users would, and prints the outcome as JSON.

The job comes as JSON too: `work`, `source`, `parameters`, `restrictions` and `n`.
"""

import json
import re
import sys
import time
from pathlib import Path
from typing import Any

import kernel_tuner
import numpy
from kernel_tuner.searchspace import Searchspace

Job = dict[str, Any]


def matrix(n: int, seed: int) -> Any:
    return numpy.random.default_rng(seed).random((n, n), numpy.float32) * 2 - 1


def tune(job: Job, arguments: list[Any], answer: Any, **options: Any) -> Job:
    """The last argument is the output."""
    path = Path(job["source"])
    # Kernel Tuner defines the tunables itself.
    own = rf"#define ({'|'.join(job['parameters'])}) .*|#pragma tune(.*\\\n)*.*"
    results, _ = kernel_tuner.tune_kernel(
        job["work"],
        re.sub(own, "", path.read_text()),
        (job["n"], job["n"]),
        [*arguments, numpy.zeros_like(answer)],
        job["parameters"],
        restrictions=job["restrictions"] or None,
        answer=[None] * len(arguments) + [answer],
        lang="OpenCL" if path.suffix == ".cl" else "nvcuda",
        quiet=True,
        **options,
    )
    rows = [
        {"config": {name: result[name] for name in job["parameters"]}, "time_ms": result["time"]}
        for result in results
        if "__error__" not in result
    ]
    return {"top": sorted(rows, key=lambda row: row["time_ms"])}


def transpose(job: Job) -> Job:
    a = matrix(job["n"], 0)
    return tune(
        job,
        [numpy.int32(job["n"]), a],
        numpy.ascontiguousarray(a.T),
        block_size_names=["TILE", "ROWS"],
        grid_div_x=["TILE"],
        grid_div_y=["TILE"],
    )


def gemm(job: Job) -> Job:
    n = numpy.int32(job["n"])
    a, b = matrix(job["n"], 0), matrix(job["n"], 1)
    return tune(
        job,
        [n, n, n, a, b],
        a @ b,
        atol=1e-3,
        block_size_names=["THREADS_X", "THREADS_Y"],
        grid_div_x=["THREADS_X", "COLUMNS", "WIDTH"],
        grid_div_y=["THREADS_Y", "ROWS"],
    )


def count(job: Job) -> Job:
    start = time.perf_counter()
    space = Searchspace(job["parameters"], job["restrictions"], 1024)
    return {"valid": space.size, "seconds": time.perf_counter() - start}


if __name__ == "__main__":
    given = json.loads(sys.argv[1])
    works = {"transpose": transpose, "gemm": gemm, "count": count}
    print(json.dumps(works[given["work"]](given)))
