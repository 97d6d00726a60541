"""Plants faults in the text of a kernel. A new tunable, FAULT, switches one of them on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

KINDS = ("dropped tail", "index off by one", "missing barrier", "skipped term")

# Comments, and directives with their continuation lines.
NOT_CODE = re.compile(r"//.*|^[ \t]*#(?:.*\\\n)*.*", re.M)
BOUND = re.compile(r"(?:for \([^;]*; |if \((?:[^;()]*&& )?)[\w +*]+ < ([\w.]+)(?=;|\)| &&)")
GRID = re.compile(r"^#pragma tune .*\b(?:grid|threads)\(.*", re.M)
ROUNDING_UP = re.compile(r"ceil_div\((\w+), ([\w *]+)\)")
# A declaration's extent is a constant, and those are in capitals.
INDEX = re.compile(r"[\w\]]\[([^\[\]]*\b[a-z][^\[\]]*)\]")
BARRIER = re.compile(r"(barrier\(\w+\);|__syncthreads\(\);)")
SUM = re.compile(r"^ +([\w.\[\]]+ [-+]= (?!\w+\))[^;]*;)", re.M)
LOOP_START = re.compile(r"for \(int \w+ = (0);")
FIRST_THREAD = {
    ".cl": "get_global_id(0) + get_global_id(1) == 0",
    ".cu": "threadIdx.x + threadIdx.y + blockIdx.x + blockIdx.y == 0",
}


@dataclass
class Fault:
    kind: str
    place: str


# The start and end of some text, the kind of fault, and what replaces the text. In that, {old} is
# the text, and {on} is true where the fault is switched on.
Site = tuple[int, int, str, str]


def find_sites(text: str, first_thread: str) -> Iterator[Site]:
    code = NOT_CODE.sub(lambda match: re.sub(".", " ", match[0]), text)
    tail, index, barrier, term = KINDS
    for pattern, kind, replacement in (
        (BOUND, tail, "{old} - {on}"),
        (INDEX, index, "({old}) + {on}"),
        (BARRIER, barrier, "{{ if (!{on}) {old} }}"),
        (LOOP_START, term, "{on}"),
    ):
        for match in pattern.finditer(code):
            yield *match.span(1), kind, replacement
    # Only one thread of the grid skips these. The edit comes before the statement.
    for match in SUM.finditer(code):
        yield match.start(1), match.start(1), term, f"if ({{on}} && {first_thread}) {{{{}}}} else "
    for line in GRID.finditer(text):
        for match in ROUNDING_UP.finditer(text, *line.span()):
            yield *match.span(), tail, f"({{on}} ? {match[1]} / ({match[2]}) : {{old}})"


def included_by(source: Path) -> list[Path]:
    names = re.findall(r'#include "(.*\.c[lu]h)"', source.read_text())
    return [source.parent / name for name in names]


def plant(source: Path) -> dict[int, Fault]:
    """Edits the source and its headers of device code, and returns each fault by its number."""
    faults: dict[int, Fault] = {}
    for path in (source, *included_by(source)):
        text, edited, done = path.read_text(), "", 0
        for start, end, kind, replacement in sorted(find_sites(text, FIRST_THREAD[source.suffix])):
            number, line = len(faults) + 1, text.count("\n", 0, start) + 1
            faults[number] = Fault(kind, f"{path.name}:{line}")
            edited += text[done:start]
            edited += replacement.format(old=text[start:end], on=f"(FAULT == {number})")
            done = end
        path.write_text(edited + text[done:])
    switch = f"#pragma tune param(FAULT: 0 to {len(faults)})\n#define FAULT 0\n"
    source.write_text(switch + source.read_text())
    return faults
