"""Compiles each kernel of some CUDA files as cut out, and in its whole file, and compares the PTX.

usage: extraction.py CUT-KERNELS FILE... [-- NVCC-FLAGS...]

A file that nvcc cannot compile whole is left out. docs/sources.md gives the result.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

DEFINITION = re.compile(
    r"^(?:\.\w+ )*\.(?:entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+)[^;{]*\{.*?^\}$"
    r"|^(?:\.\w+ )*\.(?:global|const|shared) [^=;]*?([\w$]+)(?:\[\d*\])*(?: =[^;]*)?;",
    re.MULTILINE | re.DOTALL,
)
INNER_SHARED = re.compile(r"^[ \t]+(\.shared [^;]*;)", re.MULTILINE)
# Mangled names, labels and the compiler's own symbols.
NAME = re.compile(r"(?<![\w$.%])(?:_Z|\$|__|prototype_)[\w$]+")


def compile_ptx(source: str, folder: Path, flags: list[str]) -> str:
    """Returns the PTX, or raises ValueError with the first error."""
    with tempfile.TemporaryDirectory() as scratch:
        unit = Path(scratch, "unit.cu")
        unit.write_text(source, encoding="latin-1", errors="replace")
        command = ["nvcc", "-ptx", "-w", "-arch=sm_90", "-std=c++17", f"-I{folder}", *flags]
        done = subprocess.run(
            [*command, unit, "-o", unit.with_suffix(".ptx")],
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if done.returncode != 0:
            raise ValueError(next((x for x in done.stderr.splitlines() if "error" in x), "failed"))
        return unit.with_suffix(".ptx").read_text(encoding="latin-1")


def pointer(index: int, entry: str) -> str:
    return f"\n__device__ const void *kernel_pointer_{index} = (const void *)({entry});\n"


def code_of(ptx: str, index: int) -> str:
    """Returns a kernel with the functions and data that it reaches, and its names numbered."""
    ptx = re.sub(r"[ \t]*//.*", "", ptx)
    # A shared variable is declared inside a kernel where no other kernel uses it.
    ptx = "\n".join([*INNER_SHARED.findall(ptx), INNER_SHARED.sub("", ptx)])
    definitions = {m[1] or m[2]: m[0] for m in DEFINITION.finditer(ptx)}
    order = [re.findall(rf"kernel_pointer_{index} = ([\w$]+)", ptx)[0]]
    for name in order:
        # A string may hold the name of the source file.
        if not name.startswith("$str"):
            order += [
                word
                for word in dict.fromkeys(re.findall(r"[\w$]+", definitions[name]))
                if word in definitions and word not in order
            ]
    text = "\n".join(definitions[name] for name in order if not name.startswith("$str"))
    numbers: dict[str, int] = {}
    text = NAME.sub(lambda m: f"name{numbers.setdefault(m[0], len(numbers))}", text)
    return " ".join(text.split())


def compare(tool: str, path: Path, flags: list[str]) -> Counter[str]:
    listed = subprocess.run([tool, path, *flags], capture_output=True, check=False)
    kernels = json.loads(listed.stdout) if listed.returncode == 0 else []
    if not kernels:
        return Counter({"files with no kernel": 1})
    pointers = "".join(pointer(i, kernel["entry"]) for i, kernel in enumerate(kernels))
    try:
        whole = compile_ptx(f'#include "{path}"\n{pointers}', path.parent, flags)
    except ValueError:
        return Counter({"files that nvcc cannot compile": 1})
    outcomes = Counter({"files": 1})
    for index, kernel in enumerate(kernels):
        why = ""
        try:
            cut = compile_ptx(kernel["text"] + pointer(index, kernel["entry"]), Path("/"), flags)
            outcome = "same" if code_of(cut, index) == code_of(whole, index) else "different"
        except ValueError as error:
            outcome, why = "not compiled", str(error)
        outcome = "refused" if kernel["refused"] else outcome
        outcomes[outcome] += 1
        if outcome != "same":
            print(f"{outcome}: {path}: {kernel['name']} {why}", flush=True)
    return outcomes


def main() -> None:
    words = sys.argv[2:] + ["--"]
    files, flags = words[: words.index("--")], words[words.index("--") + 1 : -1]
    with ThreadPoolExecutor(cpu_count()) as pool:
        each = pool.map(lambda name: compare(sys.argv[1], Path(name).resolve(), flags), files)
        total = sum(each, Counter[str]())
    for outcome, count in sorted(total.items()):
        print(f"{count:6} {outcome}")


if __name__ == "__main__":
    main()
