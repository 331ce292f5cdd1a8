"""Runs the benchmarks. Exits with 1 if a target is missed.

Each bench_NAME.py here is one. The first line of its docstring is its title, and its
run(scratch) yields Figures; `scratch` is an empty folder of its own.
"""
import argparse
import importlib
import sys
import tempfile
from pathlib import Path


def find_benchmarks():
    files = sorted(Path(__file__).parent.glob("bench_*.py"))
    return {file.stem[len("bench_"):]: importlib.import_module(file.stem) for file in files}


def title_of(module):
    return module.__doc__.splitlines()[0]


def main():
    benchmarks = find_benchmarks()
    parser = argparse.ArgumentParser(
        prog="scripts/bench", formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="\n".join(f"{name:12} {title_of(module)}" for name, module in benchmarks.items()))
    parser.add_argument("names", nargs="*", metavar="NAME", help="the benchmarks to run")
    names = parser.parse_args().names or list(benchmarks)
    for name in names:
        if name not in benchmarks:
            parser.error(f"no benchmark \"{name}\"; choose from {', '.join(benchmarks)}")

    missed = 0
    for name in names:
        print(f"{name}: {title_of(benchmarks[name])}", flush=True)
        with tempfile.TemporaryDirectory(prefix="fanecu-bench-") as scratch:
            for figure in benchmarks[name].run(Path(scratch)):
                print(f"  {figure}", flush=True)
                missed += not figure.met
        print()
    print(f"Targets missed: {missed}" if missed else "Every target is met.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
