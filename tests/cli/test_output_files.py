"""No output destroys a file that the user still needs."""

import pytest
from harness import fanecu

LOG = "(0.0) can0 6E0#0640\n"
SCENARIO = "set CoolantTemp = 110\nexpect Relay1 = on\n"


@pytest.fixture
def folder(tmp_path):
    files = {
        "a.log": LOG,
        "b.log": LOG,
        "a.scenario": SCENARIO,
        "b.scenario": SCENARIO,
        "my.dbc": fanecu("show", "fanecu.dbc").stdout,
        "map.ini": "[map]\ndbc = my.dbc\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    yield tmp_path
    assert {name: (tmp_path / name).read_text() for name in files} == files


@pytest.mark.parametrize(
    "arguments",
    [
        "replay a.log --map map.ini --out my.dbc",
        "run - --map map.ini --record my.dbc",
        "demo --map map.ini --record my.dbc",
        "test a.scenario --map map.ini --junit my.dbc",
        "test --junit a.scenario b.scenario",
        "test --report a.scenario b.scenario",
        "replay --report a.log b.log",
    ],
)
def test_an_output_is_refused_where_it_would_destroy_an_input(folder, arguments):
    assert "would overwrite" in fanecu(*arguments.split(), cwd=folder, status=2).stderr


def test_a_report_replaces_an_earlier_one(folder):
    for scenario in "a.scenario", "b.scenario":
        fanecu("test", scenario, "--junit", "results", "--report", "out.html", cwd=folder)
        assert scenario in (folder / "results").read_text()
        assert scenario in (folder / "out.html").read_text()
