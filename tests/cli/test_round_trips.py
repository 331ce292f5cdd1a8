"""Each file that we write and read back keeps the user's names, whatever they hold."""
import json

import pytest

from harness import fanecu
from hostile_names import hostile_names
from live_checks import assert_replay_gives_the_recording
from panel_client import Panel


def parts_of(profile):
    lines = fanecu("check", "--profile", profile, "--json").stdout.split("\n")[:-1]
    return [row["name"] for row in map(json.loads, lines) if row["type"] == "part"]


def profile_with(tmp_path, names):
    """The L29, with its fan's wire made of one piece for each name."""
    nets = ["relay.out", *(f"joint{number}" for number in range(len(names) - 1)), "fan.feed"]
    lines = [f"'{name}' = wire {nets[at]} {nets[at + 1]}" if "'" not in name else
             f"{name} = wire {nets[at]} {nets[at + 1]}" for at, name in enumerate(names)]
    text = fanecu("show", "l29").stdout
    [old] = [line for line in text.splitlines() if line.startswith("Fan wire")]
    (tmp_path / "car.ini").write_text(text.replace(old, "\n".join(lines)))
    return tmp_path / "car.ini"


@pytest.mark.parametrize("seed", range(4))
def test_recorded_steps_and_the_fault_memory_replay_whatever_the_parts_are_called(tmp_path, seed):
    names = ['Wire "over', *hostile_names(seed, 12)]
    options = ("--profile", profile_with(tmp_path, names))
    log, memory = tmp_path / "run.log", tmp_path / "codes.nvm"
    for launch_fault in names[:2]:
        with Panel("run", "tcp:0", "--stepped", "--record", log, "--nvm", memory,
                   "--fault", f"{launch_fault}=open", *options) as node:
            node.play("set CoolantTemp = 140")
            node.post("/api/faults", {"part": launch_fault, "fault": "ok"})
            for name in names:
                for fault, speed in (("open", 0), ("ok", 100)):
                    node.post("/api/faults", {"part": name, "fault": fault})
                    assert node.play("wait 1 s")["outputs"]["Fan1Speed"] == speed
        assert_replay_gives_the_recording(log, *options)
    assert "\nmemory " in (tmp_path / "run.log.steps").read_text()


@pytest.mark.parametrize("seed", range(4))
def test_a_profile_with_new_values_keeps_its_parts(tmp_path, seed):
    profile = profile_with(tmp_path, hostile_names(seed, 12))
    tuned = tmp_path / "tuned.ini"
    tuned.write_text(fanecu("show", profile, "--set", "coolant_on=105").stdout)
    assert parts_of(tuned) == parts_of(profile) and len(parts_of(tuned)) > 20


def test_a_quote_that_is_written_twice_stands_for_itself(tmp_path):
    profile_with(tmp_path, ['3" hose and "hot"'])
    (tmp_path / "a.scenario").write_text(
        'profile car.ini\nset CoolantTemp = 110\nexpect Fan1Speed = 100\n'
        'fault "3"" hose and ""hot""" = open\nexpect Fan1Speed = 0\n')
    fanecu("test", tmp_path / "a.scenario")
