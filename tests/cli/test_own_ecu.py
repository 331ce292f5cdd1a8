"""One scenario on a user's own ECU, with its own DBC: it passes, and each planted bug fails it."""
import contextlib
import json
import threading
from pathlib import Path

import pytest

from harness import FANECU, fanecu
from running import Process, SlcanClient

FILES = Path(__file__).parent / "own_ecu"


class FanEcu:
    """A PWM fan controller as own_ecu/fan.dbc describes it, written with no code of ours."""

    def __init__(self, bug):
        self.bug = bug
        self.coolant, self.mode, self.last_alive = 0, 0, None
        self.bad_frames = self.sent = 0

    def receive(self, frame):
        identifier, data = frame[:3], bytes.fromhex(frame[4:])
        if identifier == "120":
            self.mode = data[0] & 3
        elif identifier == "100":
            sound = sum(data[:3]) % 256 == data[3] or self.bug == "trusts any checksum"
            alive = data[2] != self.last_alive or self.bug == "trusts any counter"
            self.last_alive = data[2]
            self.bad_frames = 0 if sound and alive else self.bad_frames + 1
            if self.bad_frames == 0:
                self.coolant = data[0] - 40

    def frames(self):
        limps = self.bad_frames >= 3
        duty = max(0, min(100, (self.coolant - 90) * (3 if self.bug == "steep curve" else 2.5)))
        duty = 100 if limps else max(duty, 80 if self.mode == 2 else 0)
        self.sent += self.bug != "stuck counter"
        data = [int(duty * 2), 2 if limps else int(duty > 0), self.sent % 16]
        data.append(data[0] ^ data[1] ^ data[2] ^ (self.bug == "wrong checksum"))
        alarm = ["201#01"] if limps or self.bug == "false alarm" else []
        return [f"200#{bytes(data).hex()}", *alarm]

    def run(self, client, done):
        seen = 0
        while not done.wait(0.2 if self.bug == "slow cycle" else 0.05):
            for frame in client.lines[seen:]:
                self.receive(frame)
                seen += 1
            with contextlib.suppress(ConnectionError):  # the scenario has ended
                client.send(*self.frames())


def failure_with(bug):
    done = threading.Event()
    with Process(FANECU, "test", FILES / "fan.scenario", "--map", FILES / "fan.ini", "--json",
                 "--on", "tcp:0") as player:
        with SlcanClient(int(player.err.wait_for(r"playing on tcp:(\d+)")[1])) as client:
            ecu = threading.Thread(target=FanEcu(bug).run, args=(client, done))
            ecu.start()
            try:
                player.wait(status=0 if bug is None else 1)
            finally:
                done.set()
                ecu.join()
    return json.loads(player.out.lines[0])["failure"]


def test_the_sound_ecu_passes():
    assert failure_with(None) is None


@pytest.mark.parametrize("bug, line, actual", [
    ("wrong checksum", 4, "FanDrive has a wrong checksum"),
    ("stuck counter", 4, "FanDrive repeats its counter"),
    ("false alarm", 4, "FanAlarm last came at"),
    ("slow cycle", 5, "FanDrive came after"),
    ("steep curve", 8, "FanDrive.Duty = 45 %"),
    ("trusts any checksum", 13, "FanDrive.State = 1 (Running)"),
    ("trusts any counter", 17, "FanDrive.Duty = 80 %"),
])
def test_a_planted_bug_fails_at_the_line_that_looks_for_it(bug, line, actual):
    failure = failure_with(bug)
    assert failure["line"] == line and failure["actual"].startswith(actual)


def test_the_demos_car_sends_frames_that_the_ecu_accepts(tmp_path):
    log = tmp_path / "drive.log"
    fanecu("demo", "--speed", "1000000", "--map", FILES / "fan.ini", "--record", log)
    ecu, coolants = FanEcu(None), set()
    for line in log.read_text().splitlines():
        ecu.receive(line.split()[-1])
        coolants.add(ecu.coolant)
        assert ecu.bad_frames == 0, line
    assert coolants >= set(range(30, 108))
