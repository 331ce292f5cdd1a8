"""The node on a real vcan, with nothing but can-utils on the other side."""
import subprocess

from running import Process, Running


def test_hot_coolant_runs_the_fan_and_silence_gives_u0100_with_full_fan():
    with Process("candump", "-L", "vcan0") as dump, Running("run", "vcan0") as node:
        dump.out.wait_for("6C0#0000")
        subprocess.run(["cansend", "vcan0", "6E0#0640"], check=True)  # 110 degC
        # Level 2, Relay1, fan 1 at 100 %, for the coolant's sake.
        dump.out.wait_for("6C0#02016400(01|05)")
        # The failsafe bit with full fan, and the MIL with U0100 (C100).
        dump.out.wait_for("6C0#02016400..01")
        dump.out.wait_for("6C1#01..C100")
        node.out.wait_for("U0100")


def test_a_cool_engine_gets_full_fan_only_once_its_frames_stop():
    feeders = [Process("cangen", "vcan0", "-g", "100", "-I", identifier, "-L", len(data) // 2,
                       "-D", data)
               for identifier, data in (("6E0", "0578"), ("6E1", "00"), ("6E2", "0000"))]
    with feeders[0], feeders[1], feeders[2], Process("candump", "-L", "vcan0") as dump:
        dump.out.wait_for("6E0#")
        with Running("run", "vcan0"):
            dump.out.wait_for("6C1#........0000.4")  # 4 s on, past the monitors' pause
            assert "6C0#02" not in dump.out.text
            feeders[0].stop(status=None)
            dump.out.wait_for("6C0#020164000401")  # for the DTC's sake alone
            dump.out.wait_for("6C1#0101C100")


def test_the_demo_puts_a_living_car_on_the_bus():
    with Process("candump", "-L", "vcan0") as dump, Running("demo", "--on", "vcan0", "--loop"):
        dump.out.wait_for("6E0#0320")  # 30 degC, a cold start
        subprocess.run(["cansend", "vcan0", "7DF#020105"], check=True)
        dump.out.wait_for("7E8#0341054[6-9]")  # 30 to 33 degC
