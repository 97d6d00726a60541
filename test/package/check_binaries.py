"""Fails unless the programs and libraries that are named keep to manylinux_2_28."""

import re
import subprocess
import sys
from pathlib import Path

SYSTEM = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z)\.so\.\d|ld-linux-x86-64\.so\.2")
NEWEST = {"GLIBC": (2, 28), "GLIBCXX": (3, 4, 24), "CXXABI": (1, 3, 11), "GCC": (7, 0, 0)}

files = [Path(name) for name in sys.argv[1:]]
for file in files:
    text = subprocess.check_output(["readelf", "-dV", file], text=True)
    needed = re.findall(r"Shared library: \[(.*)\]", text)
    assert needed, f"{file} is not linked dynamically"
    for library in needed:
        assert SYSTEM.fullmatch(library) or library in [f.name for f in files], (file, library)
    for folders in re.findall(r"Library r\w*path: \[(.*)\]", text):
        assert all(folder.startswith("$ORIGIN") for folder in folders.split(":")), (file, folders)
    versions = {}
    for family, number in re.findall(r"Name: ([A-Z]+)_([\d.]+)", text):
        version = tuple(map(int, number.split(".")))
        versions[family] = max(version, versions.get(family, ()))
        assert version <= NEWEST[family], (file, family, number)
    print(file.name, versions)
