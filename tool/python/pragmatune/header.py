"""Looks up tuned values, by compiling and running the look-up of a tuned header.

A Python program thus gets exactly the configuration that a C program would. The function's name
starts as the header's do, which is how the tool knows that a host's work sizes follow the results.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import Error, UsageError
from .options import LookupOptions, Value, plain
from .process import decode, run
from .sources import Source, job_for

if TYPE_CHECKING:
    from typing_extensions import Unpack

_MATCHES = ("device", "architecture", "portable", "default")
_LOOKUP = re.compile(r"\*options;\n([^}]*)\} tuned_(\w+)_config;.*?\*architecture([^)]*)\)", re.S)
_DECLARATION = re.compile(r"(long long |double |int |const char \*)(\w+)")
# For each C type, its format for printf, and what reads that back.
_TYPES: dict[str, tuple[str, Any]] = {
    "long long ": ("%lld", int),
    "double ": ("%.17g", float),
    "int ": ("%d", lambda text: text != "0"),
    "const char *": ("%s", str),
}

# The header's macros have the user's names, which may be any of those in main.
_PROGRAM = """\
#include <stdio.h>
#include <stdlib.h>
#include "tuned.h"
#define PRAGMATUNE_QUOTE(...) #__VA_ARGS__
#define PRAGMATUNE_TEXT(...) PRAGMATUNE_QUOTE(__VA_ARGS__)
static const char *const pragmatune_macros[] = {{{macros}0}};
{undefine}
int main(int argc, char **argv) {{
  const tuned_{kernel}_config c = tuned_{kernel}(argv[1], argv[1]{sizes});
  printf("%d\\n%d\\n%s\\n%zu\\n%s\\n", c.valid, (int)c.match, c.target, c.shared, c.options);
  printf("%zu %zu %zu\\n", c.block[0], c.block[1], c.block[2]);
  printf("%zu %zu %zu\\n", c.grid[0], c.grid[1], c.grid[2]);
  printf("%zu %zu %zu\\n", c.threads[0], c.threads[1], c.threads[2]);
{values}
  for (int i = 0; pragmatune_macros[i]; ++i)
    puts(pragmatune_macros[i]);
}}
"""


@dataclass(frozen=True)
class TunedConfig:
    """How to build and launch a kernel, on one target and at one size."""

    config: dict[str, Value]
    options: list[str]
    """A `-D` for each tunable that is a macro under `#ifndef`."""
    block: tuple[int, ...]
    grid: tuple[int, ...]
    threads: tuple[int, ...]
    shared: int
    match: str
    """Whose values these are: "device", "architecture", "portable" or "default"."""
    target: str


def tuned_config(
    source: Source,
    *,
    target: str = "portable",
    problem: Mapping[str, Value] | None = None,
    kernel: str | None = None,
    **options: Unpack[LookupOptions],
) -> TunedConfig:
    """Returns the tuned values for a device's name or an architecture, at the nearest tuned size.

    It needs no device. Where results are missing or stale, it warns and gives the source's
    values, or with `strict` raises `Error`. It runs a C compiler, so keep its result.
    """
    with tempfile.TemporaryDirectory(prefix="pragmatune-") as name:
        folder = Path(name)
        words = job_for(source, options).words("header", target=target, output=folder / "tuned.h")
        remarks = run(words).stderr
        header = decode((folder / "tuned.h").read_bytes())
        kernel, fields, formals = _declarations(header, kernel, remarks)
        sizes = _sizes(formals, problem or {}, target)
        # An OpenCL header has them in `options`, and defines them only for device code.
        is_opencl = f"TUNED_{kernel}_LAUNCH" not in header
        macros = [n for _, n in fields if not is_opencl and f"\n#define {n} " in header]
        # A size that is a macro chooses its look-up with `#if`.
        defined = [
            f"-D{formal[5:]}={size}"
            for (_, formal), size in zip(formals, sizes)
            if re.search(rf"^#(el)?if .*defined\({formal[5:]}\) ", header, re.M)
        ]
        program = _compile(_program(kernel, fields, formals, macros), defined, folder)
        printed = subprocess.run([program, target, *sizes], capture_output=True, check=True).stdout
    valid, match, used, shared, flags, *rest = decode(printed).split("\n")
    if valid == "0":
        raise Error(f"no configuration of '{kernel}' meets its restrictions at {problem}")
    block, grid, threads = (tuple(map(int, line.split())) for line in rest[:3])
    values, texts = rest[3 : 3 + len(fields)], rest[3 + len(fields) :]
    return TunedConfig(
        config={name: _TYPES[kind][1](text) for (kind, name), text in zip(fields, values)},
        options=re.findall(r'(?:"[^"]*"|\S)+', flags)
        + [f"-D{name}={text}" for name, text in zip(macros, texts)],
        block=block,
        grid=grid,
        threads=threads,
        shared=int(shared),
        match=_MATCHES[int(match)],
        target=used,
    )


def _declarations(
    header: str, kernel: str | None, remarks: str
) -> tuple[str, list[tuple[str, str]], list[tuple[str, str]]]:
    """Returns the kernel's name in the header, and the typed tunables and sizes of its look-up."""
    lookups = {name: (fields, formals) for fields, name, formals in _LOOKUP.findall(header)}
    if kernel is None and len(lookups) == 1 and "only lists" not in remarks:
        kernel = next(iter(lookups))
    name = _identifier(kernel or "").rstrip("_")
    if name in lookups:
        fields, formals = map(_DECLARATION.findall, lookups[name])
        return name, [(kind, field.removeprefix("value_")) for kind, field in fields], formals
    if "only lists" in remarks:
        raise Error(f"build options cannot give the tuned values:\n{remarks.strip()}")
    raise UsageError(f"with kernel=, choose among: {', '.join(lookups)}")


def _identifier(name: str) -> str:
    return re.sub(r"\W+", "_", name)


def _sizes(formals: list[tuple[str, str]], problem: Mapping[str, Value], target: str) -> list[str]:
    """Returns the look-up's arguments: the sizes, and then any properties of the device."""
    given = {
        _identifier(name if name.startswith("device.") else f"size_{name}"): plain(value)
        for name, value in problem.items()
    }
    names = [name for _, name in formals]
    if unknown := [name for name in given if name not in names]:
        raise UsageError(f"the kernel has no size '{unknown[0].removeprefix('size_')}'")
    if any(name.startswith("device_") and name not in given for name in names):
        for device in json.loads(run(["devices", "--json"], quiet=True).stdout)["devices"]:
            if target in (device["name"], device["architecture"]):
                given = {**{f"device_{key}": value for key, value in device.items()}, **given}
    sizes = []
    for kind, name in formals:
        shown = name.removeprefix("size_") if name.startswith("size_") else f"device.{name[7:]}"
        value = given.get(name)
        if kind == "long long " and isinstance(value, int) and abs(value) < 2**63:
            sizes.append(str(int(value)))
        elif kind != "long long " and isinstance(value, str):
            sizes.append(value)
        else:
            wanted = "an integer" if kind == "long long " else "a type's name"
            raise UsageError(f"problem needs {wanted} for '{shown}'")
    return sizes


def _program(
    kernel: str, fields: list[tuple[str, str]], formals: list[tuple[str, str]], macros: list[str]
) -> str:
    """Every name in it comes from the header. The user's values are its arguments."""
    return _PROGRAM.format(
        kernel=kernel,
        macros="".join(f"PRAGMATUNE_TEXT({name}), " for name in macros),
        undefine="\n".join(f"#undef {name}" for name in macros),
        sizes="".join(
            f", atoll(argv[{index}])" if kind == "long long " else f", argv[{index}]"
            for index, (kind, _) in enumerate(formals, 2)
        ),
        values="\n".join(
            f'  printf("{_TYPES[kind][0]}\\n", c.value_{name});' for kind, name in fields
        ),
    )


def _compile(text: str, flags: list[str], folder: Path) -> Path:
    source, program = folder / "lookup.c", folder / "lookup"
    source.write_text(text)
    compiler = shlex.split(os.environ.get("CC") or "cc")
    try:
        done = subprocess.run([*compiler, *flags, source, "-o", program], capture_output=True)
    except OSError as failure:
        raise Error(
            f"tuned_config() needs a C compiler; install one, or set CC: {failure}"
        ) from None
    if done.returncode != 0:
        raise Error(f"the tuned header does not compile:\n{decode(done.stderr)}")
    return program
