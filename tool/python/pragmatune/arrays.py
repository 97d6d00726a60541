"""Hands NumPy arrays to the tool.

Arguments go in a capture, which leaves the source as it is, so the results serve that source with
no arrays at hand. A capture has no place for the right answer. For that, `check` gets a copy of
the source whose clauses name the arrays' files.
"""

from __future__ import annotations

import contextlib
import json
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from .clauses import bind_files
from .errors import Error, UsageError
from .options import Value, items_of, plain, subset
from .process import decode, encode, run
from .sources import Job

Arrays = Mapping[str, Any]

_NAME = re.compile(r"[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*|\[\d+\])*")


class SavedArrays:
    """The arrays of one launch of one kernel, as files in a folder."""

    def __init__(self, job: Job, args: Arrays, expect: Arrays, folder: Path) -> None:
        if job.options.get("capture"):
            raise UsageError("give capture, or args and expect, but not both")
        self._job, self._folder = job, folder
        # The names that the user knows for the temporary files.
        self.aliases: dict[str, str] = {}
        described = _described_kernel(job)
        self._kernel: str = described["name"]
        self._problem = _one_problem(described["problems"], job.options.get("problem") or {}, args)
        self._args = self._save("args", {k: v for k, v in args.items() if k not in self._problem})
        self._expect = self._save("expect", expect)

    def captured(self) -> Job:
        """Returns the job on the user's own files, with the arguments in a capture."""
        options = {**self._job.options, "kernel": self._kernel, "problem": self._problem}
        if not self._args:
            return Job(self._job.files, options)
        capture = self._folder / "args"
        launch = {"format": 1, "kernel": self._kernel, "problem": self._problem}
        (capture / "launch.json").write_text(json.dumps(launch))
        return Job(self._job.files, {**options, "problem": None, "capture": capture})

    @contextlib.contextmanager
    def bound(self) -> Iterator[Job]:
        """Yields the job on a copy of the source whose clauses name the files."""
        for index, name in enumerate(self._job.files):
            file = Path(name)
            text = bind_files(decode(file.read_bytes()), self._kernel, self._args, self._expect)
            if text is None:
                continue
            # Beside the source, it finds the same headers, references and settings.
            with tempfile.NamedTemporaryFile(
                dir=file.parent, prefix=".pragmatune-", suffix=file.suffix
            ) as copy:
                copy.write(encode(text))
                copy.flush()
                self.aliases[Path(copy.name).name] = file.name
                files = list(self._job.files)
                files[index] = str(file.with_name(Path(copy.name).name))
                options = {"kernel": self._kernel, "problem": self._problem}
                yield Job(files, {**self._job.options, **options})
            return
        raise UsageError(
            f"args and expect need '#pragma tune kernel({self._kernel})' in a file that is "
            "given, and not in a header or a macro"
        )

    def _save(self, kind: str, arrays: Arrays) -> dict[str, str]:
        """Returns the file of each array."""
        import numpy

        folder = self._folder / kind
        folder.mkdir()
        self.aliases[f"{folder}/"] = f"{kind}/"
        files = {}
        for name, array in arrays.items():
            if not _NAME.fullmatch(name):
                raise UsageError(f"{name!r} in {kind} is not the name of an argument")
            if not isinstance(array, (numpy.ndarray, numpy.generic)) or array.dtype.hasobject:
                raise UsageError(
                    f"{kind}[{name!r}] has to be a NumPy array of numbers, or a scalar such as "
                    f"numpy.float32(2), and is of the type {type(array).__name__}"
                )
            files[name] = str(folder / f"{name}.npy")
            numpy.save(files[name], array, allow_pickle=False)
        return files


@contextlib.contextmanager
def saved(job: Job, args: Arrays | None, expect: Arrays | None) -> Iterator[SavedArrays]:
    if not all(isinstance(arrays, Mapping) for arrays in (args, expect) if arrays is not None):
        raise UsageError("args and expect go by the parameters' names, as in args={'x': x}")
    with tempfile.TemporaryDirectory(prefix="pragmatune-") as folder:
        try:
            yield SavedArrays(job, args or {}, expect or {}, Path(folder).absolute())
        except Error as failure:
            if missing := re.search(r"cannot read 'args/(.*)\.npy': No such file", str(failure)):
                raise UsageError(f"args lacks '{missing[1]}', which the kernel reads") from None
            if args and "'file' must be the whole of a fill" in str(failure):
                raise UsageError(
                    "a scalar in args decides a count or the launch; make it a size, with "
                    f"problem(...), or leave it out of args\n{failure}"
                ) from None
            raise


def _described_kernel(job: Job) -> dict[str, Any]:
    """Returns what `space` says of the one kernel that the job is for."""
    words = Job(job.files, subset(job.options, "problem")).words("space", json=True)
    kernels = [k for k in json.loads(run(words, quiet=True).stdout)["kernels"] if k["name"]]
    wanted = items_of(job.options.get("kernel") or [])
    chosen: list[dict[str, Any]] = [
        k
        for k in kernels
        if not wanted or {k["name"], k["name"].partition("<")[0]}.intersection(wanted)
    ]
    if len(chosen) != 1 or "+" in chosen[0]["name"].partition("<")[0]:
        raise UsageError(
            "args and expect are for one kernel, which shares no tunable with another; with "
            f"kernel=, choose among: {', '.join(k['name'] for k in kernels) or 'none'}"
        )
    return chosen[0]


def _one_problem(
    problems: list[dict[str, Value]], stated: Mapping[str, Any], args: Arrays
) -> dict[str, Value]:
    """Returns the size of the arrays. An argument that has a size's name gives that size."""
    given = {name: plain(args[name]) for name in args if problems and name in problems[0]}
    for name, size in given.items():
        if not isinstance(size, int):
            raise UsageError(f"args[{name!r}] is a size, so it has to be an integer")
        if name in stated and items_of(stated[name]) != [size]:
            raise UsageError(f"'{name}' is {size} in args, and {stated[name]} in problem")
    fitting = [problem for problem in problems if given.items() <= problem.items()]
    first, *others = [{**problem, **given} for problem in fitting or problems or [{}]]
    if varying := [name for name in first if any(other[name] != first[name] for other in others)]:
        raise UsageError(f"arrays have one size; give problem= one value of {', '.join(varying)}")
    return first
