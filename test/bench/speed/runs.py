"""Runs a command as a new user would, and takes its wall time and peak memory."""

import json
import os
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
# Seldom enough not to disturb what is timed.
SAMPLE_SECONDS = 0.25


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    text: str

    @property
    def json(self) -> Any:
        return json.loads(self.text)


def tree_kilobytes(process: int) -> int:
    """The resident memory of a process and all below it. Shared files count once for each."""
    try:
        folder = Path(f"/proc/{process}")
        pages = int((folder / "statm").read_text().split()[1])
        children = " ".join(path.read_text() for path in folder.glob("task/*/children"))
    except OSError:
        return 0
    own = pages * os.sysconf("SC_PAGESIZE") // 1024
    return own + sum(tree_kilobytes(int(child)) for child in children.split())


def run(*command: object, folder: Path | None = None) -> Run:
    """Every cache, and the store, is in `folder`. By default that is a new one."""
    with tempfile.TemporaryDirectory() as new, tempfile.TemporaryFile("w+") as errors:
        home = str(folder or new)
        caches = dict.fromkeys(("XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"), home)
        output, peaks, over = Path(new, "output"), [0], threading.Event()

        def sample() -> None:
            while not over.wait(SAMPLE_SECONDS):
                peaks.append(tree_kilobytes(process.pid))

        with output.open("w") as to:
            start = time.perf_counter()
            process = subprocess.Popen(
                [*map(str, command)], cwd=home, env=os.environ | caches, stdout=to, stderr=errors
            )
            threading.Thread(target=sample).start()
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        over.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(f"{command} failed:\n{errors.read()[-2000:]}")
        megabytes = max(usage.ru_maxrss, *peaks) * 1024 / 1e6
        return Run(seconds, usage.ru_utime + usage.ru_stime, megabytes, output.read_text())


def spread(values: Iterable[float]) -> str:
    """The median, and the range."""
    ordered = sorted(values)
    low, middle, high = (
        f"{x:.0f}" if x >= 100 else f"{x:.3g}"
        for x in (ordered[0], statistics.median(ordered), ordered[-1])
    )
    return f"{middle} ({low} to {high})"


def show(label: str, values: Iterable[float]) -> None:
    print(f"  {label:<46}{spread(values)}", flush=True)
