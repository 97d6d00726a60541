"""Tunes the kernels of the library in a folder of their own."""

import argparse
import json
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]


def output(*command: object, folder: Path | None = None) -> str:
    done = subprocess.run([*map(str, command)], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def common_options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("program", type=lambda path: Path(path).resolve())
    parser.add_argument("--device", help="by default, the first that is listed")
    return parser


@dataclass
class Library:
    program: Path
    device: dict[str, Any]
    folder: Path

    @property
    def suffix(self) -> str:
        return ".cl" if self.device["id"].startswith("opencl") else ".cu"

    def source(self, name: str) -> Path:
        return self.folder / "kernels" / name / f"{name}{self.suffix}"

    def names(self) -> list[str]:
        names = sorted(path.stem for path in self.folder.glob(f"kernels/*/*{self.suffix}"))
        # Its instructions are NVIDIA's.
        return [name for name in names if name != "hgemm" or "hip" not in self.device["id"]]

    def store(self, source: Path) -> Path:
        """Each source has its own, so that none is another's prior."""
        return source.with_suffix(".db")

    def command(self, *words: object) -> Any:
        return json.loads(output(self.program, *words, "--json", folder=self.folder))

    def tune(self, source: Path, *options: object) -> Any:
        on = ["--device", self.device["id"], "--store", str(self.store(source))]
        on += ["--language", "hip"] * self.device["id"].startswith("hip")
        results = self.command("tune", source, *on, *options)["results"]
        if any(result["counts"]["wrong"] or result["counts"]["crashed"] for result in results):
            raise RuntimeError(f"variants of {source.name} are wrong, or crash")
        return results

    def times(self, source: Path) -> dict[str, float]:
        """By configuration, as JSON."""
        with closing(sqlite3.connect(self.store(source))) as store:
            query = "SELECT config, time_ms FROM measurements WHERE status = 'ok'"
            return dict(store.execute(query))


@contextmanager
def open_library(arguments: argparse.Namespace) -> Iterator[Library]:
    devices = json.loads(output(arguments.program, "devices", "--json"))["devices"]
    device = next((d for d in devices if arguments.device in (None, d["id"])), None)
    if not device:
        raise SystemExit(f"there is no device {arguments.device}")
    print(device["name"], flush=True)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "kernels", Path(folder, "kernels"))
        for peaks in ROOT.glob("tool/report/text/peaks.*"):
            shutil.copy(peaks, folder)
        yield Library(arguments.program, device, Path(folder))
