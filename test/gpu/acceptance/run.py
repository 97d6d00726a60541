"""The acceptance run for a machine with a GPU; `./run gpu-check` starts it.

On the `cpu` device or a double of a driver, it rehearses the steps that are about function, at
small sizes, and records no time.
"""

import argparse
import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from context import Context, Failed, NotRun
from steps import STEPS

# No step starts with less time left than this.
LEAST_SECONDS = 10


def keep_evidence(folder):
    """Copies what is needed to mend the step that ran in this folder, without the GPU."""
    folder.mkdir(parents=True)
    for name in ("commands.log", *Path().glob("*.cu"), *Path().glob("*.hip"), *Path().glob("*.h")):
        if Path(name).exists():
            shutil.copy(name, folder)
    if Path("variants").exists():
        shutil.make_archive(folder / "variants", "gztar", base_dir="variants")
    if (store := Path(".pragmatune/results.db")).exists():
        with contextlib.closing(sqlite3.connect(store)) as results:
            rows = results.execute(
                "SELECT config, status, message FROM measurements WHERE status != 'ok'"
            )
            text = "".join(f"{config}: {status}: {message}\n" for config, status, message in rows)
        (folder / "failures.txt").write_text(text)


def attempt(step, context, evidence):
    """Runs a step, and returns its status and the reason for that."""
    if context.deadline - time.monotonic() < LEAST_SECONDS:
        return "not run", "the time is used up"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            step(context)
        except NotRun as lack:
            return "not run", str(lack)
        except (Failed, OSError, KeyError, ValueError) as failure:
            keep_evidence(evidence)
            return "failed", f"{failure}\nsee {evidence}"
        finally:
            os.chdir("/")
    return "passed", ""


def find_device(program, wanted):
    def devices(*options):
        return subprocess.run([program, "devices", *options], capture_output=True, text=True).stdout

    for device in json.loads(devices("--json"))["devices"]:
        if device["id"] in ([wanted] if wanted else ["cuda:0", "hip:0"]):
            return device
    sys.exit("not run on a GPU:\n" + devices())


def main():
    steps = {step.__name__: step for step in STEPS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda path: Path(path).resolve())
    parser.add_argument("--device")
    parser.add_argument("--only", nargs="+", choices=steps, default=steps, metavar="STEP")
    parser.add_argument("--seconds", type=float, default=570, help="the limit on the whole run")
    parser.add_argument("--output", type=lambda path: Path(path).resolve(), required=True)
    arguments = parser.parse_args()

    deadline = time.monotonic() + arguments.seconds
    device = find_device(arguments.program, arguments.device)
    report = {"device": device, "steps": {}}

    def save():
        arguments.output.write_text(json.dumps(report, indent=2) + "\n")

    for name in arguments.only:
        context = Context(arguments.program, device, deadline, save)
        report["on_a_gpu"] = context.on_a_gpu
        entry = report["steps"][name] = {"status": "unfinished", "figures": context.figures}
        evidence = arguments.output.with_suffix("") / name
        shutil.rmtree(evidence, ignore_errors=True)
        start = time.monotonic()
        entry["status"], entry["reason"] = attempt(steps[name], context, evidence)
        entry["seconds"] = round(time.monotonic() - start, 1)
        save()
        reason = entry["reason"] and f": {entry['reason']}"
        print(f"{name} ({entry['seconds']} s): {entry['status']}{reason}", flush=True)

    statuses = [entry["status"] for entry in report["steps"].values()]
    counts = ", ".join(f"{statuses.count(each)} {each}" for each in ("passed", "failed", "not run"))
    print(f"On {device['name']}: {counts}. The figures are in {arguments.output}")
    sys.exit("failed" in statuses or "passed" not in statuses)


if __name__ == "__main__":
    main()
