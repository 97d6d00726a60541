"""Runs two general optimisers, Optuna's TPE and SMAC3, on a recording with their defaults.

Each sees a parameter as a position in its sorted values. Neither knows the restrictions, so a
proposal that is not recorded, or was tried, becomes the nearest one that is open, at no cost.
"""

import logging
import tempfile
import time
import warnings
from pathlib import Path

import numpy
import optuna
from ConfigSpace import ConfigurationSpace
from search_score import BUDGET, Run, read_cache, step_of
from smac import HyperparameterOptimizationFacade, Scenario
from smac.runhistory import TrialValue

Positions = dict[str, int]


class Table:
    """A recording that answers proposals, and notes the steps of one run at a time."""

    def __init__(self, path: Path) -> None:
        recording = read_cache(path)
        entries = list(recording["cache"].values())
        values = {name: sorted({e[name] for e in entries}) for name in recording["tune_params"]}
        self.last = {name: len(own) - 1 for name, own in values.items() if len(own) > 1}
        self.points = numpy.array([[values[n].index(e[n]) for n in self.last] for e in entries])
        self.results = [step_of(entry) for entry in entries]
        # SMAC's forest needs a finite cost for a failure.
        self.worst = max(time for time, _ in self.results if time)
        self.budget = min(BUDGET, len(entries))
        self.tried: list[int] = []

    def measure(self, proposal: Positions) -> tuple[Positions, float]:
        """Returns what was tried for the proposal, and its cost."""
        offsets = self.points - [proposal[name] for name in self.last]
        distances = numpy.abs(offsets) @ (1 / numpy.array(list(self.last.values())))
        distances[self.tried] = numpy.inf
        row = int(distances.argmin())
        self.tried.append(row)
        chosen = dict(zip(self.last, self.points[row].tolist(), strict=True))
        return chosen, self.results[row][0] or self.worst


def run_tpe(table: Table, seed: int) -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    ranges = {n: optuna.distributions.IntDistribution(0, last) for n, last in table.last.items()}
    for _ in range(table.budget):
        trial = study.ask(ranges)
        chosen, cost = table.measure(trial.params)
        if chosen == trial.params:
            study.tell(trial, cost)
            continue
        # TPE ignores a failed trial, so it learns only of what was really tried.
        study.tell(trial, state=optuna.trial.TrialState.FAIL)
        study.add_trial(optuna.trial.create_trial(params=chosen, distributions=ranges, value=cost))


def run_smac(table: Table, seed: int) -> None:
    logging.getLogger("smac").setLevel(logging.ERROR)
    space = ConfigurationSpace({name: (0, last) for name, last in table.last.items()}, seed=seed)
    with tempfile.TemporaryDirectory() as folder:
        scenario = Scenario(
            space,
            deterministic=True,
            n_trials=table.budget,
            seed=seed,
            output_directory=Path(folder),
        )
        smac = HyperparameterOptimizationFacade(scenario, None, logging_level=False)
        for _ in range(table.budget):
            trial = smac.ask()
            _, cost = table.measure(dict(trial.config))
            smac.tell(trial, TrialValue(cost), save=False)


OPTIMISERS = {"tpe": run_tpe, "smac": run_smac}


def run_optimiser(path: Path, name: str, seeds: int) -> list[Run]:
    table = Table(path)
    runs = []
    for seed in range(seeds):
        table.tried.clear()
        start = time.process_time()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            OPTIMISERS[name](table, seed)
        steps = [table.results[row] for row in table.tried]
        runs.append(Run(seed, steps, time.process_time() - start))
    return runs
