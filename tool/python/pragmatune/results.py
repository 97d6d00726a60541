"""What the commands print as JSON, with the same names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from .options import Value

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Measurement:
    """A configuration that was verified and timed."""

    config: dict[str, Value]
    time_ms: float
    interval_ms: list[float]
    speedup: float
    metrics: dict[str, float | None] = field(default_factory=dict)
    speedup_interval: list[float] | None = None
    rough: bool = False
    objective: float | None = None
    registers: int | None = None
    shared_bytes: int | None = None
    spill_bytes: int | None = None


@dataclass(frozen=True)
class RaceFailure:
    config: dict[str, Value]
    message: str


@dataclass(frozen=True)
class RaceCheck:
    """What checked the finalists for races, or the `reason` why nothing could."""

    checker: str | None
    failures: list[RaceFailure]
    reason: str | None = None


@dataclass(frozen=True)
class Forgone:
    """A finalist that would have won, had it not failed at another size."""

    config: dict[str, Value]
    gain: float
    problem: dict[str, Value]
    status: str
    message: str
    restrict: str


@dataclass(frozen=True)
class TuneResult:
    """The result of `tune` for one kernel, device and size."""

    kernel: str
    device: str
    architecture: str
    problem: dict[str, Value]
    best: Measurement
    default: Measurement
    top: list[Measurement] = field(repr=False)
    front: list[Measurement] = field(repr=False)
    measured: int
    reused: int
    counts: dict[str, int]
    tune_again_on: list[str]
    seconds: dict[str, float]
    race_check: RaceCheck
    failed_at_other_sizes: int
    forgone: Forgone | None = None
    compiler: str | None = None
    vacuous: str | None = None
    measured_by_rank: list[int] | None = None
    measured_by_device: dict[str, int] | None = None

    def rows(self) -> list[dict[str, Any]]:
        """Returns `top` as flat records, best first, for `pandas.DataFrame`."""
        return [
            _row(
                {"kernel": self.kernel, "device": self.device},
                {"problem": self.problem, "config": each.config, "metrics": each.metrics},
                _present(each, "time_ms", "speedup", "rough", "objective", *_RESOURCES),
            )
            for each in self.top
        ]


@dataclass(frozen=True)
class Variant:
    """A configuration that `check` tried. One that failed has a `message`."""

    config: dict[str, Value]
    problem: dict[str, Value]
    status: str
    message: str | None = None
    command: str | None = None
    registers: int | None = None
    shared_bytes: int | None = None
    spill_bytes: int | None = None
    dynamic_shared_bytes: int | None = None
    occupancy: float | None = None


@dataclass(frozen=True)
class Cause:
    """What some failures have in common, and the `restrict` that excludes them."""

    description: str
    restrict: str
    failures: int


@dataclass(frozen=True)
class CheckResult:
    """The result of `check` for one kernel. Only with `arch` does it have `variants`."""

    kernel: str
    device: str
    counts: dict[str, int]
    failures: list[Variant]
    causes: list[Cause]
    variants: list[Variant] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.failures

    def rows(self) -> list[dict[str, Any]]:
        """Returns `variants`, or else `failures`, as flat records for `pandas.DataFrame`."""
        figures = (*_RESOURCES, "dynamic_shared_bytes", "occupancy")
        return [
            _row(
                {"kernel": self.kernel, "device": self.device},
                {"problem": each.problem, "config": each.config},
                _present(each, "status", "message", *figures),
            )
            for each in self.variants or self.failures
        ]


@dataclass(frozen=True)
class Change:
    """A value that `rewrite` changed. `from_` is the JSON's `from`."""

    name: str
    file: str
    from_: Value
    to: Value


_RESOURCES = ("registers", "shared_bytes", "spill_bytes")

# The members that hold a result, or a list of them.
_NESTED: dict[type, dict[str, type]] = {
    TuneResult: {
        **dict.fromkeys(("best", "default", "top", "front"), Measurement),
        "race_check": RaceCheck,
        "forgone": Forgone,
    },
    RaceCheck: {"failures": RaceFailure},
    CheckResult: {"failures": Variant, "variants": Variant, "causes": Cause},
}


def from_json(kind: type[_Result], data: Mapping[str, Any]) -> _Result:
    """Returns the result that an object describes. A newer tool may have added members."""
    members = {}
    for member in fields(kind):  # type: ignore[arg-type]
        if (key := member.name.rstrip("_")) not in data:
            continue
        value = data[key]
        if inner := _NESTED.get(kind, {}).get(key):
            is_list = isinstance(value, list)
            value = [from_json(inner, v) for v in value] if is_list else from_json(inner, value)
        members[member.name] = value
    return kind(**members)


def _present(result: object, *names: str) -> dict[str, Any]:
    return {name: getattr(result, name) for name in names if getattr(result, name) is not None}


def _row(
    first: dict[str, Any], groups: dict[str, Mapping[str, Any]], last: dict[str, Any]
) -> dict[str, Any]:
    """A user's name that is taken already gets its group's before it, as in `config.device`."""
    row = dict(first)
    for group, values in groups.items():
        for name, value in values.items():
            row[f"{group}.{name}" if name in row or name in last else name] = value
    return {**row, **last}
