"""The examples in the README and the docs, as scripts to run.

A comment in one states output in two ways: "# prints: TEXT", or any run of hex bytes such as
"41 05 82". The page's output must hold each, in that order."""
import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from harness import FANECU, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def script_of(page, tag):
    return "".join(re.findall(rf"^```{tag}\n(.*?)^```$", page.read_text(), re.S | re.M))


def pages_with(tag):
    return [page for page in PAGES if script_of(page, tag)]


def links_of(page):
    """Each as its file, which is empty within the page, and its anchor."""
    return re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())


def stated_output(script):
    for comment in re.findall(r"(?:^|\s)# (.*)", script, re.M):
        yield from (re.findall(r"prints: (.*\S)", comment)
                    or re.findall(r"\b[0-9A-F]{2}(?: [0-9A-F]{2}\b)+", comment))


def check_output(script, output):
    """Runs of spaces count as one, so a comment need not copy a table's padding."""
    rest = " ".join(output.split())
    for stated in stated_output(script):
        _, found, rest = rest.partition(" ".join(stated.split()))
        assert found, f"{stated!r} is not in its place in:\n{output[-3000:]}"


def run_examples(page, tag, folder):
    """Runs the page's blocks in order, as a reader would in a checkout."""
    for name in ("examples", "tests/scenarios"):
        shutil.copytree(ROOT / name, folder / name)
    run_blocks(page, tag, folder, Path(FANECU).parent)


def run_blocks(page, tag, folder, program_folder):
    path = f"{program_folder}{os.pathsep}{os.environ['PATH']}"
    log = folder / "examples.out"
    trace = folder / "examples.trace"
    script = script_of(page, tag)
    with log.open("w") as output, trace.open("w") as commands:
        shell = subprocess.Popen(
            ["bash", "-ex", "-c", script],
            cwd=folder,
            env={**os.environ, "PATH": path, "BASH_XTRACEFD": str(commands.fileno())},
            pass_fds=[commands.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        assert shell.wait(timeout=180) == 0, (trace.read_text(errors="replace")[-500:]
                                              + log.read_text(errors="replace")[-3000:])
        check_output(script, log.read_text(errors="replace"))
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
