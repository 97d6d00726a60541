"""What the tests of the Python package share."""

import os
import tempfile
import unittest
import warnings
from pathlib import Path

import pragmatune

# WORK=1 is far faster than the default, so the winner never depends on the machine's load.
SAXPY = """\
#pragma tune param(WORK: 1, 20000)
#ifndef WORK
#define WORK 20000
#endif
#pragma tune kernel(saxpy) problem(n: 1000) block(16) threads(n)
#pragma tune args(a = 2.0f, x[n], y[n])
__kernel void saxpy(int n, float a, __global const float *x, __global float *y) {
  const int i = get_global_id(0);
  for (volatile int k = 0; k < WORK; ++k) {}
  if (i < n)
    y[i] += a * x[i];
}
"""


class InOwnFolder(unittest.TestCase):
    """Runs each test in a folder with an awkward name, and fails it on a warning from the tool."""

    def setUp(self):
        folder = tempfile.mkdtemp(prefix="it's $a folder ", dir=os.getcwd())
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder)
        catcher = warnings.catch_warnings()
        catcher.__enter__()
        self.addCleanup(catcher.__exit__, None, None, None)
        warnings.simplefilter("error", pragmatune.TuningWarning)

    def write(self, name, text=SAXPY):
        path = Path(name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode("utf-8", "surrogateescape"))
        return path
