"""No output destroys a file that the user still needs."""

import os
import signal
import subprocess
from xml.etree import ElementTree

import pytest
from harness import FANECU, fanecu
from running import PATIENCE_S, Process, Running, wait_until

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


CAPTURE = "(0.0) can0 123#CAFE\n" + LOG
OWN_FRAME = " 6C0#"


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old.log").write_text(CAPTURE)
    return tmp_path / "old.log"


@pytest.mark.parametrize("command", ["run - --record", "replay - --out"])
@pytest.mark.parametrize("name", ["old.log", "link.log"])
def test_a_capture_that_is_overwritten_is_kept_and_the_user_is_told(old, command, name):
    old.chmod(0o640)
    old.with_name("link.log").symlink_to("old.log")
    result = fanecu(*command.split(), name, cwd=old.parent, input=LOG)
    files = contents(old.parent)
    assert set(files) == {"link.log", "old.log", "old.log~"} and "old.log~" in result.stderr
    assert files["old.log~"] == CAPTURE and OWN_FRAME in files["old.log"]
    assert "CAFE" not in files["old.log"] and old.stat().st_mode & 0o777 == 0o640
    assert old.with_name("link.log").is_symlink()


@pytest.mark.parametrize("command", ["run - --record", "replay - --out"])
def test_an_empty_file_is_not_kept(old, command):
    old.write_text("")
    assert "~" not in fanecu(*command.split(), old, input=LOG).stderr
    assert set(contents(old.parent)) == {"old.log"}


def test_the_nodes_own_frames_do_not_push_out_the_kept_capture(old):
    for _ in range(2):
        warnings = fanecu("replay", "-", "--out", old, input=LOG).stderr
    assert "~" not in warnings and old.with_name("old.log~").read_text() == CAPTURE


@pytest.mark.parametrize("log", ["old.log~", "- <old.log~"])
def test_a_backup_never_replaces_the_log_that_is_being_replayed(old, log):
    old.with_name("old.log~").write_text(LOG)
    assert shell(f"replay {log} --out old.log", cwd=old.parent).returncode == 0
    files = contents(old.parent)
    assert (files["old.log~"], files["old.log~~"]) == (LOG, CAPTURE)


def test_a_recordings_steps_are_kept_with_it_and_only_with_it(old):
    fanecu("run", "-", "--record", old, "--fault", "Fan1=failed", input=LOG)
    fanecu("replay", "-", "--out", old, input=LOG)
    assert set(contents(old.parent)) == {"old.log", "old.log~", "old.log~.steps", "old.log.~1~"}
    fanecu("run", "-", "--record", old, input=LOG)
    assert set(contents(old.parent)) >= {"old.log~", "old.log.~2~", "old.log.~2~.steps"}
    assert not old.with_name("old.log~.steps").exists()


@pytest.mark.parametrize("name", ["old.log", "link.log", "dangling.log", "new.log"])
@pytest.mark.parametrize("rest", ["nosuch.log", "- --report /dev/full", "- >/dev/full"])
def test_a_command_that_fails_leaves_every_file_as_it_was(old, name, rest):
    old.with_name("link.log").symlink_to("old.log")
    old.with_name("dangling.log").symlink_to("nowhere.log")
    result = shell(f"replay --out {name} {rest}", cwd=old.parent)
    assert result.returncode in (2, 3)
    assert contents(old.parent) == {"old.log": CAPTURE, "link.log": CAPTURE}


def shell(arguments, before=(), **options):
    return subprocess.run([*before, "sh", "-c", f'exec "$0" {arguments}', FANECU], input=LOG,
                          text=True, capture_output=True, timeout=PATIENCE_S, **options)


def needs(*command):
    if subprocess.run([*command, "true"], capture_output=True).returncode != 0:
        pytest.skip(f"{command[0]} is not allowed here")
    return command


@pytest.mark.parametrize("command", ["run - --record", "replay - --out"])
def test_a_read_only_folder_loses_nothing(old, tmp_path_factory, command):
    temporary = tmp_path_factory.mktemp("temporary")
    options = {"env": {**os.environ, "TMPDIR": str(temporary)}, "cwd": old.parent}
    if os.geteuid() == 0:
        options["before"] = needs("setpriv", "--bounding-set=-dac_override")
    old.parent.chmod(0o555)
    assert shell("replay nosuch.log --out old.log", **options).returncode == 2
    assert old.read_text() == CAPTURE
    result = shell(f"{command} old.log", **options)
    [kept] = temporary.iterdir()
    assert kept.read_text() == CAPTURE and str(kept) in result.stderr
    assert OWN_FRAME in old.read_text() and "CAFE" not in old.read_text()


def test_a_second_node_on_one_recording_is_refused(old):
    with Running("run", "-", "--record", old) as first:
        first.send(LOG)
        refusal = fanecu("run", "-", "--record", old, input=LOG, status=2).stderr
    assert "in use by another node" in refusal
    assert set(contents(old.parent)) == {"old.log", "old.log~"}
    assert old.with_name("old.log~").read_text() == CAPTURE and OWN_FRAME in old.read_text()


def test_two_nodes_may_record_to_one_device():
    with Running("run", "-", "--record", os.devnull):
        fanecu("run", "-", "--record", os.devnull, input=LOG)


def test_an_output_may_be_a_descriptor(old):
    assert shell("replay - --out /dev/stdout >>old.log", cwd=old.parent).returncode == 0
    assert old.read_text().startswith(CAPTURE) and OWN_FRAME in old.read_text()
    with old.with_name("handed.log").open("w+") as file:
        fanecu("replay", "-", "--out", f"/dev/fd/{file.fileno()}", input=LOG,
               pass_fds=[file.fileno()])
        assert OWN_FRAME in file.read()


@pytest.mark.parametrize("closed", [">&-", "<&- >&- 2>&-"])
def test_what_is_meant_for_a_closed_stream_lands_in_no_file(folder, closed):
    assert shell(f"test a.scenario --junit out.xml {closed}", cwd=folder).returncode == 0
    assert ElementTree.parse(folder / "out.xml").find(".//testcase") is not None
    assert shell(f"test a.scenario {closed}", cwd=folder).returncode == 3


@pytest.mark.parametrize("as_pid_1", [False, True])
def test_an_interrupted_replay_ends_and_leaves_nothing(old, as_pid_1):
    before = needs("unshare", "--pid", "--fork", "--kill-child") if as_pid_1 else ()
    with Process(*before, FANECU, "replay", "-", "--out", old,
                 preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as replay:
        replay.send(LOG)
        wait_until(lambda: len(os.listdir(old.parent)) == 2)
        pid = replay.process.pid
        if as_pid_1:
            pid = int(subprocess.check_output(["cat", f"/proc/{pid}/task/{pid}/children"]))
        os.kill(pid, signal.SIGINT)
        replay.wait(128 + signal.SIGINT if as_pid_1 else -signal.SIGINT)
    assert contents(old.parent) == {"old.log": CAPTURE}
