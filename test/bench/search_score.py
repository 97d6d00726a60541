"""Recorded spaces, and the scores of runs against them.

Regret is 1 - optimum / best so far. A score is its mean over several points of a run.
"""

import gzip
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple

BUDGET = 220
EARLY = range(10, 61, 10)
USUAL = range(40, BUDGET + 1, 20)
BLOCKS = [("block_size_x", "block_size_y", "block_size_z"), ("MDIMC", "NDIMC")]


class Run(NamedTuple):
    seed: int
    # For each distinct configuration in the order tried: its time, which a failure lacks, and the
    # recorded seconds that trying it took.
    steps: list[tuple[float | None, float]]
    cpu_seconds: float


def read_cache(path: Path) -> dict[str, Any]:
    with gzip.open(path) as file:
        cache: dict[str, Any] = json.load(file)
    return cache


def step_of(entry: dict[str, Any]) -> tuple[float | None, float]:
    """Returns an entry of a Kernel Tuner cache as a step of a run."""
    parts = ("compile_time", "verification_time", "benchmark_time")
    time = None if isinstance(entry["time"], str) else entry["time"]
    return time, sum(entry.get(part, 0) for part in parts) / 1000


class Summary(NamedTuple):
    optimum: float
    block: list[str]
    # What trying a configuration takes on average, or zero where that was not recorded.
    mean_seconds: float


@dataclass
class Space:
    path: Path
    # The subfolder that holds it, or "main".
    group: str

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
    def summary(self) -> Summary:
        recording = read_cache(self.path)
        steps = [step_of(entry) for entry in recording["cache"].values()]
        return Summary(
            min(time for time, _ in steps if time),
            [name for names in BLOCKS for name in names if name in recording["tune_params"]],
            fmean(seconds for _, seconds in steps),
        )


def find_spaces(folder: Path) -> list[Space]:
    return [
        Space(path, group)
        for group, place in (("main", folder), ("more", folder / "more"))
        for path in sorted(place.glob("*.json.gz"))
    ]


def regrets(run: Run, optimum: float, prices: Iterable[float], length: int) -> list[float]:
    """Returns the regret once 1, 2, ... length is spent, where each step costs its price."""
    curve: list[float] = []
    least, spent = 1.0, 0.0
    for (time, _), price in zip(run.steps, prices, strict=True):
        spent += price
        while len(curve) < length and len(curve) + 1 < spent:
            curve.append(least)
        if time:
            least = min(least, 1 - optimum / time)
    return curve + [least] * (length - len(curve))


def mean_curve(curves: Iterable[list[float]]) -> list[float]:
    return [fmean(step) for step in zip(*curves, strict=True)]


def by_seed(runs: list[Run], curves: list[list[float]]) -> list[list[float]]:
    """Averages the curves of runs that share a seed, as those with different priors do."""
    return [
        mean_curve(curve for run, curve in zip(runs, curves, strict=True) if run.seed == seed)
        for seed in sorted({run.seed for run in runs})
    ]


@dataclass
class Score:
    """One strategy on one space, with a curve of regrets for each seed."""

    space: Space
    by_count: list[list[float]]
    # A unit is the space's mean seconds for a configuration. Empty where it has none.
    by_seconds: list[list[float]]
    cpu_seconds: float

    @staticmethod
    def of(space: Space, runs: list[Run], timed_runs: list[Run]) -> "Score":
        optimum, _, unit = space.summary
        counted = [regrets(run, optimum, [1] * len(run.steps), BUDGET) for run in runs]
        timed_runs = timed_runs if unit else []
        timed = [
            regrets(run, optimum, [seconds / unit for _, seconds in run.steps], EARLY[-1])
            for run in timed_runs
        ]
        cpu_seconds = fmean(run.cpu_seconds for run in runs)
        return Score(space, by_seed(runs, counted), by_seed(timed_runs, timed), cpu_seconds)


@dataclass
class Metric:
    title: str
    marks: range
    in_seconds: bool = False

    def curves(self, score: Score) -> list[list[float]]:
        return score.by_seconds if self.in_seconds else score.by_count

    def by_seed(self, scores: Iterable[Score]) -> list[float]:
        """Returns each seed's mean over the spaces.

        A seed starts alike on all recordings of a kernel, so only whole seeds are independent.
        """
        return mean_curve(
            [fmean(curve[mark - 1] for mark in self.marks) for curve in self.curves(score)]
            for score in scores
            if self.curves(score)
        )

    def mean(self, scores: Iterable[Score]) -> float:
        return fmean(self.by_seed(scores))

    def cell(self, scores: Iterable[Score], digits: int = 4) -> str:
        """Returns the mean and its standard error, as far as there are seeds for them."""
        values = self.by_seed(scores)
        if len(values) < 2:
            return "".join(f"{value:.{digits}f}" for value in values)
        return f"{fmean(values):.{digits}f} ± {stdev(values) / sqrt(len(values)):.{digits}f}"


EARLY_REGRET = Metric("Early", EARLY)
USUAL_REGRET = Metric("Usual", USUAL)
TIMED_REGRET = Metric("By seconds", EARLY, in_seconds=True)
