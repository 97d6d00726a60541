"""Runs the bad and the good example of every lint check, from the manual's page.

A comment before an example has options for `lint`. If it says `tuned`, the good form is tuned
first.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

ENTRY = re.compile(r"^## (\S+)\n.*?(?:^<!-- ([^\n]*) -->\n)?^```diff\n(.*?)^```$", re.M | re.S)


def write(example, sign):
    """Writes the files of one form, and returns the name of the first."""
    files, name = {}, "k.cu"
    for line in example.splitlines():
        if named := re.fullmatch(r" // (\w+\.\w+)", line):
            name = named[1]
        elif line[0] in " " + sign:
            files[name] = files.get(name, "") + line[1:] + "\n"
    for name, text in files.items():
        Path(name).write_text(text)
    return next(iter(files))


def lint(*arguments):
    done = subprocess.run(["pragmatune", "lint", *arguments], stdout=subprocess.PIPE)
    return json.loads(done.stdout)


entries = ENTRY.findall(Path(sys.argv[1]).read_text())
faults = []
for check, note, example in entries:
    options = [] if note == "tuned" else note.split()
    source = write(example, "+")
    if note == "tuned":
        subprocess.run(["pragmatune", "tune", source, "--no-race-check"], check=True)
    if found := lint(source, "--json", *options)["findings"]:
        faults.append(f"the good example of {check} gives {found}")
    found = lint(write(example, "-"), "--json", *options)["findings"]
    if check not in (finding["check"] for finding in found):
        faults.append(f"the bad example of {check} gives {found}")
    Path(source + ".tuned.toml").unlink(missing_ok=True)

rules = lint(source, "--format", "sarif")["runs"][0]["tool"]["driver"]["rules"]
if missing := {rule["id"] for rule in rules} - {check for check, _, _ in entries}:
    faults.append(f"there is no example of {missing}")
sys.exit("\n".join(faults) or 0)
