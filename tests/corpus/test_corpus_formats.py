"""Other people's log files read as python-can reads them."""
import csv
import gzip
import json
import re
import time

import can
import pytest

from corpus import CORPUS, needs_corpus
from harness import fanecu

pytestmark = needs_corpus


def samples(pattern):
    return [pytest.param(path, id=path.name) for path in sorted(CORPUS.glob(pattern))]


def spelt(message):
    if message.is_error_frame:
        return "error"
    wide = message.is_extended_id or message.arbitration_id > 0x7FF
    data = "R" if message.is_remote_frame else message.data.hex().upper()
    return f"{message.arbitration_id:0{8 if wide else 3}X}#{data}"


def assert_reads_as(path, messages, tmp_path, warning=""):
    result = fanecu("decode", path, "--raw")
    (tmp_path / "ours.log").write_text(result.stdout)
    ours = list(can.LogReader(str(tmp_path / "ours.log")))
    assert list(map(spelt, ours)) == list(map(spelt, messages))
    assert [message.timestamp for message in ours] == pytest.approx(
        [message.timestamp for message in messages], abs=1.5e-6, rel=0)
    assert result.stderr.count("skipped") == bool(warning) and warning in result.stderr


def raw_lines(path, piped):
    with open(path, "rb") as file:
        result = (fanecu("decode", "-", "--raw", "--strict", input=file.read(), text=False) if piped
                  else fanecu("decode", path, "--raw", "--strict", text=False))
    assert result.stderr == b""
    return [re.sub(r"^\(0+(?=\d)", "(", text) for text in result.stdout.decode().splitlines()]


@pytest.mark.parametrize("path", samples("formats/*/*.blf"))
def test_blf(path, tmp_path):
    """Debian's python-can takes the file's date as local time."""
    with can.BLFReader(str(path)) as reader:
        start_s = reader.start_timestamp
        messages = list(reader)
    for message in messages:
        message.timestamp += time.localtime(start_s).tm_gmtoff if start_s else 0
    assert_reads_as(path, messages, tmp_path)
    assert raw_lines(path, piped=True) == raw_lines(path, piped=False)


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("path", samples("formats/mf4/*.mf4"))
def test_mf4_reads_as_asammdf_read_it(path, piped):
    expected = path.with_name(path.stem.replace("compressed", "finalised") + ".expected.gz")
    assert raw_lines(path, piped) == gzip.decompress(expected.read_bytes()).decode().splitlines()


def test_an_mf4_file_of_obd_replies_replays():
    result = fanecu("replay", CORPUS / "formats" / "mf4" / "finalised.mf4", "--map", "obd2",
                    "--json")
    summary = json.loads(result.stdout.splitlines()[-1])["summary"]
    assert summary["frames"] == 5477 and summary["inputs"]["CoolantTemp"]["frames"] > 0


@pytest.mark.parametrize("piped", [False, True])
def test_pcapng_reads_as_the_log_beside_it(piped):
    path = CORPUS / "formats" / "pcap" / "multiple_CAN.pcap"
    assert raw_lines(path, piped) == path.with_suffix(".log").read_text().splitlines()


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
    remote = [can.Message(float(text.split()[1]) / 1000, 0x704, False, True)
              for text in lines[-1:] if "_V" in path.name]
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


def test_busmaster_reads_as_its_columns_say(tmp_path):
    path = CORPUS / "formats" / "savvycan" / "BusMasterLog.log"
    rows = [text.replace(":", " ").split() for text in path.read_text().splitlines()]
    messages = [can.Message(int(row[0]) * 3600 + int(row[1]) * 60 + int(row[2]) + int(row[3]) / 1e3,
                            int(row[6], 16), row[7] == "x", data=bytes.fromhex("".join(row[9:])))
                for row in rows if row[0].isdigit()]
    assert_reads_as(path, messages, tmp_path)


def test_a_log_with_no_times_is_named():
    path = CORPUS / "formats" / "j1939" / "candump.out"
    assert "no timestamps" in fanecu("replay", path, status=2).stderr
