"""Points the `args` and `expect` clauses of a launch description at NumPy files.

This only finds brackets and commas. What the clauses mean is left to the tool, which then reads
the edited text. Every line keeps its number.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

_COMMENT_OR_LITERAL = re.compile(
    r"""//(?:\\\r?\n|[^\n])*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'|\\\r?\n""",
    re.S,
)
_DIRECTIVE = re.compile(r"^\ufeff?[ \t]*#[ \t]*pragma[ \t]+tune\b(.*)", re.M)
_CLAUSE = re.compile(r"(\w+)\s*\(")


@dataclass(frozen=True)
class _Clause:
    keyword: str
    start: int
    """The position after its opening bracket."""
    end: int
    """The position of its closing bracket."""


def bind_files(
    text: str, kernel: str, args: Mapping[str, str], expect: Mapping[str, str]
) -> str | None:
    """Returns the text with these files in the kernel's description, or None if it has none."""
    code = _COMMENT_OR_LITERAL.sub(lambda found: " " * len(found[0]), text)
    edits: list[tuple[int, int, str]] = []
    for description in _descriptions_of(code, kernel):
        added = dict(args)
        for clause in description:
            if clause.keyword == "args":
                for start, fill, end in _items(code, clause):
                    name = "".join(code[start:fill].split())
                    if name not in args and name.endswith("]"):
                        name = name[: max(_outside_brackets(name, 0, len(name)))]
                    if name in args:
                        edits.append((fill, end, f" = {_file(args[name])}"))
                        added.pop(name, None)
        after = description[0].end + 1
        edits.append((after, after, _clause("args", added) + _clause("expect", expect)))
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + "\\\n" * text.count("\n", start, end) + text[end:]
    return text if edits else None


def _file(path: str) -> str:
    return 'file("{}")'.format(re.sub(r'["\\]', r"\\\g<0>", path))


def _clause(keyword: str, files: Mapping[str, str]) -> str:
    items = ", ".join(f"{name} = {_file(path)}" for name, path in files.items())
    return f" {keyword}({items})" if files else ""


def _outside_brackets(code: str, start: int, end: int) -> Iterator[int]:
    """Yields the positions that are at the depth of `start`, and then its closing bracket."""
    depth = 0
    for position in range(start, end):
        if depth == 0:
            yield position
        depth += (code[position] in "([{") - (code[position] in ")]}")
        if depth < 0:
            return


def _clauses(code: str) -> Iterator[_Clause]:
    for directive in _DIRECTIVE.finditer(code):
        position, end = directive.span(1)
        while found := _CLAUSE.search(code, position, end):
            position = max(_outside_brackets(code, found.end(), end), default=end)
            yield _Clause(found[1], found.end(), position)


def _descriptions_of(code: str, kernel: str) -> list[list[_Clause]]:
    """Returns the clauses of each description of the kernel. `#if` branches may have one each."""
    descriptions: list[list[_Clause]] = []
    for clause in _clauses(code):
        if clause.keyword == "kernel":
            descriptions.append([])
        if descriptions:
            descriptions[-1].append(clause)
    wanted = "".join(kernel.split())
    return [d for d in descriptions if "".join(code[d[0].start : d[0].end].split()) == wanted]


def _items(code: str, clause: _Clause) -> Iterator[tuple[int, int, int]]:
    """Yields where each item starts, where its `=` is or would be, and where it ends."""
    start, fill = clause.start, None
    for position in _outside_brackets(code, clause.start, clause.end + 1):
        if code[position] == "=" and fill is None:
            fill = position
        elif code[position] == "," or position == clause.end:
            yield start, fill or position, position
            start, fill = position + 1, None
