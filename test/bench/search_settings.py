"""Chooses among settings of `auto` on all kernels but one, and scores the choice on that one.

Each candidate is the tool, linked with a copy of one source in which some constants differ. Most
switch off a part of the design, so the table also shows what that part is worth.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from search_replay import Replayer
from search_score import EARLY_REGRET, USUAL_REGRET, Score, find_spaces

BUILD = Path("build").resolve()
OUT = BUILD / "bench-search"
SOURCES = Path("runtime/search").resolve()
# A weight is made tiny and not zero, since it is fitted as a logarithm.
CANDIDATES: dict[str, tuple[str, dict[str, float]]] = {
    "No rules on the block's size and width": (
        "model/RulesOfThumb.cpp",
        {"FewThreadsPenalty": 0, "ManyThreadsPenalty": 0, "NarrowBlockPenalty": 0},
    ),
    "No rules on quotients and extremes": (
        "model/RulesOfThumb.cpp",
        {"BlockQuotientBonus": 0, "TileQuotientBonus": 0, "ExtremeSizePenalty": 0},
    ),
    "No quotients, products or alignment": (
        "model/Encoding.cpp",
        {"QuotientWeight": 1e-6, "ProductWeight": 1e-6, "AlignmentWeight": 1e-6},
    ),
    "No diagonal moves": ("Auto.cpp", {"Leaders": 0}),
    "A random start": ("Auto.cpp", {"DrawsPerStart": 1}),
}


def commands(source: Path) -> tuple[str, str]:
    """Returns what compiles the source, and what links the tool."""
    lines = subprocess.check_output(
        ["ninja", "-C", BUILD, "-t", "commands", "pragmatune"], text=True
    )
    compiling = next(line for line in lines.splitlines() if line.endswith(str(source)))
    return compiling.split(" -MD ")[0], lines.splitlines()[-1].split(" && ")[1]


def program_with(file: str, constants: dict[str, float]) -> Path:
    text = (SOURCES / file).read_text()
    for name, value in constants.items():
        text, count = re.subn(rf"\b{name} = [\d.]+;", f"{name} = {value};", text)
        if count != 1:
            sys.exit(f"'{name}' names no constant of {file}")
    (OUT / "candidate.cpp").write_text(text)
    stem = f"{OUT.name}/candidate"
    compiling, linking = commands(SOURCES / file)
    linking = linking.replace("-o bin/pragmatune", f"{stem}.o -o {stem}")
    script = f"{compiling} -c {stem}.cpp -o {stem}.o && {linking}"
    subprocess.run(script, shell=True, check=True, cwd=BUILD)
    return OUT / "candidate"


def line(title: str, scores: list[Score]) -> str:
    return f"| {title} | {EARLY_REGRET.cell(scores)} | {USUAL_REGRET.cell(scores)} |"


def choose_without(kernel: str, rows: dict[str, list[Score]]) -> str:
    """Returns the best row on the other kernels. A product weighs both regrets alike."""

    def badness(title: str) -> float:
        others = [score for score in rows[title] if score.space.kernel != kernel]
        return EARLY_REGRET.mean(others) * USUAL_REGRET.mean(others)

    return min(rows, key=badness)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--seeds", type=int, default=50)
    given = parser.parse_args()
    spaces = find_spaces(given.data)
    kernels = sorted({space.kernel for space in spaces})
    if len(kernels) < 2:
        parser.error(f"'{given.data}' holds recordings of fewer than two kernels")
    OUT.mkdir(exist_ok=True)

    def measure(program: Path) -> list[Score]:
        return Replayer(spaces, program, given.seeds).strategy("auto")

    rows = {"As shipped": measure(BUILD / "bin/pragmatune")}
    rows |= {title: measure(program_with(*change)) for title, change in CANDIDATES.items()}
    print("| Setting | Early | Usual |\n|---|---|---|")
    for title, scores in rows.items():
        print(line(title, scores))
    held_out = []
    for kernel in kernels:
        chosen = choose_without(kernel, rows)
        own = [score for score in rows[chosen] if score.space.kernel == kernel]
        held_out += own
        print(line(f"{kernel}, with the others' choice: {chosen}", own))
    print(line("Each kernel with the others' choice", held_out))


if __name__ == "__main__":
    main()
