"""Replays a cache in Kernel Tuner's simulation mode, and requires every result of it back."""

import json
import sys
from pathlib import Path

import kernel_tuner

cache = json.loads(Path(sys.argv[1]).read_text())
names = cache["tune_params_keys"]
expected = {tuple(e[name] for name in names): e["time"] for e in cache["cache"].values()}
results, _ = kernel_tuner.tune_kernel(
    cache["kernel_name"],
    f"__global__ void {cache['kernel_name']}() {{}}",
    cache["problem_size"],
    [],
    cache["tune_params"],
    restrictions=[
        " or ".join(
            "(" + " and ".join(f"{n} == {v!r}" for n, v in zip(names, row, strict=True)) + ")"
            for row in expected
        )
    ],
    cache=sys.argv[1],
    simulation_mode=True,
    quiet=True,
)
replayed = {tuple(r[name] for name in names): r["time"] for r in results}
assert replayed == expected, (replayed, expected)
assert sum("__error__" in r for r in results) == sum(type(t) is str for t in expected.values())
