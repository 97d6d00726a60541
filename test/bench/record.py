"""Times a launch with and without `record`, on a double of CUDA's driver that does nothing."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

TEST = Path(__file__).resolve().parents[1] / "lit" / "optimize" / "forwarding.test"
LAUNCHES = 5_000_000


def seconds(*command: str, folder: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    program = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as folder:
        for part in TEST.read_text().split("#--- ")[1:]:
            name, text = part.split("\n", 1)
            Path(folder, name).write_text(text.replace("i < 100", f"i < {LAUNCHES}"))
        seconds("cc", "-O2", "-shared", "-fPIC", "double.c", "-o", "libdouble.so", folder=folder)
        seconds("cc", "-O2", "driver.c", "./libdouble.so", "-o", "app", folder=folder)
        alone = seconds("./app", folder=folder)
        recorded = seconds(program, "record", "--run", "./app", "-o", "out", folder=folder)
    print(f"A launch takes {1e6 * (recorded - alone) / LAUNCHES:.2f} microseconds more.")


if __name__ == "__main__":
    main()
