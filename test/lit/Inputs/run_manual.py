"""Runs the examples of one page of the manual, in the working directory.

A code block whose first line is a comment with a file's name is saved under that name. In a
`console` block, each line that starts with `$ ` is run and must succeed, and the lines after it
must be in its output, in that order; `...` stands for anything. In a comment before the block,
`exit 1` expects that status of its commands. With `timed`, the output depends on which values win,
so only the status is checked.
"""

import re
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r"(?:^<!-- ([^\n]*) -->\n)?^```(\w*)\n(.*?)^```$", re.M | re.S)
NAMED = re.compile(r"(?://|#) ([\w/]+\.[\w.]+|Makefile)\n")


def run(command, shown, note):
    print("$", command, flush=True)
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    print(done.stdout)
    if done.returncode != ("exit 1" in note):
        sys.exit(f"the status is {done.returncode}")
    printed = map(str.rstrip, done.stdout.splitlines())
    for line in [] if "timed" in note else shown:
        if line != "..." and line.rstrip() not in printed:
            sys.exit(f"the output lacks: {line}")


commands = 0
for note, language, text in BLOCK.findall(Path(sys.argv[1]).read_text()):
    if named := NAMED.match(text):
        Path(named[1]).write_text(text)
    elif language == "console":
        for example in re.split(r"^\$ ", text, flags=re.M)[1:]:
            command, *shown = example.splitlines()
            run(command, shown, note)
            commands += 1
if not commands:
    sys.exit("the page has no example")
