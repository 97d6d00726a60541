"""Compares pragmatune's strategies with other tuners' on recorded search spaces.

DATA_DIR and its subfolder `more` hold Kernel Tuner caches, named KERNEL-GPU.json.gz. The tables go
to standard output and the convergence plot to the output folder.
"""

import argparse
import json
import random
import sys
from functools import partial
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure
from search_kernel_tuner import run_kernel_tuner
from search_optimisers import OPTIMISERS, run_optimiser
from search_replay import Replayer
from search_score import (
    EARLY_REGRET,
    TIMED_REGRET,
    USUAL_REGRET,
    Metric,
    Run,
    Score,
    Space,
    find_spaces,
    mean_curve,
    read_cache,
)

OURS = ["auto", "bayes", "annealing", "local", "pso", "genetic", "random"]
BAYES_OPTIONS = ["multi", "ei", "pi", "lcb", "fixed-exploration", "random-starts", "fit-failures"]
# Each peer has the seeds that its speed allows.
PEER_SEEDS = {
    "tpe": 5,
    "smac": 2,
    "adaptive_tabu_greywolf": 10,
    "hybrid_vndx": 2,
    "bayes_opt": 2,
    "simulated_annealing": 10,
    "greedy_ils": 10,
    "pso": 10,
    "genetic_algorithm": 10,
    "random_sample": 10,
}
PEER_TITLES = {"tpe": "Optuna TPE", "smac": "SMAC3"}
BAYES_SEEDS = 10
TABLES = ["strategies", "priors", "bayes"]

# A score for each space, by the title of the row.
Rows = dict[str, list[Score]]


def peer_rows(spaces: list[Space], wanted: list[str], out: Path) -> Rows:
    """The peers take most of the time, so their runs are kept between calls."""
    rows: Rows = {}
    for space in spaces:
        # Kernel Tuner can search for minutes in a recording that is a sparse sample.
        names = [name for name in wanted if name in OPTIMISERS or space.group == "main"]
        kept = {name: out / f"{name}-{space.name}-{PEER_SEEDS[name]}.runs.json" for name in names}
        missing = {name: PEER_SEEDS[name] for name in names if not kept[name].exists()}
        if missing:
            print(f"running {', '.join(missing)} on {space.name}", file=sys.stderr)
        for name in missing.keys() & OPTIMISERS:
            kept[name].write_text(json.dumps(run_optimiser(space.path, name, missing.pop(name))))
        if missing:
            for name, made in run_kernel_tuner(space, missing).items():
                kept[name].write_text(json.dumps(made))
        for name in names:
            runs = [Run(*run) for run in json.loads(kept[name].read_text())]
            title = PEER_TITLES.get(name, f"Kernel Tuner `{name}`")
            rows.setdefault(title, []).append(Score.of(space, runs, runs))
    return rows


def prior_rows(player: Replayer, alone: list[Score], out: Path) -> Rows:
    def siblings(space: Space, same_vendor: bool) -> list[Space]:
        return [
            other
            for other in player.spaces
            if other is not space
            and other.kernel == space.kernel
            and (other.is_amd == space.is_amd) == same_vendor
        ]

    def with_each_prior(space: Space, same_vendor: bool) -> list[Run]:
        priors = siblings(space, same_vendor)
        return [run for p in priors for run in player.runs(space, "auto", "--prior", str(p.path))]

    def with_shuffled_prior(space: Space) -> list[Run]:
        recording = read_cache(siblings(space, True)[0].path)
        times = [entry["time"] for entry in recording["cache"].values()]
        random.Random(0).shuffle(times)
        for entry, time in zip(recording["cache"].values(), times, strict=True):
            entry.update(time=time, times=[])
        prior = out / "shuffled.json"
        prior.write_text(json.dumps(recording))
        return player.runs(space, "auto", "--prior", str(prior))

    def alone_beside(others: list[Score]) -> list[Score]:
        return [score for score in alone if score.space in [other.space for other in others]]

    warm = player.scores("same-vendor priors", partial(with_each_prior, same_vendor=True))
    foreign = player.scores("other-vendor priors", partial(with_each_prior, same_vendor=False))
    return {
        "No prior": alone,
        "No prior, 8 proposals outstanding": player.scores(
            "8 outstanding", lambda space: player.runs(space, "auto", "--outstanding", "8")
        ),
        "Prior from the same vendor": warm,
        "Prior with shuffled times": player.scores(
            "shuffled priors", lambda s: with_shuffled_prior(s) if siblings(s, True) else []
        ),
        "No prior, on the spaces of those two": alone_beside(warm),
        "Prior from the other vendor": foreign,
        "No prior, on the spaces of that": alone_beside(foreign),
    }


def within(group: str, rows: Rows) -> Rows:
    return {title: [s for s in scores if s.space.group == group] for title, scores in rows.items()}


def print_table(columns: list[str], lines: list[list[str]]) -> None:
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for cells in lines:
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def print_summary(heading: str, rows: Rows) -> None:
    metrics = [EARLY_REGRET, USUAL_REGRET, TIMED_REGRET]
    print_table(
        [heading, "Seeds", *(metric.title for metric in metrics), "CPU s"],
        [
            [
                title,
                str(len(scores[0].by_count)),
                *(metric.cell(scores) for metric in metrics),
                f"{fmean(score.cpu_seconds for score in scores):.2f}",
            ]
            for title, scores in rows.items()
            if scores
        ],
    )


def print_kernels(metric: Metric, rows: Rows, spaces: list[Space]) -> None:
    """Prints a line for each kernel."""
    parts = {s.kernel: [o for o in spaces if o.kernel == s.kernel] for s in spaces}
    print_table(
        [metric.title, *rows],
        [
            [name, *(metric.cell(s for s in scores if s.space in own) for scores in rows.values())]
            for name, own in parts.items()
        ],
    )


def plot(rows: Rows, path: Path) -> None:
    figure = Figure(figsize=(9, 4.2), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    for axes, metric in ((left, USUAL_REGRET), (right, TIMED_REGRET)):
        for title, scores in rows.items():
            curve = mean_curve(own for score in scores for own in metric.curves(score))
            style = "-" if title.startswith("`") else "--"
            label = title.replace("`", "") if axes is left else None
            axes.plot(range(1, len(curve) + 1), curve, style, label=label)
        axes.set_xlim(0, metric.marks[-1])
        axes.grid(alpha=0.3)
    left.set(xlabel="Configurations tried", ylabel="1 - optimum / best so far", yscale="log")
    left.yaxis.set_major_formatter("{x:g}")
    right.set(xlabel="Recorded seconds, in average configurations")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--program", type=Path, default=Path("build/bin/pragmatune"))
    parser.add_argument("--out", type=Path, default=Path("build/bench-search"))
    parser.add_argument("--seeds", type=int, default=50, help="for pragmatune's strategies")
    parser.add_argument("--ours", nargs="*", default=OURS, choices=OURS, help="beside auto")
    parser.add_argument("--peers", nargs="*", default=list(PEER_SEEDS), choices=PEER_SEEDS)
    parser.add_argument("--tables", nargs="+", default=TABLES, choices=TABLES)
    given = parser.parse_args()
    spaces = find_spaces(given.data)
    if not spaces:
        parser.error(f"'{given.data}' holds no KERNEL-GPU.json.gz")
    given.out.mkdir(parents=True, exist_ok=True)
    player = Replayer(spaces, given.program, given.seeds)
    few_seeds = Replayer(spaces, given.program, min(given.seeds, BAYES_SEEDS))
    auto = player.strategy("auto", timed=True)

    if "strategies" in given.tables:
        ours = {"`auto`": auto} | {
            f"`{name}`": (few_seeds if name == "bayes" else player).strategy(name, timed=True)
            for name in given.ours
            if name != "auto"
        }
        peers = peer_rows(spaces, given.peers, given.out)
        for group in dict.fromkeys(space.group for space in spaces):
            print_summary(f"Folder `{group}`", within(group, ours | peers))
        print_summary(
            "All spaces", {t: s for t, s in (ours | peers).items() if len(s) == len(spaces)}
        )
        tuners = peers.keys() - PEER_TITLES.values()
        leader = sorted(tuners, key=lambda title: USUAL_REGRET.mean(peers[title]))[:1]
        shown = ["`auto`", *leader, *PEER_TITLES.values(), "`random`"]
        rows = {title: (ours | peers)[title] for title in shown if title in ours | peers}
        for metric in (EARLY_REGRET, USUAL_REGRET):
            print_kernels(metric, rows, spaces)
        plot(within(spaces[0].group, rows), given.out / "convergence.png")
        print(f"wrote {given.out / 'convergence.png'}", file=sys.stderr)
    if "priors" in given.tables:
        print_summary("`auto`", prior_rows(player, auto, given.out))
    if "bayes" in given.tables:
        names = ["bayes", *(f"bayes:{option}" for option in BAYES_OPTIONS)]
        print_summary("Options", {f"`{name}`": few_seeds.strategy(name) for name in names})


if __name__ == "__main__":
    main()
