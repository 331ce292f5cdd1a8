"""replay --on, as candump sees it on the kernel's CAN."""
import subprocess

from harness import fanecu
from running import AC_OFF, COOL, HOT, STANDING, Process, wait_until

OTHER = "18FEF100#0102030405060708"
PROBE, LAST = "001#01", "001#02"


def test_candump_sees_the_logs_frames_and_the_nodes_and_the_timeline_is_the_offline_one(tmp_path):
    rounds = [[COOL if tenth < 10 else HOT, AC_OFF, STANDING, OTHER] for tenth in range(31)]
    log = tmp_path / "car.log"
    log.write_text("".join(f"({500 + tenth / 10:.6f}) can3 {frame}\n"
                           for tenth, frames in enumerate(rounds) for frame in ["6C0#FF", *frames]))
    own = [text.split()[2] for text in fanecu("replay", log, "--out", "-").stdout.splitlines()]

    with Process("candump", "-L", "vcan0") as candump:
        wait_until(lambda: not subprocess.run(["cansend", "vcan0", PROBE]).returncode
                   and candump.out.lines, "candump")
        live = fanecu("replay", log, "--on", "vcan0", "--json")
        subprocess.run(["cansend", "vcan0", LAST], check=True)
        candump.out.wait_for(LAST)
    seen = [text.split() for text in candump.out.lines[:-1] if PROBE not in text]

    assert live.stdout == fanecu("replay", log, "--json").stdout
    assert [frame for _, _, frame in seen if frame.startswith("6C")] == own
    assert [frame for _, _, frame in seen if not frame.startswith("6C")] == sum(rounds, [])
    assert float(seen[-1][0][1:-1]) - float(seen[0][0][1:-1]) > 2.5
