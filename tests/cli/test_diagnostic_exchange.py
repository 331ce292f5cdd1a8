"""Diagnostics through replay, against Wireshark's dissectors and the tables in the docs."""
import re
import subprocess

from diagnostics import HASTY, SENSOR_OPEN, VIN, documented, documented_pids
from harness import fanecu

NODE = ("--profile", "gm-3relay", "--set", f"vin={VIN}", *HASTY)


def frames_of(request):
    """One frame, functional for OBD-II, and a flow control in case the reply is long."""
    data = bytes.fromhex(request)
    single = (bytes([len(data)]) + data).ljust(8, b"\0").hex()
    return [f"{'7DF' if data[0] < 0x10 else '7E0'}#{single}", "7E0#3000000000000000"]


def log_of(requests):
    """Sets P0118 on a moving car, then asks."""
    frames = ["6E0#0578", "6E2#0370", "6E8#07D0", SENSOR_OPEN]
    frames += [frame for request in requests for frame in frames_of(request)]
    return "".join(f"(0.0) can0 {frame}\n" for frame in frames)


def replies_to(requests):
    replies = []
    for line in fanecu("replay", "-", "--out", "-", "--stamps", "absolute", *NODE,
                       input=log_of(requests)).stdout.split():
        data = bytes.fromhex(line.partition("7E8#")[2])
        if data and data[0] >> 4 == 2:
            replies[-1][1] += data[1:]
        elif data:
            header = 1 + (data[0] >> 4)
            replies.append([int.from_bytes(data[:header], "big") & 0xFFF, data[header:]])
    return [data[:length] for length, data in replies]


def test_of_all_65536_dids_exactly_the_documented_ones_answer_at_their_size():
    replies = replies_to(f"22{did:04X}" for did in range(0x10000))
    found = {reply[1:3].hex().upper(): len(reply) - 3 for reply in replies if reply[0] == 0x62}
    assert len(replies) == 0x10000
    assert found == {did: int(size) for did, _, size, _ in documented("Data identifiers")}


def test_of_all_pids_exactly_the_documented_ones_answer():
    for mode, frame in ((1, ""), (2, "00"), (9, "")):
        replies = replies_to(f"{mode:02X}{pid:02X}{frame}" for pid in range(256))
        assert {reply[1] for reply in replies} == documented_pids(mode)


def test_of_all_services_exactly_the_documented_ones_exist():
    obd = replies_to(f"{mode:02X}{rest}" for mode in range(16) for rest in ("", "0000"))
    assert {f"{reply[0] - 0x40:02X}" for reply in obd} == {row[0] for row in documented("Modes")}
    uds = replies_to(f"{service:02X}" for service in range(16, 256))
    assert ([f"{reply[1]:02X}" for reply in uds if reply[2] != 0x11]
            == [row[1][:2] for row in documented("Services") if row[0]])


def test_the_documented_codes_are_the_supported_ones():
    [reply] = replies_to(["190A"])
    assert ([reply[at:at + 3].hex(" ").upper() for at in range(3, len(reply), 4)]
            == [row[1] for row in documented("Codes")])


def dissect(tmp_path, requests, protocol):
    """Wireshark's reading of a recording, which must hold nothing malformed."""
    recording, log = tmp_path / "all.log", tmp_path / "diagnostics.log"
    fanecu("run", "-", "--record", recording, *NODE, input=log_of(requests))
    log.write_text("".join(re.findall(r".* 7[DE][F08]#.*\n", recording.read_text())))
    text = subprocess.run(["tshark", "-r", log, "-V", "-d", "can.subdissector,iso15765",
                           "-d", f"iso15765.subdissector,{protocol}"],
                          capture_output=True, text=True, check=True, timeout=120).stdout
    assert "Malformed" not in text and "Expert Info (Error" not in text
    return text


def test_tshark_dissects_the_uds_exchange(tmp_path):
    requests = ["1003", "3E00", "22F190", "22F186", "190108", "190208", "190A", "1904011800FF",
                "1906011800FF", "2F02000302", "2F020000", "14FFFFFF", "190B", "1101"]
    text = dissect(tmp_path, requests, "uds")
    assert text.count("\nUnified Diagnostic Services") == 2 * len(requests)
    assert VIN in text or VIN.encode().hex() in text  # by the version of Wireshark


def test_tshark_dissects_the_obd_exchange(tmp_path):
    text = dissect(tmp_path, ["0100", "0101", "0105", "010C", "010D", "011C", "011F", "01050C0D",
                              "020200", "03", "07", "0A", "0900", "0902", "0904", "090A", "04"],
                   "obd-ii")
    for reading in ("temperature: -40", "RPM: 2000", "Speed: 88", VIN):
        assert reading in text
