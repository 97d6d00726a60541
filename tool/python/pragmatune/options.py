"""Keyword arguments, and the options of the command that they stand for.

The types serve editors and type checkers. It is the tool that accepts or refuses an option.
"""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict, Union

from .errors import UsageError

Value = Union[bool, int, float, str]
StrPath = Union[str, "os.PathLike[str]"]


class SourceOptions(TypedDict, total=False):
    language: Literal["cuda", "hip", "opencl"] | None
    flags: str | Sequence[str] | None
    build_dir: StrPath | None


class GoalOptions(TypedDict, total=False):
    minimize: str | None
    maximize: str | None


class RunOptions(SourceOptions, total=False):
    device: str | Sequence[str] | None
    kernel: str | Sequence[str] | None
    problem: Mapping[str, Value | Iterable[Value]] | None
    set: Mapping[str, Value | Iterable[Value]] | None
    capture: StrPath | None
    budget: int | None
    timeout: float | None
    compile_timeout: float | None
    seed: int | None
    jobs: int | None
    compiler: str | None
    no_race_check: bool
    build: str | None
    run: str | None
    measure: str | None
    compare: StrPath | Sequence[StrPath] | None
    ignore: str | Sequence[str] | None
    tolerance: float | tuple[float, float] | None
    root: StrPath | None


class TuneOptions(RunOptions, GoalOptions, total=False):
    strategy: str | None
    time_limit: float | None
    prior: StrPath | Sequence[StrPath] | None
    store: StrPath | None
    fresh: bool
    no_save: bool
    precise: bool
    cache: Literal["warm", "cold"] | None
    top: int | None
    rewrite: bool


class CheckOptions(RunOptions, total=False):
    keep: StrPath | None
    sanitize: bool
    arch: str | None


class RewriteOptions(SourceOptions, GoalOptions, total=False):
    target: str | None
    results: StrPath | Sequence[StrPath] | None
    set: Mapping[str, Value] | None


class LookupOptions(SourceOptions, GoalOptions, total=False):
    strict: bool


# The options that take a list with commas. The others are repeated.
_JOINED = ("device", "tolerance")


def plain(value: Any) -> Any:
    """Returns Python's own number or list for NumPy's."""
    return value.tolist() if hasattr(value, "tolist") else value


def items_of(value: Any) -> list[Any]:
    """Returns the items of a list, a range or an array, or else the one value."""
    value = plain(value)
    if isinstance(value, (str, bytes)) or not isinstance(value, Iterable):
        return [value]
    return [plain(item) for item in value]


def spell(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return os.fsdecode(value) if isinstance(value, (bytes, os.PathLike)) else str(value)


def flags_of(options: Mapping[str, Any]) -> list[str]:
    flags = options.get("flags") or []
    return shlex.split(flags) if isinstance(flags, str) else [spell(flag) for flag in flags]


def subset(options: Mapping[str, Any], *names: str) -> dict[str, Any]:
    """Returns the options that say how to read the source, and those that are named."""
    wanted = (*SourceOptions.__annotations__, *names)
    return {name: value for name, value in options.items() if name in wanted}


def command_line(command: str, files: Sequence[str], options: Mapping[str, Any]) -> list[str]:
    words = [command, *(f"./{file}" if file.startswith("-") else file for file in files)]
    for name, value in options.items():
        value = plain(value)
        if name == "flags" or value is None or value is False:
            continue
        option = "--" + name.replace("_", "-")
        if name == "build_dir":
            words += ["-p", os.path.abspath(value)]
        elif value is True:
            words.append(option)
        else:
            words += [f"{option}={text}" for text in _texts(name, value)]
    return [*words, "--", *flags_of(options)] if flags_of(options) else words


def _texts(name: str, value: Any) -> list[str]:
    """Returns the value of each use of the option."""
    if isinstance(value, Mapping):
        return [f"{key}={_joined(f'{name}[{key!r}]', each)}" for key, each in value.items()]
    if name in _JOINED:
        return [_joined(name, value)]
    return [_joined(name, [item]) for item in items_of(value)]


def _joined(name: str, values: Any) -> str:
    # The tool would take the next word for the value of an empty option.
    if text := ",".join(map(spell, items_of(values))):
        return text
    raise UsageError(f"{name} is empty")
