"""What pragmatune itself costs, beside compiling and running."""

import itertools
import re
import shutil
import sqlite3
import statistics
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from runs import HERE, ROOT, Run, run, show

EXHAUSTIVE = ("--strategy", "exhaustive", "--json")


def kernel(name: str = "k", values: int = 2, size: int = 64) -> str:
    """Its tunable only pads the grid, so it compiles once and runs in no time."""
    return f"""
#pragma tune param(PAD_{name}: 1 to {values})
#define PAD_{name} 1
#pragma tune kernel({name}) problem(n: {size}) block(64) grid(n / 64 + PAD_{name} % 8)
#pragma tune args(a[n], b[n], unused = PAD_{name}) out(b)
__kernel void {name}(int n, int unused, __global const float *a, __global float *b) {{
  const int i = get_global_id(0);
  if (i < n)
    b[i] = 2 * a[i];
}}
"""


@contextmanager
def project(text: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.cl").write_text(text)
        yield Path(folder)


def once(tool: Path, text: str, command: str, *options: object) -> Run:
    with project(text) as folder:
        return run(tool, command, "k.cl", *options, folder=folder)


def overhead(tool: Path, repeats: int) -> None:
    """Milliseconds for each of 2000 configurations, beside compiling, verifying and timing"""
    runs = [
        once(tool, kernel(values=2000), "tune", *EXHAUSTIVE, "--jobs=1") for _ in range(repeats)
    ]
    spent = [r.json["results"][0]["seconds"] for r in runs]
    show("ours", ((s["search"] - s["compile"] - s["verify"] - s["time"]) / 2 for s in spent))


def huge_space(tool: Path, repeats: int) -> None:
    """A search of 20 among 10^15 restricted combinations, beyond the cost of one among 1000"""

    def search(tunables: int, strategy: str) -> list[Run]:
        names = [f"P{i}" for i in range(tunables)]
        text = "".join(f"#pragma tune param({p}: 1 to 10)\n#define {p} 1\n" for p in names)
        total = " + ".join(names)
        text += f"""#pragma tune restrict({total} <= 80) restrict(P0 * P1 % P2 == 0)
#pragma tune kernel(k) block(1) grid(1) args(a[1], unused = {total})
__kernel void k(int unused, __global float *a) {{ *a += 1; }}
"""
        with project(text) as folder:
            command = (tool, "tune", "k.cl", "--budget=20", "--fresh", "--strategy", strategy)
            # The first run fills the driver's cache.
            return [run(*command, folder=folder) for _ in range(repeats + 1)][1:]

    for strategy in ("random", "auto", "bayes"):
        pairs = list(zip(search(3, strategy), search(15, strategy), strict=True))
        show(f"more seconds, {strategy}", (b.seconds - a.seconds for a, b in pairs))
        show(f"more MB, {strategy}", (b.megabytes - a.megabytes for a, b in pairs))
        show(f"seconds in all, {strategy}", (b.seconds for _, b in pairs))
        show(f"MB in all, {strategy}", (b.megabytes for _, b in pairs))


def beside_clang(tool: Path, repeats: int, name: str, with_reference: bool) -> None:
    is_cuda = name.endswith(".cu")
    cuda = ("--cuda-device-only", "--cuda-gpu-arch=sm_80", "-nocudalib", "-w")
    parses: list[tuple[str, ...]] = [(*cuda, name) if is_cuda else (name,)]
    with project("") as folder:
        shutil.copytree(ROOT / "kernels" / "gemm", folder, dirs_exist_ok=True)
        text = (folder / name).read_text()
        if with_reference:
            parses.append(("-std=c++20", "reference.cpp"))
        else:
            text = re.sub(r"reference\(.*?\)", "", text)
        while (line := text.count("\n")) < 500:
            text += "__device__ " * is_cuda
            text += f"float f{line}(float x) {{\n  x += {line};\n  return x * x;\n}}\n"
        (folder / name).write_text(text)

        def clang() -> float:
            return sum(run("clang-22", "-fsyntax-only", *p, folder=folder).seconds for p in parses)

        tune = ("tune", "--budget=2", "--problem=m=64,n=64,k=64", *["--device=cpu"] * is_cuda)
        device = run(tool, *tune, name, "--json", folder=folder).json["results"][0]["device"]
        for command in (("lint",), ("rewrite", "--target", device), ("header", "-o", "t.h"), tune):
            ratios = (
                run(tool, *command, name, folder=folder).seconds / clang()
                for _ in range(5 * repeats)
            )
            show(f"{command[0]} {name}{' and its reference' * with_reference}", ratios)


def front_end(tool: Path, repeats: int) -> None:
    """Time over that of clang -fsyntax-only, on a file of 500 lines"""
    for name, with_reference in itertools.product(("gemm.cl", "gemm.cu"), (False, True)):
        beside_clang(tool, repeats, name, with_reference)


def scaling(tool: Path, repeats: int) -> None:
    """The cost of ten times as much, over that of once"""

    def configurations(factor: int) -> Run:
        return once(tool, kernel(values=1000 * factor), "tune", *EXHAUSTIVE)

    def stored_results(factor: int) -> Run:
        with project(kernel(values=1000 * factor)) as folder:
            run(tool, "tune", "k.cl", *EXHAUSTIVE, folder=folder)
            return run(tool, "tune", "k.cl", *EXHAUSTIVE, folder=folder)

    def kernels(factor: int) -> Run:
        return once(tool, "".join(kernel(f"k{i}") for i in range(50 * factor)), "lint")

    def tuned_kernels(factor: int) -> Run:
        return once(tool, "".join(kernel(f"k{i}") for i in range(3 * factor)), "tune")

    def buffer_size(factor: int) -> Run:
        return once(tool, kernel(values=8, size=factor << 22), "tune")

    cases: list[Callable[[int], Run]]
    cases = [configurations, stored_results, kernels, tuned_kernels, buffer_size]
    for case in cases:
        pairs = [(case(1), case(10)) for _ in range(repeats)]
        name = case.__name__.replace("_", " ")
        show(f"{name}: time", (b.seconds / a.seconds for a, b in pairs))
        show(f"{name}: memory", (b.megabytes / a.megabytes for a, b in pairs))


def shift(tool: Path, repeats: int) -> None:
    """Measured times over those of a run with --jobs 1: the median of 30 configurations"""

    def times(*options: str) -> dict[str, float]:
        with project("") as folder:
            shutil.copytree(HERE, folder, dirs_exist_ok=True)
            command = ("tune", "transpose.cl", "--problem=n=1024", "--precise", *options)
            run(tool, *command, *EXHAUSTIVE, folder=folder)
            with closing(sqlite3.connect(folder / ".pragmatune" / "results.db")) as store:
                return dict(store.execute("SELECT config, time_ms FROM measurements"))

    rounds = [(times("--jobs=1"), times(), times("--jobs=1")) for _ in range(repeats)]
    for label, index in (("on every core", 1), ("with --jobs 1 again, which is the noise", 2)):
        show(label, (statistics.median(r[index][c] / r[0][c] for c in r[0]) for r in rounds))


def program(tool: Path, repeats: int) -> None:
    """Milliseconds for each variant of a whole program of 10,000 files, beside its commands"""
    build, start = "cp k.cl built.cl", "grep -c -e @ -e error built.cl; true"

    def check(folder: Path, variants: int) -> float:
        Path(folder, "k.cl").write_text(f"#pragma tune param(X: 1 to {variants})\n#define X 1\n")
        commands = ("--build", build, "--run", start, "--jobs=1", f"--budget={variants}")
        return run(tool, "check", "k.cl", *commands, folder=folder).seconds

    def alone(folder: Path) -> float:
        return statistics.mean(
            sum(run("sh", "-c", command, folder=folder).seconds for command in (build, start))
            for _ in range(20)
        )

    with project("") as folder:
        for index in range(10_000):
            path = folder / f"part{index // 100}" / f"file{index}.c"
            path.parent.mkdir(exist_ok=True)
            path.write_text(f"int f{index}(void) {{ return {index}; }}\n" * 50)
        rounds = [(check(folder, 2), check(folder, 502), alone(folder)) for _ in range(repeats)]
    show("ours", (2 * (many - few) - 1e3 * theirs for few, many, theirs in rounds))
    show("seconds to set up", (few for few, _, _ in rounds))


CASES = [program, overhead, huge_space, front_end, scaling, shift]
