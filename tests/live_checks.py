"""What must hold on every kind of bus."""
import signal
import time

from harness import fanecu
from running import AC_OFF, COOL, DIAGNOSTICS, FAN_HIGH, HOT, RELAYS, STANDING, Feeder, wait_until

OWN = (RELAYS, DIAGNOSTICS, "7E8#")


def frames_of(lines):
    """The node's own frames, from candump lines or bare ones."""
    return [frame for frame in (line.split()[-1] for line in list(lines)) if frame.startswith(OWN)]


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(item in rest for item in part)


def assert_replay_gives_the_recording(recording, *options):
    """Times, counters and CRCs included. Returns the frames."""
    sent = [line for line in recording.read_text().splitlines() if frames_of([line])]
    assert fanecu("replay", recording, "--out", "-", *options).stdout.splitlines() == sent
    return frames_of(sent)


def check_a_stall_of_5_s(node, heard, send_coolant, send_others, recording):
    """`heard` collects the bus. The node has just started, so its monitors wake in the stall."""
    with Feeder(send_coolant, COOL) as coolant, Feeder(send_others, AC_OFF, STANDING):
        wait_until(lambda: len(frames_of(heard.lines)) >= 3)
        node.process.send_signal(signal.SIGSTOP)
        time.sleep(5)
        before = len(heard.lines)
        node.process.send_signal(signal.SIGCONT)
        heard.wait_for(RELAYS, before)
        send_others("7E0#023E00")
        heard.wait_for("7E8#027E00")
        coolant.frames = [HOT]
        heard.wait_for(FAN_HIGH)
        node.stop()

    sent = assert_replay_gives_the_recording(recording)
    on_bus = frames_of(heard.lines)
    assert all(frame.startswith("6C1#0000") for frame in sent if frame.startswith(DIAGNOSTICS))
    assert "U01" not in node.out.text + node.err.text
    assert is_subsequence(on_bus, sent)
    # 50 relay frames and 5 diagnostic frames fell due, and only the newest of each went out.
    assert len(sent) - len(on_bus) >= 50
    assert node.warnings() == []
