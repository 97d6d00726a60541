"""made_up_cache.py DEVICE BEST [SAMPLE]: prints a Kernel Tuner cache with made-up times.

`big` decides most of the time and is best at BEST, `small` a little, and `idle` nothing. What has
big * small >= 56 does not compile. With SAMPLE, only so many results are given, in random order.
"""

import itertools
import json
import random
import sys

device, best, *sample = sys.argv[1:]
lists = {"idle": [0, 1, 2], "big": [*range(1, 11)], "small": [*range(1, 9)], "fixed": [7]}
rows = [dict(zip(lists, values, strict=True)) for values in itertools.product(*lists.values())]
if sample:
    rows = random.Random(1).sample(rows, int(sample[0]))
cache = {}
for row in rows:
    time = (1 + abs(row["big"] - int(best))) * (1 + 0.04 * (row["small"] - 1))
    cache[",".join(map(str, row.values()))] = row | {
        "time": "CompilationFailedConfig" if row["big"] * row["small"] >= 56 else time,
        "compile_time": 600,
        "benchmark_time": 300,
        "verification_time": 75,
        "strategy_time": 25,
        "GB/s": 40 / time,
    }
header = {"device_name": device, "kernel_name": "bowl", "problem_size": 64}
json.dump(header | {"tune_params_keys": [*lists], "tune_params": lists, "cache": cache}, sys.stdout)
