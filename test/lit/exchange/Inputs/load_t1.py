"""Has Kernel Tuner read the T1 file of t1.test, and checks the launch that it would make."""

import sys
from pathlib import Path
from unittest import mock

from kernel_tuner import interface, util

with mock.patch.object(interface, "tune_kernel", return_value=([], {})) as tune:
    interface.tune_kernel_T1(Path(sys.argv[1]), output_T4=False)
(name, _, size, arguments, tunables), options = tune.call_args
assert (name, len(arguments), tunables["block_size_x"]) == ("add", 3, [8, 16, 32])
divisors = [options.get(f"grid_div_{axis}") for axis in "xyz"]
values = {"block_size_x": 8, "tile": 4}
block, grid = util.setup_block_and_grid(size, divisors, values, util.default_block_size_names)
assert (block, grid) == ((8, 1, 1), (32, 1, 1)), (block, grid)
