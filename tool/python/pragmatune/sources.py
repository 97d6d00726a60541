"""Turns what the user gives as the source into files for the tool."""

from __future__ import annotations

import hashlib
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Union

from .errors import UsageError
from .options import StrPath, command_line, flags_of, items_of, spell
from .process import encode

Source = Union[StrPath, Sequence[StrPath]]

_EXTENSIONS = {"cuda": ".cu", "hip": ".hip", "opencl": ".cl"}
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.S)


@dataclass(frozen=True)
class Job:
    """The files of a command, and its options."""

    files: list[str]
    options: dict[str, Any]

    def words(self, command: str, **more: Any) -> list[str]:
        return command_line(command, self.files, {**self.options, **more})


def is_text(source: Source) -> bool:
    """A pragma ends at a line break, so every annotated source has one."""
    return isinstance(source, str) and "\n" in source


def job_for(source: Source, options: Mapping[str, Any]) -> Job:
    if not is_text(source):
        return Job([spell(file) for file in items_of(source)], dict(options))
    for name in ("in_place", "rewrite"):
        if options.get(name):
            raise UsageError(f"{name} needs a file; for a string, use what rewrite() returns")
    file = _file_for(str(source), options.get("language"))
    return Job([str(file)], {**options, "flags": [*flags_of(options), "-I."]})


def _file_for(text: str, language: str | None) -> Path:
    """The same text always gets the same file, so that its results are found again."""
    if language is None:
        is_cuda = re.search(r"\b__global__\b", _COMMENT.sub(" ", text))
        language = "cuda" if is_cuda else "opencl"
    if language not in _EXTENSIONS:
        raise UsageError(f"language is one of {', '.join(_EXTENSIONS)}, not {language!r}")
    data = encode(text)
    folder = Path(".pragmatune", "strings", hashlib.sha256(data).hexdigest()[:16])
    file = folder / f"source{_EXTENSIONS[language]}"
    if file.is_file() and file.read_bytes() == data:
        return file
    is_new = not Path(".pragmatune").exists()
    folder.mkdir(parents=True, exist_ok=True)
    if is_new:
        Path(".pragmatune", ".gitignore").write_text("*\n")
    # Another process may be reading it.
    with tempfile.TemporaryDirectory(dir=folder) as draft:
        Path(draft, file.name).write_bytes(data)
        os.replace(Path(draft, file.name), file)
    return file
