"""A small car whose DBC names its senders, for the tests of standing in for a whole node."""
from collections import defaultdict

CAR = """BU_: Ecm Bcm Cluster
BO_ 256 Engine: 4 Ecm
 SG_ Ect : 0|8@1+ (1,-40) [-40|215] "degC" Cluster
 SG_ Tach : 8|16@1+ (0.25,0) [0|16383] "rpm" Cluster
 SG_ Alive : 24|4@1+ (1,0) [0|15] "" Cluster
BO_ 257 Lamps: 2 Ecm
 SG_ Oil : 0|8@1+ (1,0) [0|0] "" Cluster
 SG_ Fan : 8|8@1+ (1,0) [0|100] "%" Cluster
BO_ 258 Shared: 1 Bcm
 SG_ Gear : 0|8@1+ (1,0) [0|0] "" Cluster
BO_ 259 Event: 1 Ecm
BO_ 512 Body: 2 Bcm
 SG_ Key : 0|8@1+ (1,0) [0|3] "" Ecm
 SG_ Doors : 8|8@1+ (1,0) [0|0] "" Ecm
BO_ 768 Nobody: 3 Vector__XXX
BO_TX_BU_ 258 : Bcm,Ecm;
BO_TX_BU_ 999 : Ecm;
BA_DEF_ BO_ "GenMsgCycleTime" INT 0 65535;
BA_ "GenMsgCycleTime" BO_ 256 100;
BA_ "GenMsgCycleTime" BO_ 257 500;
BA_ "GenMsgCycleTime" BO_ 258 250;
BA_ "GenMsgCycleTime" BO_ 512 200;
BA_ "GenSigStartValue" SG_ 257 Oil 7;
"""


def car_options(folder, map_text, dbc=CAR):
    (folder / "car.dbc").write_text(dbc)
    (folder / "car.ini").write_text("[map]\ndbc = car.dbc\n" + map_text)
    return ["--map", folder / "car.ini"]


def frames_in(text):
    """Of a candump log: the microseconds since its first line, the ID and the payload."""
    words = [line.split() for line in text.splitlines() if line.startswith("(")]
    times = [int(stamp.strip("()").replace(".", "")) for stamp, *_ in words]
    return [(time - times[0], int(frame.split("#")[0], 16), frame.partition("#")[2])
            for time, (_, _, frame, *_) in zip(times, words)]


def by_id(text):
    """The times and payloads of each ID."""
    sent = defaultdict(list)
    for time, number, payload in frames_in(text):
        sent[number].append((time, payload))
    return sent


def gaps(frames):
    return {after[0] - before[0] for before, after in zip(frames, frames[1:])}


def e2e_crc(mode, data_id, rest):
    """E2E profile 1, over the bytes after the CRC's own, of which the first has the counter."""
    low, high = data_id & 0xFF, data_id >> 8
    prefix = {"both": [low, high], "alt": [high if rest[0] % 2 else low], "low": [low],
              "nibble": [low, 0]}[mode]
    crc = 0
    for byte in [*prefix, *rest]:
        crc ^= byte
        for _ in range(8):
            crc = (crc << 1 ^ (0x1D if crc & 0x80 else 0)) & 0xFF
    return crc
