"""Real cars' frames under their makers' rules, from a map down to the bits."""
import re

import pytest

from corpus import CORPUS, needs_corpus
from logs import Replay, line, sent_lines

pytestmark = needs_corpus

OPENDBC = CORPUS / "dbc/opendbc"

# The log, the ID, the scheme and the checksum's lowest bit.
MESSAGES = [
    ("toyota", "1C4", "toyota", 56), ("toyota", "260", "toyota", 56),
    ("honda", "158", "honda", 56), ("honda", "324", "honda", 56),
    ("chrysler", "108", "chrysler", 56), ("chrysler", "11C", "chrysler", 56),
    ("vw-pq", "050", "vw-pq", 24), ("vw-pq", "4A8", "vw-pq", 56),
    ("hyundai", "260", "hyundai", 56), ("hyundai", "130", "j1850", 56),
    ("hyundai", "140", "j1850", 56),
]


def payloads_in(log, identifier):
    text = (CORPUS / "checksums" / f"{log}.log").read_text()
    return [bytes.fromhex(data) for data in re.findall(rf" {identifier}#(\w+)", text)]


def test_the_list_has_every_message_of_the_corpus():
    assert {row[:2] for row in MESSAGES} == {
        (path.stem, identifier) for path in (CORPUS / "checksums").glob("*.log")
        for identifier in re.findall(r"(\w+)#", path.read_text())}


class Bench:
    """The maker's message as a checksum, and a signal for each other nibble."""

    def __init__(self, folder, identifier, scheme, start_bit, length):
        width = 4 if scheme in ("honda", "hyundai") else 8
        self.dbc, self.map = folder / "car.dbc", folder / "car.ini"
        self.section = f"[Real]\nchecksum = Sum\nscheme = {scheme}\n"
        self.nibbles = [bit for bit in range(0, 8 * length, 4)
                        if not start_bit <= bit < start_bit + width]
        self.dbc.write_text(
            f"BO_ {int(identifier, 16)} Real: {length} X\n"
            f' SG_ Sum : {start_bit}|{width}@1+ (1,0) [0|0] "" X\n'
            + "".join(f' SG_ N{bit} : {bit}|4@1+ (1,0) [0|0] "degC" X\n' for bit in self.nibbles))

    def options(self, map_text):
        self.map.write_text(self.section + map_text)
        return "--dbc", self.dbc, "--map", self.map


@pytest.mark.parametrize("log, identifier, scheme, start_bit", MESSAGES)
def test_every_frame_verifies_and_fails_with_any_bit_flipped(tmp_path, log, identifier, scheme,
                                                             start_bit):
    payloads = payloads_in(log, identifier)
    length = len(payloads[0])
    bench = Bench(tmp_path, identifier, scheme, start_bit, length)
    options = bench.options("[CoolantTemp]\nfrom = Real.N0\n")
    flipped = [(int.from_bytes(data, "little") ^ 1 << bit).to_bytes(length, "little")
               for data in payloads for bit in range(8 * length)]

    for frames, invalid in ((payloads, 0), (flipped, len(flipped))):
        text = "".join(line(i / 100, f"{identifier}#{data.hex()}") for i, data in enumerate(frames))
        seen = Replay(text, *options).summary["inputs"]["CoolantTemp"]
        assert (seen["frames"], seen["invalid_frames"]) == (len(frames), invalid)


@pytest.mark.heavy
@pytest.mark.parametrize("log, identifier, scheme, start_bit", MESSAGES)
def test_every_frame_is_rebuilt_from_its_other_bits(tmp_path, log, identifier, scheme, start_bit):
    payloads = sorted(set(payloads_in(log, identifier)))
    bench = Bench(tmp_path, identifier, scheme, start_bit, len(payloads[0]))

    for data in payloads:
        number = int.from_bytes(data, "little")
        options = bench.options("[CoolantTemp]\nfrom = 90\n" + "".join(
            f"[Real.N{bit}]\nfrom = {number >> bit & 15}\n" for bit in bench.nibbles))
        assert sent_lines(line(0, "001#"), *options)[0].endswith(f"#{data.hex().upper()}")


def ford(message, stem, speed, step):
    return (f"[{message}]\ncounter = {stem}_No_Cnt\ncounter_step = {step}\nscheme = ford\n"
            f"checksum = {stem}_No_Cs\ncovers = {speed}, {stem}_No_Cnt, {stem}_D_Qf\n"
            f"[VehicleSpeed]\nfrom = {message}.{speed}\ntimeout = 5 s\n"
            "[CoolantTemp]\nfrom = EngineData_6.EngClnt_Te_Actl\ntimeout = 5 s\n")


# The Genesis protects no message that has one of our inputs, so a flag of TCS1 stands for one.
GENESIS = ("[TCS1]\ncounter = AliveCounter_TCS1\ncounter_last = 14\nchecksum = CheckSum_TCS1\n"
           "scheme = sum\n[AcRequest]\nfrom = TCS1.TCS_REQ\n"
           "[CoolantTemp]\nfrom = EMS2.TEMP_ENG\nunit = degC\n")


@pytest.mark.parametrize("car, dbc, map_text, identifier, code", [
    ("mustang", "ford_lincoln_base_pt",
     ford("EngVehicleSpThrottle2", "VehVActlEng", "Veh_V_ActlEng", 2), "202", "P0500"),
    ("mustang", "ford_lincoln_base_pt",
     ford("BrakeSysFeatures", "VehVActlBrk", "Veh_V_ActlBrk", 1), "415", "P0500"),
    ("genesis", "hyundai_i30_2014", GENESIS, "153", "U0424"),
], ids=["202", "415", "153"])
def test_a_drive_sets_no_code_until_its_counter_freezes(tmp_path, car, dbc, map_text, identifier,
                                                        code):
    (tmp_path / "car.ini").write_text(map_text)
    options = "--dbc", OPENDBC / f"{dbc}.dbc", "--map", tmp_path / "car.ini"
    log = (CORPUS / "vehicles" / car / "drive.log").read_text()
    half = log.index("\n", len(log) // 2)
    frozen = re.search(rf" {identifier}#\w+", log[half:])[0]

    assert Replay(log, *options).summary["dtcs"] == {}
    spoilt = log[:half] + re.sub(rf" {identifier}#\w+", frozen, log[half:])
    assert Replay(spoilt, *options).summary["dtcs"].keys() == {code}


def test_gms_low_speed_file_reads_a_frame_from_any_source():
    replay = Replay(line(0, "102E0040#0000000000000096"),
                    "--dbc", OPENDBC / "gm_global_a_lowspeed_1818125.dbc",
                    "--input", "CoolantTemp=Analog_Values_Slow_LS.EngCltTmp")

    assert replay.summary["inputs"]["CoolantTemp"]["max"] == 110
