"""made_up_results.py DEVICE/ARCHITECTURE[/n=SIZE] 'A=1 B=2[;A=2 B=2...]' FILE...

Prints a result for the files' first plan, with that winner and those finalists.
Its times are made up. With --new, the text starts a .tuned.toml; otherwise it continues one.
"""

import pathlib
import re
import subprocess
import sys
import tempfile

target, winner, *files = [word for word in sys.argv[1:] if word != "--new"]
device, architecture, *size = target.split("/")
with tempfile.TemporaryDirectory() as folder:
    subprocess.run(["pragmatune", "harness", *files, "-o", folder], check=True, capture_output=True)
    plans = (pathlib.Path(folder) / "main.cpp").read_text()
kernel, fingerprint = re.search(r'\.Name = (".*"),\s*\.Fingerprint = (".*"),', plans).groups()
config, *others = ["{ " + ", ".join(values.split()) + " }" for values in winner.split(";")]
finalists = ", ".join(f"{{ time_ms = 1.5, config = {other} }}" for other in others)
if "--new" in sys.argv:
    print("format = 1")
print(f"""
[[result]]
kernel = {kernel}
device = "{device}"
architecture = "{architecture}"
problem = {{ {", ".join(size)} }}
fingerprint = {fingerprint}
best = {{ time_ms = 1.0, config = {config} }}
default = {{ time_ms = 1.0, config = {config} }}
finalists = [{finalists}]""")
