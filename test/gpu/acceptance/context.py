"""What a step of the acceptance run works with."""

import json
import os
import shlex
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path


class Failed(Exception):
    """A step has found a fault."""


class NotRun(Exception):
    """This machine cannot do a step."""


def require(holds, claim):
    if not holds:
        raise Failed(claim)


def needs(holds, what):
    if not holds:
        raise NotRun(f"it needs {what}")


@dataclass
class Context:
    """A step runs in a folder of its own, where `commands.log` gets all that it runs."""

    program: Path
    device: dict
    deadline: float
    # Is called after each new figure.
    save: object
    figures: dict = field(default_factory=dict)

    @property
    def on_a_gpu(self):
        return not self.device["is_cpu"] and "test double" not in self.device["name"]

    @property
    def is_amd(self):
        return self.device["id"].startswith("hip")

    @property
    def is_nvidia(self):
        return self.device["id"].startswith("cuda")

    def record(self, name, figure):
        self.figures[name] = figure
        self.save()

    def record_result(self, name, result):
        """Records what tuning found. Only a GPU's times are figures."""
        keys = ("counts", "compiler") + (("best", "default") if self.on_a_gpu else ())
        self.record(name, {key: result[key] for key in keys if key in result})

    def run(self, *command, **variables):
        words = [str(word) for word in command]
        dump = {"PRAGMATUNE_GPU_DUMP": str(Path("variants").resolve())}
        with open("commands.log", "a") as log:
            settings = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
            print("$", *settings, shlex.join(words), file=log, flush=True)
            try:
                done = subprocess.run(
                    words,
                    env=dump | os.environ | variables,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    text=True,
                    timeout=max(min(240, self.deadline - time.monotonic()), 1),
                )
            except subprocess.TimeoutExpired as late:
                raise Failed(f"{shlex.join(words)} was ended after {late.timeout:.0f} s") from None
            log.write(done.stdout)
        last = Path("commands.log").read_text(errors="replace")[-2000:]
        require(done.returncode == 0, f"{shlex.join(words)} failed:\n{last}")
        return done.stdout

    def tool(self, *arguments, **variables):
        return self.run(self.program, *arguments, **variables)

    def tune(self, *options, **variables):
        text = self.tool("tune", "--device", self.device["id"], "--json", *options, **variables)
        return json.loads(text)["results"][0]

    def tune_all(self, source, count, *options):
        """Tunes a source of which `count` configurations are tried, and all must be right."""
        result = self.tune(source, *options)
        self.record_result(Path(source).name, result)
        require(result["counts"]["ok"] == count, f"{source}: the counts are {result['counts']}")
        return result
