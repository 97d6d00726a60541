"""Prints a Kernel Tuner cache of made-up times, in multiples of the argument."""

import itertools
import json
import sys

values = {"x": [8, 16, 32, 48, 64], "y": [1, 2, 4, 8], "tile": list(range(1, 21))}
cache = {}
for x, y, tile in itertools.product(*values.values()):
    time = 1 + abs(x * y - 128) / 100 + abs(tile - 13) / 5 + y / 50
    cache[f"{x},{y},{tile}"] = {"x": x, "y": y, "tile": tile, "time": time * float(sys.argv[1])}
json.dump({"tune_params_keys": list(values), "tune_params": values, "cache": cache}, sys.stdout)
