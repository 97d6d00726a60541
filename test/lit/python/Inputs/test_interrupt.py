"""Ctrl-C, and the progress bar on a terminal."""

import contextlib
import os
import signal
import sqlite3
import subprocess
import sys
import time

import pragmatune
from fixtures import SAXPY, InOwnFolder

SCRIPT = """
import os, signal, pragmatune
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    pragmatune.tune("k.cl", strategy="exhaustive", jobs=1)
except KeyboardInterrupt:
    print("interrupted", repr(open(f"/proc/self/task/{os.getpid()}/children").read()))
"""


def measured():
    with contextlib.suppress(sqlite3.Error):
        store = sqlite3.connect("file:.pragmatune/results.db?mode=ro&nolock=1", uri=True)
        with contextlib.closing(store):
            return store.execute("select count(*) from measurements").fetchone()[0]
    return 0


class Interrupt(InOwnFolder):
    def interrupt(self, send):
        self.write("k.cl", SAXPY.replace("1, 20000", "1 to 20000"))
        with subprocess.Popen(
            [sys.executable, "-c", SCRIPT], stdout=subprocess.PIPE, start_new_session=True
        ) as python:
            try:
                deadline = time.monotonic() + 300
                while measured() == 0 and python.poll() is None and time.monotonic() < deadline:
                    time.sleep(0.1)
                send(python.pid, signal.SIGINT)
                # No child is left, not even one that was not waited for.
                self.assertEqual(python.communicate(timeout=120)[0], b"interrupted ''\n")
            except BaseException:
                os.killpg(python.pid, signal.SIGKILL)
                raise
        (result,) = pragmatune.tune("k.cl", budget=1, no_race_check=True)
        self.assertEqual(result.measured, 0)
        self.assertGreater(result.reused, 0)

    def test_from_a_terminal(self):
        self.interrupt(os.killpg)

    def test_to_python_alone(self):
        self.interrupt(os.kill)

    def test_a_terminal_gets_the_bar_and_each_warning_once(self):
        reader, writer = os.openpty()
        # A search that is over at once has no bar.
        self.write("k.cl", SAXPY.replace("1, 20000", "1 to 24"))
        script = "import pragmatune; pragmatune.tune('k.cl', problem={'n': 64}, no_race_check=True)"
        environment = {**os.environ, "TERM": "xterm"}
        with subprocess.Popen(
            [sys.executable, "-c", script], stderr=writer, env=environment
        ) as run:
            os.close(writer)
            shown = b""
            with contextlib.suppress(OSError):
                while chunk := os.read(reader, 4096):
                    shown += chunk
        os.close(reader)
        self.assertEqual(run.returncode, 0, shown)
        self.assertRegex(shown, rb"\[[#.]+\] \d+/25")
        self.assertRegex(shown, rb"TuningWarning: k.cl:\d+(:\d+)?: warning: 'rewrite' will refuse")
        self.assertEqual(shown.count(b"will refuse"), 1)
