"""Plants each kind of violation, to show that scripts/check_structure.py would catch it."""
import subprocess
import sys

import pytest
from harness import ROOT

pytestmark = pytest.mark.heavy

CLEAN = {"core/a/a.c": "int one(void) { return 1; }", "profiles/beetle.ini": ""}


def check(root, files):
    for name, text in {**CLEAN, **files}.items():
        path = root / "ecu" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
    return subprocess.run([sys.executable, ROOT / "scripts/check_structure.py", root],
                          capture_output=True, text=True)


def test_a_clean_tree_passes(tmp_path):
    result = check(tmp_path, {})
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("files, complaint", [
    ({"core/a/b.c": "#include <stdlib.h>\nvoid *f(void) { return malloc(1); }"}, "imports malloc"),
    ({"core/a/b.c": "#include <time.h>\nlong f(void) { return clock(); }"}, "imports clock"),
    ({"core/a/b.c": '#include <stdio.h>\nint f(void) { return puts("x"); }'}, "imports puts"),
    ({"core/a/b.c": "int f(void) { static int calls; return ++calls; }"}, "writable global calls"),
    ({"core/a/b.c": "long f(long long wide) { return wide; }"}, "clean with arm"),
    ({"core/a/b.c": "int f(int i) { volatile char a[1100]; a[i] = 1; return a[0]; }"},
     "stack usage"),
    ({"core/a/b.h": '#include "base/x.h"'}, "core/a must not include base"),
    ({"bench/x.h": '#include "views/panel/h.h"'}, "bench must not include views/panel"),
    ({"formats/x/a.h": '#include "formats/y/b.h"', "formats/y/c.h": '#include "formats/x/d.h"'},
     "cycle"),
    ({"base/x.c": '#include "base/y.h"', "base/y.c": '#include "base/x.h"'}, "cycle"),
    ({"cli/x.c": "/* only for the Beetle */"}, "names the vehicle beetle"),
])
def test_a_planted_violation_is_caught(tmp_path, files, complaint):
    result = check(tmp_path, files)
    assert result.returncode == 1
    assert complaint in result.stderr
