"""Builds pragmatune for any Linux with glibc 2.28, with the toolchain of environment.yml.

`python3 portable.py DIR` writes the tarball into DIR. The toolchain and the build stay in
`$PRAGMATUNE_BUILD_DIR`, or else in the user's cache. The sources are copied there, so that a build
from another checkout, such as one that pip has just cloned, compiles only what differs.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = "CMakeLists.txt LICENSE README.md docs kernels pragmas runtime tool".split()
# What running the examples or the Python files leaves among the sources.
LEFT_OUT = {".pragmatune", "__pycache__"}


def run(*command: str | Path, environment: dict[str, str] | None = None) -> None:
    if subprocess.run(command, env=environment).returncode != 0:
        sys.exit(f"This failed: {shlex.join(map(str, command))}")


def work_folder() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("PRAGMATUNE_BUILD_DIR") or cache / "pragmatune-build").absolute()


def source_files(root: Path) -> set[Path]:
    """Returns the files of a source tree, relative to it."""
    paths = (path for name in SOURCES for path in (root / name, *(root / name).glob("**/*")))
    files = (path.relative_to(root) for path in paths if path.is_file())
    return {file for file in files if not LEFT_OUT.intersection(file.parts)}


def copy_sources(copy: Path) -> None:
    """Touches only the files that differ."""
    files = source_files(ROOT)
    for file in source_files(copy) - files:
        (copy / file).unlink()
    for file in files:
        data = (ROOT / file).read_bytes()
        if not (copy / file).is_file() or (copy / file).read_bytes() != data:
            (copy / file).parent.mkdir(parents=True, exist_ok=True)
            (copy / file).write_bytes(data)


def install_toolchain(folder: Path) -> None:
    wanted = ROOT / "tool/package/environment.yml"
    installed = folder / "env/environment.yml"
    if installed.is_file() and installed.read_bytes() == wanted.read_bytes():
        return
    micromamba = shutil.which("micromamba") or os.environ.get("MAMBA_EXE")
    if not micromamba:
        sys.exit(
            "Building pragmatune from source needs micromamba, which fetches the compiler and "
            "the libraries. Install that, or install pragmatune's wheel, which needs nothing."
        )
    for name in ("env", "build"):
        shutil.rmtree(folder / name, ignore_errors=True)
    run(micromamba, "create", "-y", "-p", folder / "env", "-f", wanted)
    shutil.copyfile(wanted, installed)


def claim(folder: Path) -> Path:
    """Returns the lock file. Things are deleted in the folder, so it has to be ours."""
    lock = folder / "pragmatune.lock"
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()) and not lock.exists():
        sys.exit(f"'{folder}' holds other files; set PRAGMATUNE_BUILD_DIR to a new folder")
    return lock


class Build:
    """A build that is up to date."""

    def __init__(self, folder: Path) -> None:
        install_toolchain(folder)
        source, self._build = folder / "source", folder / "build"
        copy_sources(source)
        # The user's own flags, such as -march=native, must not reach a package.
        self._environment = {
            **{k: v for k, v in os.environ.items() if k not in ("CFLAGS", "CXXFLAGS", "LDFLAGS")},
            "CONDA_PREFIX": str(folder / "env"),
            "PATH": f"{folder / 'env/bin'}{os.pathsep}{os.environ['PATH']}",
        }
        options = ("-G", "Ninja", "-Wno-author", "-DPRAGMATUNE_BUILD_TESTS=OFF")
        toolchain = source / "tool/package/Toolchain.cmake"
        self._run("cmake", "-S", source, "-B", self._build, "--toolchain", toolchain, *options)
        self._run("cmake", "--build", self._build)

    def install(self, prefix: Path) -> None:
        self._run("cmake", "--install", self._build, "--prefix", prefix, "--strip")

    def write_tarball(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            self._run("cpack", "--config", self._build / "CPackConfig.cmake", "-B", scratch)
            (tarball,) = Path(scratch).glob("*.tar.gz")
            shutil.copyfile(tarball, folder / tarball.name)

    def _run(self, *command: str | Path) -> None:
        run(*command, environment=self._environment)


@contextlib.contextmanager
def built() -> Iterator[Build]:
    """Yields the build of this checkout, and keeps other checkouts from changing it meanwhile."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        sys.exit("pragmatune's packages are for Linux on x86-64; see docs/install.md")
    with claim(work_folder()).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield Build(work_folder())


if __name__ == "__main__":
    with built() as build:
        build.write_tarball(Path(sys.argv[1]))
