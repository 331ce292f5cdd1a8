"""A whole calibration session, with scapy as the XCP master. test_xcp.c has the bytes."""
import re
import struct
import zlib

import pytest
from scapy.config import conf
from scapy.contrib.automotive.xcp import cto_commands_master as command
from scapy.contrib.automotive.xcp.xcp import CTORequest, CTOResponse

from a2l_files import addresses, read_a2l
from harness import fanecu
from panel_client import Panel
from running import FAN_HIGH, FAN_OFF, RELAYS, SlcanClient

NODE = ("--profile", "l29", "--xcp")
ECU_PAGE, REFERENCE = 0x01, 1
WARM = "set CoolantTemp = 100 and VehicleSpeed = 0 and AcRequest = off"


class Master:
    """scapy builds each command, and reads each reply as the answer to it."""

    def __init__(self, bus):
        self.bus = bus
        self.addresses = addresses(read_a2l(fanecu("a2l", *NODE).stdout))
        conf.contribs["XCP"]["byte_order"] = 1  # it must learn ours from CONNECT

    def ask(self, payload, refusal=None):
        request, start = CTORequest() / payload, len(self.bus.lines)
        self.bus.send(f"7F0#{bytes(request).hex()}")
        reply = CTOResponse(bytes.fromhex(self.bus.wait_for("7F1#(F[EF].*)", start)[1]))
        assert reply.answers(CTORequest(bytes(request)))
        assert (reply.error_code if reply.packet_code == 0xFE else None) == refusal
        return reply

    def read(self, name):
        reply = self.ask(command.ShortUpload(nr_of_data_elements=4, address=self.addresses[name]))
        return struct.unpack("<i", bytes(reply.payload))[0] / 1000

    def write(self, name, value, refusal=None):
        self.ask(command.SetMta(address=self.addresses[name]))
        self.ask(command.Download(nr_of_data_elements=4,
                                  data_elements=struct.pack("<i", value * 1000)), refusal)

    def measure(self, names, event):
        self.ask(command.FreeDaq())
        self.ask(command.AllocDaq(daq_count=1))
        self.ask(command.AllocOdt(odt_count=len(names)))
        for odt in range(len(names)):
            self.ask(command.AllocOdtEntry(odt_num=odt, odt_entries_count=1))
        for odt, name in enumerate(names):
            self.ask(command.SetDaqPtr(odt_num=odt))
            self.ask(command.WriteDaq(bit_offset=0xFF, size_of_daq_element=4,
                                      address=self.addresses[name]))
        self.ask(command.SetDaqListMode(event_channel_num=event, transmission_rate_prescaler=1))
        assert self.ask(command.StartStopDaqList(mode=2)).first_pid == 0
        self.ask(command.StartStopSynch(mode=1))


def client_of(panel):
    return SlcanClient(int(panel.err.wait_for(r"^ready on tcp:.*?(\d+)$")[1]))


def frames_in(text, pattern):
    """Each with its time from the first frame, in microseconds."""
    found = [(int(seconds + fraction), frame) for seconds, fraction, frame
             in re.findall(r"\((\d+)\.(\d{6})\) \S+ (\S+)", text) if re.match(pattern, frame)]
    return [(time - found[0][0], frame) for time, frame in found]


def sent_during(panel, steps, identifier):
    answer = panel.post("/api/steps", {"steps": steps})
    assert answer["failure"] is None
    return [bytes.fromhex(frame["data"]) for frame in answer["frames"] if frame["id"] == identifier]


def calibrate(panel, bus):
    master = Master(bus)
    panel.play(WARM, "expect FanLevel = off for 5 s")
    connected = master.ask(command.Connect())
    assert str(connected.resource) == "cal_pag+daq" and connected.max_cto == 8
    assert master.read("CoolantTemp") == 100

    master.write("coolant_on", 95, refusal=0x22)  # off is still 103
    master.write("coolant_off", 90)
    start = len(bus.lines)
    master.write("coolant_on", 95)
    bus.wait_for(FAN_HIGH, start)
    panel.play("wait 20 s")
    assert (master.read("FanLevel"), master.read("timer.min_on_left")) == (2, 30)
    assert panel.get()["calibrated"] == {"coolant_on": 95, "coolant_off": 90}
    panel.play("wait 31 s")

    start = len(bus.lines)
    master.ask(command.SetCalPage(mode=ECU_PAGE, data_page_num=REFERENCE))
    bus.wait_for(FAN_OFF, start)
    assert master.ask(command.GetCalPage(access_mode=ECU_PAGE)).logical_data_page_number == 1
    assert panel.get()["calibrated"] == {}
    master.ask(command.SetCalPage(mode=ECU_PAGE, data_page_num=0))

    for event, samples in ((0, 100), (1, 10)):
        master.measure(["CoolantTemp", "FanLevel"], event)
        assert (sent_during(panel, "wait 1 s", 0x7F1)
                == [struct.pack("<Bi", 0, 100000), struct.pack("<Bi", 1, 2000)] * samples)
    bus.wait_for("7F1#01D0070000")

    # Only what XCP wrote before it lets this step pass the checks.
    panel.play("calibrate coolant_on = 96", "wait 1 s")
    assert master.read("coolant_on") == 96
    master.ask(command.Disconnect())
    assert sent_during(panel, "wait 1 s", 0x7F1) == []


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("xcp")
    with Panel("run", "tcp:0", "--stepped", "--record", folder / "run.log", *NODE) as panel, \
            client_of(panel) as bus:
        calibrate(panel, bus)
        (folder / "tuned.ini").write_text(panel.request("GET", "/api/profile").text)
    return folder


def test_the_recording_replays_to_the_same_frames(session):
    recorded = frames_in((session / "run.log").read_text(), "6C|7F1")
    replayed = frames_in(fanecu("replay", session / "run.log", "--out", "-", *NODE).stdout, "")
    assert {FAN_OFF, FAN_HIGH} < {frame[:6] for _, frame in recorded}
    assert replayed == recorded


def test_a_replay_that_ignores_a_master_says_so():
    log = "(0.0) can0 6E0#0578\n(0.1) can0 7F0#FF00\n(0.1) can0 7F1#FF05800808000101\n"
    for options, is_hinted in (((), True), (("--xcp",), False)):
        result = fanecu("replay", "-", *options, input=log)
        assert ("add --xcp" in result.stdout + result.stderr) == is_hinted


def test_the_exported_profile_gives_the_same_fan(session):
    scenario = session / "tuned.scenario"
    scenario.write_text(f"{WARM}\nexpect FanLevel = high within 100 ms\nwait 51 s\n"
                        "set CoolantTemp = 90.1\nexpect FanLevel = high for 1 s\n"
                        "set CoolantTemp = 89.9\nexpect FanLevel = off within 100 ms\n"
                        "set CoolantTemp = 95.9\nexpect FanLevel = off for 1 s\n"
                        "set CoolantTemp = 96.1\nexpect FanLevel = high within 100 ms\n")
    fanecu("test", scenario, "--profile", session / "tuned.ini")
    fanecu("test", scenario, "--profile", "l29", status=1)


def test_scapy_reads_each_other_reply():
    with Panel("run", "tcp:0", "--stepped", *NODE) as panel, client_of(panel) as bus:
        master = Master(bus)
        master.ask(command.Connect())
        assert not master.ask(command.GetStatus()).current_resource_protection_status
        assert master.ask(command.GetCommModeInfo()).max_bs == 0
        assert master.ask(command.GetId(identification_type=1)).length == 3
        assert bytes(master.ask(command.Upload(nr_of_data_elements=3)).payload) == b"l29"
        assert master.ask(command.GetPagProcessorInfo()).max_segment == 1
        assert master.ask(command.GetDaqProcessorInfo()).max_event_channel == 2
        assert master.ask(command.GetDaqResolutionInfo()).max_odt_entry_size_daq == 7
        event = master.ask(command.GetDaqEventInfo(event_channel_num=1))
        assert event.event_channel_time_cycle == 100

        master.write("coolant_on", 110)
        master.ask(command.CopyCalPage(page_num_src=REFERENCE, page_num_dst=0))
        master.ask(command.SetMta(address=master.addresses["coolant_on"]))
        checksum = master.ask(command.BuildChecksum(block_size=8))
        assert (checksum.checksum_type, checksum.checksum) == (
            9, zlib.crc32(struct.pack("<2i", 107000, 103000)))


def test_it_is_off_unless_asked_for():
    log = "(0.0) can0 6E0#0578\n(0.1) can0 7F0#FF00\n"
    sent = fanecu("replay", "-", "--out", "-", input=log).stdout
    assert RELAYS in sent and "7F1#" not in sent


def test_check_lists_the_reply_id():
    assert re.search(r"7F1 +XCP", fanecu("check", "--xcp").stdout)
    assert "XCP" not in fanecu("check").stdout


@pytest.mark.parametrize("setting, message", [
    ("xcp.reply_id=7F0", "two uses for the ID 7F0; move one with --set xcp.request_id=ID"),
    ("xcp.request_id=6E0", "two uses for the ID 6E0"),
    ("xcp.reply_id=7E8", "two uses for the ID 7E8"),
    ("xcp.reply_id=20000000", "up to 1FFFFFFF"),
])
def test_a_bad_id_is_refused(setting, message):
    assert message in fanecu("run", "-", "--xcp", "--set", setting, status=2).stderr


def test_an_id_that_the_car_uses_is_refused_unless_it_is_named_for_xcp(tmp_path):
    dbc = tmp_path / "car.dbc"
    dbc.write_text(fanecu("show", "fanecu.dbc").stdout + "\nBO_ 2032 Doors: 8 Body\n")
    fanecu("run", "-", "--dbc", dbc)
    assert "Doors has ID 7F0" in fanecu("run", "-", "--dbc", dbc, "--xcp", status=2).stderr
    dbc.write_text(dbc.read_text().replace("Doors", "XCP_Master"))
    fanecu("run", "-", "--dbc", dbc, "--xcp")
