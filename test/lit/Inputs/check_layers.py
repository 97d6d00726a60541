"""check_layers.py ROOT fails unless each folder includes only what lies below it."""

import graphlib
import re
import sys
from pathlib import Path

ROWS = [
    "include support plan space",
    "cli measure search store recording",
    "backend program",
    "runner",
    "exec",
    "cluster",
    "tune check online analysis",
    "pragmas",
    "tool",
]
LEVEL = {folder: level for level, row in enumerate(ROWS) for folder in row.split()}
INCLUDE = re.compile(r'^#include ["<](?:runtime/(\w+)|(pragmas|tool|clang|llvm))/', re.M)

root = Path(sys.argv[1])
uses = {}
for top in ("runtime", "pragmas", "tool"):
    for path in (root / top).rglob("*"):
        if path.suffix not in (".h", ".cpp"):
            continue
        name = path.relative_to(root)
        own = name.parts[1] if top == "runtime" else top
        for match in INCLUDE.finditer(path.read_text()):
            other = match[1] or match[2]
            if other in ("clang", "llvm"):
                other = "pragmas"
            if other == own:
                continue
            if LEVEL[other] > (0 if own == "pragmas" else LEVEL[own]):
                sys.exit(f"{name} includes {other}")
            uses.setdefault(own, set()).add(other)
try:
    graphlib.TopologicalSorter(uses).prepare()
except graphlib.CycleError as error:
    sys.exit(f"a loop: {' '.join(error.args[1])}")
