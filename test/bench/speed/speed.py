"""Times pragmatune beside Kernel Tuner and Clang. Each figure is a median, with its range."""

import argparse
from pathlib import Path

import beside_peer
import own_costs


def main() -> None:
    cases = {case.__name__: case for case in beside_peer.CASES + own_costs.CASES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda path: Path(path).resolve())
    parser.add_argument("--only", nargs="+", choices=cases, default=cases)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    for name in arguments.only:
        print(cases[name].__doc__, flush=True)
        cases[name](arguments.program, arguments.repeats)


if __name__ == "__main__":
    main()
