"""Plants faults in the kernel library, and counts those that change an output and are baked.

Faults go into each kernel's default configuration and a random one. One that passes the search is
compared more strictly than `tune` compares: with the same code less the fault, within rounding, at
the declared size and at random ones. If that shows a change, `tune` is told to prefer the fault,
and `rewrite` is asked to bake it.
"""

import json
import random
import re
import shutil
import subprocess
from collections import Counter
from itertools import product
from pathlib import Path
from typing import Any

from library import ROOT, Library, common_options, open_library
from planting import KINDS, plant

# Atomic sums differ by up to this from run to run.
ROUNDING = 1e-5
RANDOM_SIZES = 6
OUTCOMES = ("failed in the search", "failed at other sizes", "changed nothing", "baked")


def settings(values: dict[str, Any]) -> list[str]:
    return [f"--set={name}={json.dumps(value)}".replace('"', "") for name, value in values.items()]


class Experiment:
    def __init__(self, library: Library, name: str, at_random: bool) -> None:
        self.library, self.source = library, library.source(name)
        shutil.copytree(ROOT / "kernels", library.folder / "kernels", dirs_exist_ok=True)
        if at_random:
            self.bake_random_values()
        self.faults = plant(self.source)
        tunables = library.command("space", self.source)["kernels"][0]["parameters"]
        pinned = {each["name"]: each["default"] for each in tunables if each["name"] != "FAULT"}
        self.options = ["--device", library.device["id"], *settings(pinned)]

    def run(self, *words: object) -> subprocess.CompletedProcess[str]:
        command = [*map(str, [self.library.program, *words])]
        return subprocess.run(command, cwd=self.library.folder, capture_output=True, text=True)

    def bake_random_values(self) -> None:
        store = self.library.store(self.source)
        store.unlink(missing_ok=True)
        result = self.library.tune(self.source, "--strategy", "random", "--budget", 4, "--fresh")[0]
        tried = map(json.loads, sorted(self.library.times(self.source)))
        values = next(config for config in tried if config != result["default"]["config"])
        self.library.command("rewrite", self.source, "-i", *settings(values))
        store.unlink()

    def tune(self, *options: object) -> Any:
        store = self.library.store(self.source)
        return self.library.command("tune", self.source, "--store", store, *self.options, *options)

    def search(self) -> tuple[dict[str, int], set[int]]:
        """Returns the declared size, and the faults that pass there."""
        result = self.tune("--strategy", "exhaustive")["results"][0]
        if result["counts"]["compile_failed"]:
            raise RuntimeError(f"a fault in {self.source.name} does not compile")
        passed = {json.loads(config)["FAULT"] for config in self.library.times(self.source)}
        return result["problem"], passed - {0}

    def strict_copy(self, faults: set[int]) -> Path:
        text = re.sub(r"\b(reference|tolerance)\([^()]*\)", "", self.source.read_text())
        text = re.sub(r"#pragma tune *$", "", text, flags=re.M)
        text = re.sub(r"(?<=tune )kernel\(\w+\)", rf"\g<0> tolerance({ROUNDING})", text)
        text = re.sub(r"FAULT: 0 to \d+", f"FAULT: {', '.join(map(str, [0, *faults]))}", text)
        copy = self.source.with_stem("strict")
        copy.write_text(text)
        return copy

    def changing(self, faults: set[int], declared: dict[str, int]) -> set[int]:
        """Returns those of the faults that change an output at some size."""
        chance = random.Random(self.source.name)
        sizes = [declared] + [
            # The sizes are spread evenly over the orders of magnitude.
            {name: round(size ** chance.uniform(0.4, 1)) for name, size in declared.items()}
            for _ in range(RANDOM_SIZES)
        ]
        found: set[int] = set()
        for size in sizes:
            problem = ",".join(f"{name}={value}" for name, value in size.items())
            options = [*self.options, "--problem", problem, "--json"]
            done = self.run("check", self.strict_copy(faults - found), *options)
            # A restriction may exclude a random size.
            if not done.stdout and size is not declared:
                continue
            failures = json.loads(done.stdout)["results"][0]["failures"]
            failed = {failure["config"]["FAULT"] for failure in failures}
            if 0 not in failed:
                found |= failed
            elif size is declared:
                raise RuntimeError(f"{self.source.name} fails the strict check with no fault")
        return found

    def is_baked(self, fault: int) -> bool:
        self.source.with_name(self.source.name + ".tuned.toml").unlink(missing_ok=True)
        goal = ["--maximize", f"1 + (FAULT == {fault})"]
        self.run("tune", self.source, *self.options, f"--set=FAULT={fault}", *goal)
        return f"#define FAULT {fault}\n" in self.run("rewrite", self.source, *goal).stdout

    def outcomes(self) -> dict[int, str]:
        in_search, at_other_sizes, harmless, baked = OUTCOMES
        declared, passed = self.search()
        changing = self.changing(passed, declared)
        outcomes = {fault: harmless if fault in passed else in_search for fault in self.faults}
        for fault in changing:
            outcomes[fault] = baked if self.is_baked(fault) else at_other_sizes
        # Were nothing ever baked, the count would prove nothing.
        if passed - changing and not any(map(self.is_baked, sorted(passed - changing))):
            raise RuntimeError(f"not even a harmless edit of {self.source.name} is baked")
        return outcomes


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--only", nargs="+", metavar="KERNEL")
    arguments = parser.parse_args()
    counts: Counter[tuple[str, str]] = Counter()
    with open_library(arguments) as library:
        for name, at_random in product(arguments.only or library.names(), (False, True)):
            experiment = Experiment(library, name, at_random)
            outcomes = experiment.outcomes()
            print(f"{name}: {dict(Counter(outcomes.values()))}", flush=True)
            for number, outcome in outcomes.items():
                fault = experiment.faults[number]
                counts[fault.kind, outcome] += 1
                if outcome == "baked":
                    print(f"  baked: fault {number}, {fault.kind} at {fault.place}", flush=True)
    print(f"\n| Fault | Planted | {' | '.join(map(str.capitalize, OUTCOMES))} |")
    for label, kinds in [*((kind, [kind]) for kind in KINDS), ("all", list(KINDS))]:
        row = [sum(counts[kind, outcome] for kind in kinds) for outcome in OUTCOMES]
        print(f"| {label.capitalize()} | {sum(row)} | {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    main()
