"""Finds the tool and runs it."""

from __future__ import annotations

import contextlib
import errno
import fcntl
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import termios
import tty
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .errors import Error, TuningWarning, error_for, parse_diagnostics

# A progress bar starts at a carriage return and has no line of its own.
_TERMINAL_CONTROL = re.compile(r"(?:^|(?<=\n))[^\n]*\r(?!\n)|\x1b\[[\d;?]*[A-Za-z]")
# A run's heading, and what stands in for a bar: "  [3/8] best ...", "  3/8, 5 s left" and
# "  finals, 30 s".
_PROGRESS_LINE = re.compile(
    r"^((Tuning|Checking) .*|  \[.*\] best .*|  \d+(/\d+)?(, .*)?|  [a-z].*, [\d.]+ (s|min|h))\n",
    re.M,
)


def executable() -> Path:
    """Returns the tool: `$PRAGMATUNE_EXECUTABLE`, or else this wheel's, or else that on `PATH`."""
    if named := os.environ.get("PRAGMATUNE_EXECUTABLE"):
        if found := shutil.which(named):
            return Path(found).absolute()
        raise Error(f"PRAGMATUNE_EXECUTABLE is '{named}', which is no program")
    # The package is in PREFIX/lib/pythonX.Y/site-packages, or in PREFIX/lib/python.
    for prefix in list(Path(__file__).absolute().parents)[3:5]:
        if (prefix / "share/pragmatune").is_dir() and (prefix / "bin/pragmatune").is_file():
            return prefix / "bin/pragmatune"
    if found := shutil.which("pragmatune"):
        return Path(found).absolute()
    raise Error("the pragmatune command is not on PATH; install it, or set PRAGMATUNE_EXECUTABLE")


def decode(data: bytes) -> str:
    """Returns the text of these bytes, with its line ends and any bytes that are not UTF-8."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


@dataclass(frozen=True)
class Output:
    stdout: str
    stderr: str


def run(
    words: Sequence[str],
    *,
    aliases: Mapping[str, str] | None = None,
    has_findings: bool = False,
    quiet: bool = False,
) -> Output:
    """Runs a command, and raises its errors. Its warnings become Python's, unless `quiet`.

    `aliases` gives the name that the user knows for each temporary file. With `has_findings`,
    status 1 is no error if the command has printed its results.
    """
    on_terminal = not quiet and _is_terminal()
    status, stdout, stderr = _communicate([str(executable()), *words], on_terminal)
    if status == -signal.SIGINT:
        raise KeyboardInterrupt
    stderr = _PROGRESS_LINE.sub("", _TERMINAL_CONTROL.sub("", stderr))
    for temporary, name in (aliases or {}).items():
        stderr = stderr.replace(temporary, name)
    if status != 0 and not (has_findings and status == 1 and stdout):
        raise error_for(status, stderr)
    if not quiet:
        for diagnostic in parse_diagnostics(stderr):
            if diagnostic.level == "warning":
                warnings.warn(diagnostic.text, TuningWarning, stacklevel=_caller_level())
    return Output(stdout, stderr)


def _caller_level() -> int:
    """Returns the `stacklevel` of the user's call, as seen from the function that asks."""
    level = 1
    while sys._getframe(level).f_globals.get("__package__") == __package__:
        level += 1
    return level


def _is_terminal() -> bool:
    return sys.stderr is not None and sys.stderr is sys.__stderr__ and os.isatty(2)


def _communicate(command: list[str], on_terminal: bool) -> tuple[int, str, str]:
    """On a terminal, the tool gets one too, and its progress bar is passed on."""
    reader, writer = _open_terminal() if on_terminal else os.pipe()
    with tempfile.TemporaryFile() as stdout, open(reader, "rb", buffering=0):
        try:
            child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=writer
            )
        finally:
            os.close(writer)
        stderr = bytearray()
        try:
            while chunk := _read(reader):
                stderr += chunk
                if on_terminal:
                    _show_progress(stderr)
            child.wait()
        except BaseException:
            _stop(child)
            raise
        finally:
            if on_terminal:
                os.write(2, b"\r\x1b[K")
        stdout.seek(0)
        return child.returncode, decode(stdout.read()), decode(bytes(stderr))


def _open_terminal() -> tuple[int, int]:
    reader, writer = os.openpty()
    tty.setraw(writer)
    fcntl.ioctl(writer, termios.TIOCSWINSZ, fcntl.ioctl(2, termios.TIOCGWINSZ, bytes(8)))
    return reader, writer


def _read(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, 1 << 16)
    except OSError as failure:
        # A terminal says so when its other end is closed.
        if failure.errno == errno.EIO:
            return b""
        raise


def _show_progress(stderr: bytearray) -> None:
    """Draws the bar that is current. Whole lines are left for the exceptions and warnings."""
    line = stderr[stderr.rfind(b"\n") + 1 :]
    if b"\r" in line:
        os.write(2, line[line.rfind(b"\r") :])


def _stop(child: subprocess.Popen[bytes]) -> None:
    """Interrupts the tool, and returns once it has ended."""
    try:
        # Ctrl-C on a terminal has reached it already, and a second one would cut short its
        # cleaning up.
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(1)
        child.send_signal(signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(10)
    finally:
        child.kill()
        child.wait()
