"""Takes random Python conditions through `import` and `export`, with Python as the judge."""

import itertools
import json
import random
import subprocess
from pathlib import Path

LISTS = {"a": [-7, -2, 0, 3, 8], "b": [1, 2, 4], "c": [-4, 2], "f": [-1.5, 0.25, 2.0]}
ALL = [dict(zip(LISTS, row, strict=True)) for row in itertools.product(*LISTS.values())]
# Divisors are powers of two, so that Python's floats are exact too.
NUMBERS = """{n} + {n};{n} - {n};{n} * {n};-{n};{n} / {d};{n} // {d};{n} % {d};{n} % ({d} / {d})
({n}) ** 2;2 ** b;min({n}, {n});max([{n}, {n}]);abs({n});int({n});({n} if {t} else {n});({t})
({n} or {n});({n});(a << b);(a & 5)""".replace("\n", ";").split(";")
TESTS = """{n} < {n};{n} >= {n};{n} != {n};{n} <= {n} < {n};not {t};{t} and {t};({t} or {t})
{n} in (0, 2, b);{n} not in [3, 8];{n} % {d} == 0""".replace("\n", ";").split(";")
rng = random.Random(3)


def expand(kind, depth):
    if kind == "d":
        return rng.choice(["b", "c", "f", "2", "4"]).replace("f", "0.5")
    if depth <= 0 and kind == "n":
        return rng.choice([*LISTS, "a", "3", "1"])
    text = rng.choice(NUMBERS if kind == "n" else TESTS if depth > 0 else TESTS[:3])
    while "{" in text:
        at = text.index("{")
        text = text[:at] + expand(text[at + 1], depth - 1) + text[at + 3 :]
    return text


def kept(conditions):
    return [row for row in ALL if all(eval(text, dict(row)) for text in conditions)]


def tool(*words):
    return subprocess.run(["pragmatune", *words], check=True, stdout=subprocess.PIPE).stdout


def check(expected, cause):
    space = json.loads(tool("space", "r.cl", "--list", "--json"))["kernels"][0]
    assert space["configurations"] == expected, (cause, Path("r.cl").read_text())
    written = json.loads(tool("export", "r.cl", "--format", "t1"))["ConfigurationSpace"]
    assert kept([c["Expression"] for c in written["Conditions"]]) == expected, (cause, written)


Path("k.cl").write_text("__kernel void k(__global float *x) { *x = a + b + c + f; }\n")
problem = {
    "ConfigurationSpace": {
        "TuningParameters": [
            {"Name": name, "Type": type(values[0]).__name__, "Values": str(values)}
            for name, values in LISTS.items()
        ]
    },
    "KernelSpecification": {
        "Language": "OpenCL",
        "KernelName": "k",
        "KernelFile": "k.cl",
        "LocalSize": {"X": "1"},
        "GlobalSize": {"X": "1"},
        "Arguments": [{"Type": "float", "MemoryType": "Vector", "Size": 1}],
    },
}
checked = 0
while checked < 60:
    condition = expand("t", 3)
    if 0 < len(expected := kept([condition])) < len(ALL):
        problem["ConfigurationSpace"]["Conditions"] = [{"Expression": condition}]
        Path("r.json").write_text(json.dumps(problem))
        tool("import", "r.json", "-o", "r.cl")
        check(expected, condition)
        checked += 1

# To us, a division by zero excludes a configuration; to Python it is an error.
head, _, rest = Path("r.cl").read_text().partition("#pragma tune restrict")
rule = "#pragma tune restrict(b == 1 || 8 % a == 0)"
Path("r.cl").write_text(head + rule + rest[rest.index("\n") :])
check(kept(["b == 1 or a in (-2, 8)"]), rule)
