"""Builds the programs of tests/programs, as a user would: with no word of fanecu."""
import functools
import subprocess
import tempfile
from pathlib import Path

from harness import ROOT

SOURCES = ROOT / "tests/programs"
PYTHON_TICKER = f"/usr/bin/python3 '{SOURCES}/ticker.py'"


@functools.cache
def folder():
    return tempfile.TemporaryDirectory(prefix="fanecu-programs-")


@functools.cache
def built(source, *flags):
    program = Path(tempfile.mkdtemp(dir=folder().name)) / Path(source).stem
    compiler = "g++" if source.endswith(".cpp") else "gcc"
    subprocess.run([compiler, "-D_GNU_SOURCE", "-o", program, SOURCES / source, *flags], check=True)
    return program
