"""The tool's diagnostics, as exceptions and warnings."""

from __future__ import annotations

import re
from dataclasses import dataclass

_DIAGNOSTIC = re.compile(
    r"(?:pragmatune: |(?P<file>\S.*?):(?P<line>\d+)(?::(?P<column>\d+))?: )?"
    r"(?:fatal )?(?P<level>error|warning|note): (?P<message>.*)"
)


@dataclass(frozen=True)
class Diagnostic:
    """One error, warning or note. `text` is as it was printed, with the lines that follow it."""

    level: str
    message: str
    file: str | None
    line: int | None
    column: int | None
    text: str


def parse_diagnostics(text: str) -> list[Diagnostic]:
    """Returns the diagnostics in what the tool wrote to standard error."""
    blocks = [""]
    for each in text.splitlines():
        is_in_list = blocks[-1].partition("\n")[0].endswith(":") and not _DIAGNOSTIC.match(each)
        if each.startswith(" ") or is_in_list:
            blocks[-1] += "\n" + each
        else:
            blocks.append(each)
    found = []
    for block in blocks:
        if match := _DIAGNOSTIC.match(block):
            line, column = (int(n) if n else None for n in match.group("line", "column"))
            level, message, file = match.group("level", "message", "file")
            found.append(Diagnostic(level, message, file, line, column, block))
    return found


class Error(Exception):
    """A command failed. The message is what it printed."""

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return parse_diagnostics(str(self))


class SourceError(Error):
    """The source or its pragmas have a mistake, at a place that `diagnostics` gives."""


class UsageError(Error):
    """An option is unknown, has a wrong value, or does not go with another."""


class WrongAnswerError(Error):
    """The default configuration does not give the arrays of `expect`."""


class TuningWarning(UserWarning):
    """A warning from a command that succeeded."""


def error_for(status: int, text: str) -> Error:
    """Returns the exception for a command that ended with this status and standard error."""
    text = text.strip()
    if status < 0:
        return Error(f"pragmatune was ended by signal {-status}\n{text}".strip())
    if status == 2:
        return UsageError(text)
    if any(d.level == "error" and d.file for d in parse_diagnostics(text)):
        return SourceError(text)
    return Error(text or f"pragmatune ended with status {status}")
