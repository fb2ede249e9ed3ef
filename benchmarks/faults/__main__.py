"""Each check's catch and false-alarm rates, on faults planted in real episodes.

    python -m benchmarks.faults [CHECK ...]

The recordings are those under TENGATE_RECORDINGS.
"""

import argparse
import pkgutil
from importlib import import_module

from benchmarks import faults


def main():
    known = [m.name for m in pkgutil.iter_modules(faults.__path__) if not m.name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", help=f"of {', '.join(known)}; all by default")
    chosen = parser.parse_args().checks or known
    if unknown := [name for name in chosen if name not in known]:
        parser.error(f"no faults are planted for {', '.join(unknown)}")
    print("| Check | Episodes and outcome | Count |\n|---|---|---|")
    for name in chosen:
        import_module(f"benchmarks.faults.{name}").main()


if __name__ == "__main__":
    main()
