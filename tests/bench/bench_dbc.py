"""DBC load time against file size, and against canmatrix"""
import sys

from harness import FANECU
from measure import Figure, cost_of, least_cpu_s

MESSAGES = 1600
SIGNALS = 8
LOAD_WITH_CANMATRIX = "import sys, canmatrix.formats; canmatrix.formats.loadp_flat(sys.argv[1])"


def write_dbc(path, message_count):
    """As Vector's editor orders it: the messages, then all that refers back to them."""
    messages, comments, attributes, tables = ['VERSION ""\n\nBU_: Ecm\n'], [], [], []
    for index in range(message_count):
        number = 0x80000000 + index * 7919 % 0x1000000
        messages.append(f"BO_ {number} Message{index}: 8 Ecm")
        attributes.append(f'BA_ "GenMsgCycleTime" BO_ {number} 100;')
        for byte in range(SIGNALS):
            name = f"Signal{index}_{byte}"
            messages.append(f' SG_ {name} : {byte * 8}|8@1+ (0.75,-48) [-48|143] "degC" Ecm')
            comments.append(f'CM_ SG_ {number} {name} "What this signal is for.";')
            tables.append(f'VAL_ {number} {name} 254 "Error" 255 "Not available" ;')
    definitions = ['BA_DEF_ BO_ "GenMsgCycleTime" INT 0 65535;']
    path.write_text("\n".join(messages + comments + definitions + attributes + tables) + "\n")
    return path


def run(scratch):
    small = write_dbc(scratch / "small.dbc", MESSAGES)
    large = write_dbc(scratch / "large.dbc", 10 * MESSAGES)

    def load(path):
        return lambda: cost_of([FANECU, "check", "--dbc", path,
                                "--input", "CoolantTemp=Message0.Signal0_0"])

    small_s, large_s = least_cpu_s(load(small), load(large))
    canmatrix_s = cost_of([sys.executable, "-c", LOAD_WITH_CANMATRIX, small]).cpu_s
    small_mb, large_mb = (path.stat().st_size / 1e6 for path in (small, large))

    yield Figure(f"CPU time per byte, {large_mb:.0f} MB against {small_mb:.1f} MB",
                 (large_s / large_mb) / (small_s / small_mb), at_most=1.25)
    yield Figure(f"canmatrix's CPU time against ours, {small_mb:.1f} MB", canmatrix_s / small_s)
    yield Figure("load rate", large_mb / large_s, "MB/s")
