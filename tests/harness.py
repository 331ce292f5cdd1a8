"""What every pytest suite shares: the program under test."""
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FANECU = os.path.abspath(os.environ.get("FANECU", ROOT / "build" / "fanecu"))


def fanecu(*arguments, status=0, **options):
    """Runs the program to its end, and checks its exit status unless that is None."""
    options = {"text": True, "timeout": 120, **options}
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run([FANECU, *map(str, arguments)], capture_output=True, **options)
    assert status is None or result.returncode == status, result.stderr
    return result
