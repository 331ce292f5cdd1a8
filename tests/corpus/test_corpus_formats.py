"""Other people's log files read as python-can reads them."""
import csv
import json

import can
import pytest

from corpus import CORPUS, needs_corpus
from harness import fanecu

pytestmark = needs_corpus


def samples(pattern):
    return [pytest.param(path, id=path.name) for path in sorted(CORPUS.glob(pattern))]


def dbc_of_bytes(messages):
    """A signal for every byte of every ID, so that decode shows whole frames."""
    ids = {message.arbitration_id | message.is_extended_id << 31 for message in messages}
    signals = "".join(f' SG_ B{byte} : {8 * byte}|8@1+ (1,0) [0|0] "" X\n' for byte in range(64))
    return "".join(f"BO_ {id} M{id}: 64 X\n{signals}\n" for id in sorted(ids | {0}))


def assert_reads_as(path, messages, tmp_path, warning=""):
    data_frames = [message for message in messages
                   if not message.is_remote_frame and not message.is_error_frame]
    dbc = tmp_path / "bytes.dbc"
    dbc.write_text(dbc_of_bytes(data_frames))

    result = fanecu("decode", path, "--dbc", dbc, "--json")
    ours = [json.loads(text) for text in result.stdout.splitlines()]
    assert [(frame["id"], frame["extended"], list(frame["signals"].values()))
            for frame in ours] == [
        (message.arbitration_id, message.is_extended_id, list(message.data))
        for message in data_frames]
    assert [frame["time"] for frame in ours] == pytest.approx(
        [message.timestamp for message in data_frames], abs=1e-6, rel=0)

    result = fanecu("replay", path, "--dbc", dbc, "--input", "CoolantTemp=90", "--json")
    summary = json.loads(result.stdout.splitlines()[-1])["summary"]
    assert (summary["frames"], summary["remote_frames"], summary["error_frames"]) == (
        len(messages), sum(message.is_remote_frame for message in messages),
        sum(message.is_error_frame for message in messages))
    assert summary["bad_lines"] == bool(warning) and warning in result.stderr


@pytest.mark.parametrize("path", samples("formats/*/*.asc"))
def test_asc(path, tmp_path):
    messages = list(can.LogReader(str(path)))
    if path.name == "single_frame.asc":  # python-can keeps 8 of the 64 bytes on its line
        assert messages[0].data[:8] == bytes(range(8))
        messages[0].data = bytes(range(64))
    assert_reads_as(path, messages, tmp_path)


@pytest.mark.parametrize("path", samples("formats/*/*.trc"))
def test_trc(path, tmp_path):
    """Debian's python-can reads neither versions 1.3 and 2.0 nor remote frames. PEAK's converter
    made those files from the 1.1 one, and only the last line of each is a remote frame."""
    unsupported = "_V1_3" in path.name or "_V2_0" in path.name
    lines = (path.with_name("test_CanMessage_V1_1.trc") if unsupported else path).read_text(
        ).splitlines(keepends=True)
    remote = [can.Message(is_remote_frame=True)] if "_V" in path.name else []
    (tmp_path / "data.trc").write_text("".join(lines[:len(lines) - len(remote)]))
    assert_reads_as(path, list(can.LogReader(str(tmp_path / "data.trc"))) + remote, tmp_path)


@pytest.mark.parametrize("name", ["formats/savvycan/candump.log", "oddities/remote-frame.log",
                                  "oddities/zero-based.log", "oddities/time-steps-back.log"])
def test_candump(name, tmp_path):
    assert_reads_as(CORPUS / name, list(can.LogReader(str(CORPUS / name))), tmp_path)


def test_a_cut_off_log_loses_only_its_last_line(tmp_path):
    path = CORPUS / "oddities" / "cut-off.log"
    whole_lines = path.read_text().splitlines(keepends=True)[:-1]
    (tmp_path / "whole.log").write_text("".join(whole_lines))
    assert_reads_as(path, list(can.LogReader(str(tmp_path / "whole.log"))), tmp_path,
                    warning=f"cut-off.log:{len(whole_lines) + 1}: ")


def test_a_log_edited_by_hand_keeps_its_spaced_bytes(tmp_path):
    path = CORPUS / "oddities" / "edited-by-hand.log"
    head, data = path.read_text().strip().split("#")
    (tmp_path / "joined.log").write_text(f"{head}#{data.replace(' ', '')}\n")
    assert_reads_as(path, list(can.LogReader(str(tmp_path / "joined.log"))), tmp_path)


def test_savvycan_csv_reads_as_its_columns_say(tmp_path):
    path = CORPUS / "formats" / "savvycan" / "GVRET_Log.csv"
    messages = [can.Message(int(row["Time Stamp"]) / 1e6, int(row["ID"], 16),
                            row["Extended"] == "true",
                            data=[int(row[f"D{i + 1}"], 16) for i in range(int(row["LEN"]))])
                for row in csv.DictReader(path.read_text().splitlines())]
    assert_reads_as(path, messages, tmp_path)


@pytest.mark.parametrize("name, cause", [("savvycan/BusMasterLog.log", "BUSMASTER log"),
                                         ("j1939/candump.out", "no timestamps")])
def test_what_cannot_be_read_is_named(name, cause):
    assert cause in fanecu("replay", CORPUS / "formats" / name, status=2).stderr
