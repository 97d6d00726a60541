"""Chooses among settings of `auto` on all kernels but one, and scores the choice on that one.

Each candidate is the tool, linked with a copy of Auto.cpp in which one constant differs.
"""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path
from statistics import mean

from search import Bench, Row, Space

BUILD = Path("build").resolve()
OUT = BUILD / "bench-search"
SOURCE = Path("runtime/search/Auto.cpp").resolve()
CHANGES = [
    "Starts = 4",
    "Starts = 16",
    "DrawsPerStart = 1",
    "DrawsPerStart = 4",
    "ThumbSlopeVariance = 0.1",
    "FitSteps = 12",
    "PoolSize = 1024",
]


def commands() -> tuple[str, str]:
    """What compiles Auto.cpp, and what links the tool."""
    lines = subprocess.check_output(
        ["ninja", "-C", BUILD, "-t", "commands", "pragmatune"], text=True
    )
    compiling = next(line for line in lines.splitlines() if line.endswith(str(SOURCE)))
    return compiling.split(" -MD ")[0], lines.splitlines()[-1].split(" && ")[1]


def program_with(change: str) -> Path:
    name = change.replace(" = ", "-")
    text, count = re.subn(rf"\b{change.split()[0]} = [\d.]+;", f"{change};", SOURCE.read_text())
    if count != 1:
        sys.exit(f"'{change}' names no constant of {SOURCE.name}")
    (OUT / f"{name}.cpp").write_text(text)
    stem = f"{OUT.name}/{name}"
    compiling, linking = commands()
    linking = linking.replace("-o bin/pragmatune", f"{stem}.o -o {stem}")
    script = f"{compiling} -c {stem}.cpp -o {stem}.o && {linking}"
    subprocess.run(script, shell=True, check=True, cwd=BUILD)
    return OUT / name


def main() -> None:
    spaces = [Space(path) for path in sorted(Path(sys.argv[1]).glob("*.json.gz"))]
    OUT.mkdir(exist_ok=True)

    def measure(change: str) -> Row:
        program = program_with(change) if change in CHANGES else BUILD / "bin/pragmatune"
        return Bench(spaces, program, OUT, 20).ours("auto")

    names = ["as shipped", *CHANGES]
    with ThreadPoolExecutor(cpu_count()) as pool:
        rows = dict(zip(names, pool.map(measure, names), strict=True))

    def regrets(name: str, kernel: str, own: bool) -> list[float]:
        return [rows[name][s.name].regret for s in spaces if (s.kernel == kernel) == own]

    for name, row in rows.items():
        print(f"{name}: {mean(score.regret for score in row.values()):.4f}")
    held_out = []
    for kernel in sorted({space.kernel for space in spaces}):
        _, chosen = min((mean(regrets(name, kernel, False)), name) for name in names)
        own = regrets(chosen, kernel, True)
        held_out += own
        print(f"{kernel}: {mean(own):.3f}, with the choice of the other kernels, {chosen}")
    print(f"Leaving one kernel out: {mean(held_out):.4f}")


if __name__ == "__main__":
    main()
