"""Scenarios that pass in virtual time pass on the kernel's CAN too. Each has a vcan of its own, and
all play at once."""
import contextlib

from example_firmware import box_options, build_examples, fan_options
from harness import FANECU, ROOT
from kernel_can import ip
from running import Process, Running

L29 = ROOT / "tests" / "scenarios" / "l29"

# An emulated processor is slow, and all of these share one.
TOLERANCE = "400 ms"


def test_the_example_programs_and_our_own_node_pass_on_vcan(tmp_path):
    firmware = build_examples(tmp_path)
    pause = tmp_path / "monitors-pause.scenario"
    pause.write_text((L29 / pause.name).read_text().replace("for 1 min", "for 10 s"))
    players = []

    with contextlib.ExitStack() as stack:
        def new_bus():
            bus = f"parts{len(players)}"
            ip(f"link add {bus} type vcan", f"link set {bus} up")
            stack.callback(ip, f"link del {bus}")
            return bus

        def play(path, bus, *options):
            players.append(stack.enter_context(Process(
                FANECU, "test", path, "--on", bus, "--tolerance", TOLERANCE, *options)))
            players[-1].err.wait_for("playing on")

        # The fan ECU cannot be reset, so each scenario gets one that has just started.
        for path in sorted(firmware.glob("fan/*.scenario"), key=lambda p: p.stem != "coolant"):
            play(path, bus := new_bus(), *fan_options(firmware))
            stack.enter_context(Process(firmware / "fan_ecu", bus))
        for path in firmware.glob("box/*.scenario"):
            stack.enter_context(Process(firmware / "relay_box", bus := new_bus()))
            play(path, bus, "--with-ecu", *box_options(firmware))
        for path in (pause, L29 / "dtc-coolant-invalid.scenario"):
            stack.enter_context(Running("run", bus := new_bus()))
            play(path, bus)
        for player in players:
            player.wait(status=None)
    assert len(players) == 8
    for player in players:
        assert player.process.returncode == 0, player.out.text + player.err.text
