import os
import shutil
import subprocess
import sys

from harness import FANECU, ROOT


def run_a_copy(folder, **variables):
    """As a user would: outside the project, with no kernel CAN."""
    return subprocess.run([sys.executable, "-B", "-m", "pytest", "-q"], cwd=folder, text=True,
                          env={**os.environ, "FANECU": FANECU, **variables}, capture_output=True)


def test_the_pytest_example_passes_on_tcp(tmp_path):
    result = run_a_copy(shutil.copytree(ROOT / "examples/pytest", tmp_path / "copy"))
    assert result.returncode == 0 and "4 passed" in result.stdout, result.stdout


def test_the_pytest_example_shows_why_the_node_did_not_start(tmp_path):
    copy = shutil.copytree(ROOT / "examples/pytest", tmp_path / "copy")
    result = run_a_copy(copy, FANECU_BUS="tcp:none")
    assert result.returncode == 1 and "is not [HOST:]PORT" in result.stdout
