"""The node against the kernel's own J1939 stack, through can-utils."""
import re

from harness import ROOT, fanecu
from j1939_frames import HASTY_FAN, SENSOR_OPEN, SPEED_ERROR
from kernel_can import CanClient
from running import Feeder, Process, Running, wait_until

OUR_CLAIM = "18EEFF4E#01000000003A0000"
VIN = "1GNDU06D0MT100001"


def rival(name):
    """It wants 4E, and may take 90 instead. It first asks who is there, and passes over an address
    that a lower NAME holds."""
    return Process("j1939acd", "-r", "78,144", "-a", "78", name, "vcan0")


def test_a_lower_name_takes_our_address_and_we_fall_silent():
    with CanClient() as bus, Running("run", "vcan0", *HASTY_FAN):
        bus.wait_for("18FEBD4E#")
        with rival("0000000000000002"):
            bus.wait_for("18EEFF4E#0200000000000000")
            lost = bus.lines.index(bus.wait_for("18EEFFFE#01000000003A0000").string)
            bus.send("18EAFFF9#BDFE00", "18EAFFF9#00EE00")
            bus.wait_for("18EEFFFE#01000000003A0000", lost + 1)
        assert not [frame for frame in bus.lines[lost:] if frame.startswith("18FE")]


def test_a_name_that_may_move_goes_on_from_80():
    with CanClient() as bus, Running("run", "vcan0", *HASTY_FAN,
                                     "--set", "j1939.name=80003A0000000001"):
        with rival("0000000000000002"):
            bus.wait_for("18EEFF80#01000000003A0080")
            bus.wait_for("18FEBD80#")


def test_we_take_the_address_from_a_higher_name_and_defend_it():
    with CanClient() as bus, rival("8000FF0000000002"):
        bus.wait_for("18EEFF4E#0200000000FF0080")
        with Running("run", "vcan0", *HASTY_FAN):
            bus.wait_for("18EEFF90#0200000000FF0080")
            start = len(bus.lines)
            bus.send("18EEFF4E#0300000000FF0080")
            bus.wait_for(OUR_CLAIM, start)
            bus.wait_for("18FEBD4E#", start)


def test_the_kernel_reads_a_dm1_of_three_codes_by_bam(tmp_path):
    profile = tmp_path / "own.ini"
    profile.write_text((ROOT / "ecu/profiles/l29.ini").read_text()
                       + "[codes]\nP0526 = key_on for 0.1 s\n[j1939]\nP0526 = 1639/2\n")
    with CanClient() as bus, Running("run", "vcan0", *HASTY_FAN, "--profile", profile) as node:
        bus.send(SENSOR_OPEN, SPEED_ERROR)
        for code in ("P0118", "P0500", "P0526"):
            node.out.wait_for(f"{code} set")
        with Process("stdbuf", "-oL", "testj1939", "-B", "-r", "vcan0:0xF9,0xFECA") as tool:
            tool.out.wait_for(r"^0+8 .* 06 02 01")
            assert re.search(r"4e 0feca: 44 ff 6e 00 03 01 54 00\n0+8 +02 01 67 06 02 01",
                             tool.out.text)


def test_the_kernel_reads_the_vin_by_rts_and_cts(tmp_path):
    received = tmp_path / "received"
    with CanClient() as bus, Running("run", "vcan0", *HASTY_FAN, "--set", f"vin={VIN}"):
        with open(received, "wb") as out, Feeder(bus.send, "18EA4EF9#ECFE00"):
            with Process("j1939cat", "-r", "vcan0:0xF9,0xFEEC", stdout=out):
                wait_until(lambda: received.read_text().startswith(f"{VIN}*"), "the VIN")
                bus.wait_for("..EC4EF9#13120003FFECFE00")


def test_we_take_a_long_group_that_the_kernel_sends_by_rts():
    with CanClient() as bus, Running("run", "vcan0", *HASTY_FAN):
        with Process("testj1939", "-s100", "-r", "vcan0:0x21", ":0x4E,0xEF00"):
            bus.wait_for("1CEC214E#1364000FFF00EF00")


def test_our_scan_tool_lists_the_node_s_faults():
    with CanClient() as bus, Running("run", "vcan0", *HASTY_FAN) as node:
        bus.send(SENSOR_OPEN, SPEED_ERROR)
        node.out.wait_for("P0500 set")
        text = fanecu("codes", "vcan0", "--j1939").stdout
    assert "SPN 110 FMI 3" in text and "SPN 84 FMI 2" in text
