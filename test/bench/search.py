"""Compares pragmatune's strategies with Kernel Tuner's on recorded search spaces.

DATA_DIR holds complete Kernel Tuner caches, named KERNEL-GPU.json.gz. The tables go to standard
output and the convergence plot to the output folder.
"""

import argparse
import json
import random
import re
import resource
import subprocess
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from statistics import mean

from matplotlib.figure import Figure
from search_peer import Run, read_cache, run_peer

BUDGET = 220
CHECKPOINTS = range(40, BUDGET + 1, 20)
OURS = ["auto", "bayes", "annealing", "local", "pso", "genetic", "random"]
PEERS = [
    "adaptive_tabu_greywolf",
    "hybrid_vndx",
    "bayes_opt",
    "simulated_annealing",
    "greedy_ils",
    "pso",
    "genetic_algorithm",
    "random_sample",
]
BAYES_OPTIONS = ["multi", "ei", "pi", "lcb", "fixed-exploration", "random-starts", "fit-failures"]
BLOCKS = [("block_size_x", "block_size_y", "block_size_z"), ("MDIMC", "NDIMC")]


@dataclass
class Space:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(".json.gz")

    @property
    def kernel(self) -> str:
        return self.name.split("-")[0]

    @property
    def is_amd(self) -> bool:
        return bool(re.search(r"-(mi|w|rx)\d", self.name))

    @cached_property
    def summary(self) -> tuple[float, list[str]]:
        """The optimum, and the parameters that form the block."""
        recording = read_cache(self.path)
        times = [entry["time"] for entry in recording["cache"].values()]
        block = [name for names in BLOCKS for name in names if name in recording["tune_params"]]
        return min(time for time in times if not isinstance(time, str)), block


@dataclass
class Score:
    """Means over the seeds: the regret after each evaluation, and a run's CPU seconds."""

    curve: list[float]
    seconds: float

    @property
    def regret(self) -> float:
        return mean(self.curve[count - 1] for count in CHECKPOINTS)


# By the name of the space.
Row = dict[str, Score]


def score(space: Space, runs: list[Run]) -> Score:
    optimum = space.summary[0]
    curves = []
    for times, _ in runs:
        curve = [1.0]
        for time in (times + [None] * BUDGET)[:BUDGET]:
            curve.append(min(curve[-1], 1 - optimum / time if time else 1))
        curves.append(curve[1:])
    return Score([mean(step) for step in zip(*curves, strict=True)], mean(run[1] for run in runs))


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass
class Bench:
    spaces: list[Space]
    program: Path
    out: Path
    seeds: int

    def replay(self, space: Space, strategy: str = "auto", *more: str) -> list[Run]:
        command = [str(self.program), "replay", str(space.path), "--json", "--strategy", strategy]
        command += ["--budget", str(BUDGET), "--seeds", str(self.seeds), *more]
        if block := space.summary[1]:
            command += ["--block", ",".join(block)]
        start = child_seconds()
        runs = json.loads(subprocess.check_output(command))["runs"]
        seconds = (child_seconds() - start) / self.seeds
        return [([step["time_ms"] for step in run["evaluations"]], seconds) for run in runs]

    def siblings(self, space: Space, same_vendor: bool) -> list[Space]:
        return [
            other
            for other in self.spaces
            if other is not space
            and other.kernel == space.kernel
            and (other.is_amd == space.is_amd) == same_vendor
        ]

    def with_each_prior(self, space: Space, same_vendor: bool) -> list[Run]:
        priors = self.siblings(space, same_vendor)
        return [run for p in priors for run in self.replay(space, "auto", "--prior", str(p.path))]

    def with_shuffled_prior(self, space: Space) -> list[Run]:
        recording = read_cache((self.siblings(space, True) or [space])[0].path)
        times = [entry["time"] for entry in recording["cache"].values()]
        random.Random(0).shuffle(times)
        for entry, time in zip(recording["cache"].values(), times, strict=True):
            entry.update(time=time, times=[])
        prior = self.out / "shuffled.json"
        prior.write_text(json.dumps(recording))
        return self.replay(space, "auto", "--prior", str(prior))

    def row(self, title: str, run: Callable[[Space], list[Run]]) -> Row:
        print(f"running {title}", file=sys.stderr)
        return {space.name: score(space, runs) for space in self.spaces if (runs := run(space))}

    def ours(self, strategy: str) -> Row:
        return self.row(strategy, partial(self.replay, strategy=strategy))

    def peer(self, strategy: str) -> Row:
        """Kernel Tuner takes most of the time, so its scores are kept between calls."""
        row = {}
        for space in self.spaces:
            kept = self.out / f"{strategy}-{space.name}-{self.seeds}.json"
            if not kept.exists():
                print(f"running {strategy} on {space.name}", file=sys.stderr)
                runs = run_peer(space.path, space.kernel, strategy, self.seeds, BUDGET)
                kept.write_text(json.dumps(asdict(score(space, runs))))
            row[space.name] = Score(**json.loads(kept.read_text()))
        return row

    def print_table(self, heading: str, rows: dict[str, Row]) -> None:
        kernels = sorted({space.kernel for space in self.spaces})
        columns = [heading, "All", *kernels, "Reached after 10", "CPU s"]
        print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
        for title, row in rows.items():
            if not row:
                continue
            cells = [title, f"{mean(s.regret for s in row.values()):.4f}"]
            for kernel in kernels:
                own = [s.regret for name, s in row.items() if name.startswith(f"{kernel}-")]
                cells.append(f"{mean(own):.3f}" if own else "")
            cells.append(f"{1 - mean(s.curve[9] for s in row.values()):.1%}")
            cells.append(f"{mean(s.seconds for s in row.values()):.2f}")
            print(f"| {' | '.join(cells)} |")
        print(flush=True)


def plot(rows: dict[str, Row], path: Path) -> None:
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    for title, row in rows.items():
        curve = [mean(step) for step in zip(*(s.curve for s in row.values()), strict=True)]
        style = "--" if "Kernel Tuner" in title else "-"
        axes.plot(range(1, len(curve) + 1), curve, style, label=title.replace("`", ""))
    axes.set(xlabel="Configurations tried", ylabel="1 - optimum / best so far", yscale="log")
    axes.set_xlim(0, BUDGET)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--program", type=Path, default=Path("build/bin/pragmatune"))
    parser.add_argument("--out", type=Path, default=Path("build/bench-search"))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--peers", nargs="*", default=PEERS, help="Kernel Tuner's strategies")
    given = parser.parse_args()
    spaces = [Space(path) for path in sorted(given.data.glob("*.json.gz"))]
    if not spaces:
        parser.error(f"'{given.data}' holds no KERNEL-GPU.json.gz")
    given.out.mkdir(parents=True, exist_ok=True)
    bench = Bench(spaces, given.program, given.out, given.seeds)

    ours = {f"`{name}`": bench.ours(name) for name in OURS}
    peers = {f"Kernel Tuner `{name}`": bench.peer(name) for name in given.peers}
    bench.print_table("Strategy", ours | peers)

    warm = bench.row("same-vendor priors", partial(bench.with_each_prior, same_vendor=True))
    foreign = bench.row("other-vendor priors", partial(bench.with_each_prior, same_vendor=False))
    busy = bench.row("8 outstanding", lambda s: bench.replay(s, "auto", "--outstanding", "8"))
    conditions = {
        "No prior": ours["`auto`"],
        "No prior, 8 proposals outstanding": busy,
        "Prior from the same vendor": warm,
        "Prior with shuffled times": bench.row("shuffled priors", bench.with_shuffled_prior),
        "Prior from the other vendor": foreign,
        "No prior, on those spaces": {name: ours["`auto`"][name] for name in foreign},
    }
    bench.print_table("`auto`", conditions)

    variants = {f"`bayes:{option}`": bench.ours(f"bayes:{option}") for option in BAYES_OPTIONS}
    bench.print_table("Options", {"`bayes`": ours["`bayes`"]} | variants)

    shown = {"auto, with a prior from the same vendor": warm} if warm else {}
    shown |= {title: ours[title] for title in ("`auto`", "`bayes`", "`random`")}
    leaders = sorted(peers, key=lambda title: mean(s.regret for s in peers[title].values()))
    shown |= {title: peers[title] for title in leaders[:2]}
    plot(shown, given.out / "convergence.png")
    print(f"wrote {given.out / 'convergence.png'}", file=sys.stderr)


if __name__ == "__main__":
    main()
