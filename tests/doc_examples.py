"""The examples in the README and the docs, as scripts to run."""
import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from harness import FANECU, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def script_of(page, tag):
    return "".join(re.findall(rf"^```{tag}\n(.*?)^```$", page.read_text(), re.S | re.M))


def pages_with(tag):
    return [page for page in PAGES if script_of(page, tag)]


def run_examples(page, tag, folder):
    """Runs the page's blocks in order, as a reader would in a checkout."""
    for name in ("examples", "tests/scenarios"):
        shutil.copytree(ROOT / name, folder / name)
    path = f"{Path(FANECU).parent}{os.pathsep}{os.environ['PATH']}"
    log = folder / "examples.out"
    with log.open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-ex", "-c", script_of(page, tag)],
            cwd=folder,
            env={**os.environ, "PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        assert shell.wait(timeout=180) == 0, log.read_text(errors="replace")[-3000:]
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
