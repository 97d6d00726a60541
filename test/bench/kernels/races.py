"""Plants races and missing waits in the library's variants, and counts those that `check` finds.

Each fault takes out one barrier, fence or wait, or makes an atomic plain. It counts as planted
where the variant executes it, in a block of more than one thread. It counts as found only if the
message names a race, a missing wait or an uninitialized read: a wrong output is not enough.
"""

import json
import random
import re
import shutil
import subprocess
from collections import Counter
from typing import Any

from library import ROOT, Library, common_options, open_library
from planting import NOT_CODE, included_by

# The kind of fault, what it replaces, and what stands there when it is switched on.
FAULTS = (
    ("missing barrier", r"__syncthreads\(\);", ""),
    ("missing fence", r"__threadfence\(\);", ""),
    ("missing wait", r'asm volatile\("cp.async.wait_group.*;', ""),
    ("missing commit", r'asm volatile\("cp.async.commit_group.*;', ""),
    ("plain atomic", r"(?<=  )atomicAdd\(([^;,]*), ([^;]*)\);", r"*(\1) += \2;"),
)
NAMED = re.compile(r": (race|missing wait|uninitialized read): ")


def plant(library: Library, name: str) -> list[str]:
    """Edits a kernel so that FAULT switches on one fault, and returns the kind of each."""
    source, kinds = library.source(name), []
    for path in (source, *included_by(source)):
        text, edited, done = path.read_text(), "", 0
        code = NOT_CODE.sub(lambda match: re.sub(".", " ", match[0]), text)
        sites = [
            (match.span(), kind, match.expand(faulty))
            for kind, pattern, faulty in FAULTS
            for match in re.finditer(pattern, code)
            # No variant needs the last barrier of block_sum: others come between its uses.
            if not code[match.end() :].lstrip().startswith("return value;")
        ]
        for (start, end), kind, faulty in sorted(sites):
            kinds.append(kind)
            # A negative number only shows whether the statement is reached.
            edited += text[done:start] + f"{{ if (FAULT == -{len(kinds)}) __trap(); "
            edited += f"if (FAULT == {len(kinds)}) {{ {faulty} }} else {text[start:end]} }}"
            done = end
        path.write_text(edited + text[done:])
    switch = f"#pragma tune param(FAULT: -{len(kinds)} to {len(kinds)})\n#define FAULT 0\n"
    source.write_text(switch + source.read_text())
    return kinds


def failures(library: Library, name: str, values: dict[str, Any]) -> dict[int, str]:
    command = [library.program, "check", library.source(name), "--device", "cpu", "--json"]
    command += [
        f"--set={key}={json.dumps(value)}".replace('"', "") for key, value in values.items()
    ]
    done = subprocess.run([*map(str, command)], capture_output=True, text=True)
    found = json.loads(done.stdout)["results"][0]["failures"]
    return {failure["config"]["FAULT"]: failure["message"] for failure in found}


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--variants", type=int, default=8, help="of each kernel")
    arguments = parser.parse_args()
    arguments.device = "cpu"
    planted: Counter[str] = Counter()
    found: Counter[str] = Counter()
    with open_library(arguments) as library:
        for name in library.names():
            shutil.copytree(ROOT / "kernels", library.folder / "kernels", dirs_exist_ok=True)
            space = library.command("space", library.source(name), "--list", "--device", "cpu")
            listed = space["kernels"][0]["configurations"]
            kinds = plant(library, name)
            for values in random.Random(name).sample(listed, arguments.variants if kinds else 0):
                messages = failures(library, name, values)
                if 0 in messages:
                    raise RuntimeError(f"{name} fails with no fault: {messages[0]}")
                for number, kind in enumerate(kinds, 1):
                    if -number not in messages:
                        continue
                    planted[kind] += 1
                    if NAMED.search(messages.get(number, "")):
                        found[kind] += 1
                    else:
                        outcome = messages.get(number, "it passes")
                        print(
                            f"  missed: {kind} {number} of {name} {values}: {outcome}", flush=True
                        )
    print("\n| Fault | Planted | Found |")
    for kind, count in planted.items():
        print(f"| {kind.capitalize()} | {count} | {found[kind]} |")
    print(f"| All | {planted.total()} | {found.total()} |")


if __name__ == "__main__":
    main()
