"""Builds a copy of examples/firmware, as its Makefile does."""
import shutil
import subprocess

from harness import ROOT


def build_examples(folder):
    folder = shutil.copytree(ROOT / "examples" / "firmware", folder / "firmware")
    subprocess.run(["make", "-s", "clean", "all"], cwd=folder, check=True)
    return folder


def fan_options(folder):
    return "--map", folder / "fan_ecu.ini"


def box_options(folder):
    return "--dbc", "fanecu.dbc", "--dbc", folder / "relay_box.dbc"
