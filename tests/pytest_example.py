"""Runs examples/pytest as a user would: as a copy, outside the project."""
import os
import re
import shutil
import subprocess
import sys

from harness import FANECU, ROOT


def run_a_copy(folder, *options, **variables):
    copy = shutil.copytree(ROOT / "examples/pytest", folder / "copy")
    return subprocess.run([sys.executable, "-B", "-m", "pytest", "-q", *options], cwd=copy,
                          env={**os.environ, "FANECU": FANECU, **variables}, text=True,
                          capture_output=True)


def assert_all_passed(result):
    assert result.returncode == 0 and re.search(r"\d+ passed", result.stdout), result.stdout
