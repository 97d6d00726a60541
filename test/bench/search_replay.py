"""Runs pragmatune's strategies on recordings, through `pragmatune replay`."""

import json
import resource
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from search_score import BUDGET, EARLY, Run, Score, Space


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def steps_of(evaluations: list[dict[str, Any]]) -> list[tuple[float | None, float]]:
    return [
        (step["time_ms"], step["elapsed_s"] - before["elapsed_s"])
        for before, step in pairwise([{"elapsed_s": 0}, *evaluations])
    ]


@dataclass
class Replayer:
    spaces: list[Space]
    program: Path
    seeds: int

    def runs(self, space: Space, strategy: str, *options: str) -> list[Run]:
        command = [str(self.program), "replay", str(space.path), "--json", "--strategy", strategy]
        command += ["--budget", str(BUDGET), "--seeds", str(self.seeds), *options]
        if block := space.summary.block:
            command += ["--block", ",".join(block)]
        start = child_seconds()
        runs = json.loads(subprocess.check_output(command))["runs"]
        seconds = (child_seconds() - start) / self.seeds
        return [Run(run["seed"], steps_of(run["evaluations"]), seconds) for run in runs]

    def timed_runs(self, space: Space, strategy: str) -> list[Run]:
        """These are runs of their own, since `auto` weighs the price under a time limit."""
        limit = EARLY[-1] * space.summary.mean_seconds
        return self.runs(space, strategy, "--time-limit", str(limit)) if limit else []

    def scores(self, title: str, run: Callable[[Space], list[Run]]) -> list[Score]:
        """Returns a score for each space on which `run` makes any runs."""
        print(f"running {title}", file=sys.stderr)
        return [Score.of(space, runs, []) for space in self.spaces if (runs := run(space))]

    def strategy(self, name: str, timed: bool = False) -> list[Score]:
        print(f"running {name}", file=sys.stderr)
        return [
            Score.of(space, self.runs(space, name), self.timed_runs(space, name) if timed else [])
            for space in self.spaces
        ]
