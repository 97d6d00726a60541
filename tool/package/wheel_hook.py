"""Puts the portable build into the wheel that Hatchling makes.

It is installed under the environment's prefix, as by `cmake --install`. So the command is the
program itself, with no Python before it, and CMake, man and Bash find the rest through `PATH`.
"""

from __future__ import annotations

import runpy
import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WheelHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install is the Python package alone, for use with a tool on PATH.
        if version == "editable":
            return
        portable = runpy.run_path(str(Path(__file__).with_name("portable.py")))
        self._prefix = Path(tempfile.mkdtemp(prefix="pragmatune-wheel-"))
        with portable["built"]() as build:
            build.install(self._prefix)
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-manylinux_2_28_x86_64"
        build_data["shared_scripts"][str(self._prefix / "bin/pragmatune")] = "pragmatune"
        for name in ("include", "lib", "share"):
            build_data["shared_data"][str(self._prefix / name)] = name

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version != "editable":
            shutil.rmtree(self._prefix)
