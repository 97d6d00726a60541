"""`tune`, `check` and `rewrite`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

from .arrays import Arrays, SavedArrays, saved
from .errors import Error, WrongAnswerError
from .options import CheckOptions, RewriteOptions, StrPath, TuneOptions, items_of, subset
from .process import run
from .results import Change, CheckResult, TuneResult, from_json
from .sources import Job, Source, job_for

if TYPE_CHECKING:
    from typing_extensions import Unpack

# No table is printed, so there is no reason to leave a configuration out.
_EVERY_ROW = 10**9


def tune(
    source: Source,
    *,
    args: Arrays | None = None,
    expect: Arrays | None = None,
    **options: Unpack[TuneOptions],
) -> list[TuneResult]:
    """Finds the fastest correct values and stores them. Returns a result for each kernel and size.

    `source` is a file, a list of files, or a string of source. `args` has the kernel's arguments
    by name, as NumPy arrays and scalars. `expect` has the right contents of its outputs, which the
    default configuration has to give.
    """
    job = job_for(source, {"top": _EVERY_ROW, **options})
    if args is None and expect is None:
        return _tune(job, {})
    with saved(job, args, expect) as arrays:
        _check_default(arrays, has_answer=bool(expect))
        return _tune(arrays.captured(), arrays.aliases)


def check(
    source: Source,
    *,
    args: Arrays | None = None,
    expect: Arrays | None = None,
    **options: Unpack[CheckOptions],
) -> list[CheckResult]:
    """Runs variants for correctness only. One that fails is a result, and raises nothing.

    `source`, `args` and `expect` are as for `tune`. Every variant is compared with `expect`.
    """
    job = job_for(source, options)
    if args is None and expect is None:
        return _check(job, {})
    with saved(job, args, expect) as arrays:
        if not expect:
            _check_default(arrays, has_answer=False)
            return _check(arrays.captured(), arrays.aliases)
        with arrays.bound() as bound:
            return _check(bound, arrays.aliases)


@overload
def rewrite(source: Source, *, diff: bool = False, **options: Unpack[RewriteOptions]) -> str: ...
@overload
def rewrite(
    source: Source, *, in_place: Literal[True], **options: Unpack[RewriteOptions]
) -> list[Change]: ...
@overload
def rewrite(
    source: Source, *, output: StrPath, **options: Unpack[RewriteOptions]
) -> list[Change]: ...
@overload
def rewrite(
    source: Source, *, check: Literal[True], **options: Unpack[RewriteOptions]
) -> list[Change]: ...
def rewrite(source: Source, **options: Any) -> str | list[Change]:
    """Returns the source with the tuned values in it, or with `diff` the difference.

    With `in_place` or `output` it writes files, and returns the changes. With `check` it raises
    `Error` unless the source has those values already.
    """
    job = job_for(source, options)
    if options.get("diff") or not any(map(options.get, ("in_place", "output", "check"))):
        return run(job.words("rewrite")).stdout
    printed = run(job.words("rewrite", json=True)).stdout
    return [from_json(Change, change) for change in json.loads(printed)["changes"]]


def _tune(job: Job, aliases: Mapping[str, str]) -> list[TuneResult]:
    printed = run(job.words("tune", json=True), aliases=aliases).stdout
    return [from_json(TuneResult, result) for result in json.loads(printed)["results"]]


def _check(job: Job, aliases: Mapping[str, str], quiet: bool = False) -> list[CheckResult]:
    words = job.words("check", json=True)
    results = json.loads(run(words, aliases=aliases, has_findings=True, quiet=quiet).stdout)
    for result in results["results"]:
        for failure in result["failures"] if aliases else []:
            # It would name files that are gone.
            del failure["command"]
            for temporary, name in aliases.items():
                failure["message"] = failure["message"].replace(temporary, name)
    return [from_json(CheckResult, result) for result in results["results"]]


def _check_default(arrays: SavedArrays, has_answer: bool) -> None:
    """Has the tool check the arrays' names, and compare the default's output with the answer."""
    with arrays.bound() as bound:
        if not has_answer:
            words = Job(bound.files, subset(bound.options)).words("space")
            run(words, aliases=arrays.aliases, quiet=True)
            return
        options = subset(
            bound.options, "kernel", "problem", "compiler", "timeout", "compile_timeout"
        )
        device = items_of(bound.options.get("device") or "all")[0].partition(",")[0]
        options.update(device=None if device == "all" else device, budget=1, no_race_check=True)
        for result in _check(Job(bound.files, options), arrays.aliases, quiet=True):
            for failure in result.failures:
                kind = WrongAnswerError if failure.status == "wrong" else Error
                raise kind(
                    f"the default configuration of '{result.kernel}' is {failure.status}: "
                    f"{failure.message}"
                )
