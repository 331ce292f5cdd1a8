"""Makes logs in the frames of fanecu.dbc, and replays them."""
import json

from harness import ROOT, fanecu

SAMPLES = ROOT / "tests" / "fuzz" / "seeds" / "logs"


def heading_of(sample):
    return (SAMPLES / sample).read_text().splitlines(keepends=True)[0]


def coolant(degc):
    return f"6E0#{round((degc + 50) * 10):04X}"


def line(seconds, frame, iface="can0"):
    return f"({seconds:017.6f}) {iface} {frame}\n"


def healthy(start_s, end_s, degc=90, without=""):
    """Coolant, A/C request and speed every 100 ms, from the start to the end, both included."""
    frames = [frame for frame in (coolant(degc), "6E1#00", "6E2#0000") if frame[:3] != without]
    tenths = range(round(start_s * 10), round(end_s * 10) + 1)
    return "".join(line(tenth / 10, frame) for tenth in tenths for frame in frames)


def decode_raw(data, *options, status=0, **more):
    """The exit status, lines and messages of decode --raw, with those bytes as its input."""
    result = fanecu("decode", "-", "--raw", *options, input=data, text=False, status=status, **more)
    return result.returncode, result.stdout.decode().splitlines(), result.stderr.decode()


class Replay:
    def __init__(self, log, *options):
        result = fanecu("replay", "-", "--json", *options, input=log)
        *self.timeline, last = map(json.loads, result.stdout.splitlines())
        self.summary = last["summary"]
        self.warnings = result.stderr
        self.hints = " ".join(self.summary["hints"])

    def set_at(self, code):
        return self.summary["dtcs"][code]["first_s"]


def sent_lines(log, *options):
    return fanecu("replay", "-", "--out", "-", *options, input=log).stdout.splitlines()


def time_of(text):
    return float(text[1:text.index(")")])
