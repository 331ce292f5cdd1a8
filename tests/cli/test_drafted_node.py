"""check --node and --without: a map that sends a node's messages as a log of the car has them."""
import random

import pytest

from harness import fanecu
from whole_node import CAR, by_id, e2e_crc, gaps

UNNAMED = "\n".join(line.replace("Ecm", "Vector__XXX") for line in CAR.splitlines()
                    if "BO_TX" not in line) + "\n"


def cyclic(number, cycle_s, payload, seconds=10, dropped=0.0):
    generator = random.Random(number)
    return [(i * cycle_s * 1.002 + generator.uniform(0, 0.002), f"{number}#{payload(i)}")
            for i in range(round(seconds / cycle_s)) if generator.random() >= dropped]


ENGINE = cyclic("100", 0.02, lambda i: f"{120 + i // 100:02X}E02E{0xA0 + i % 16:02X}", dropped=0.2)
LAMPS = cyclic("101", 0.25, lambda i: "FF0001" if i < 5 else "110001")
BODY = cyclic("200", 0.1, lambda i: "0200")


def save(path, *messages):
    path.write_text("".join(f"({time:.6f}) can0 {frame}\n"
                            for time, frame in sorted(sum(messages, []))))
    return path


def draft(folder, dbc, *options, status=0):
    (folder / "car.dbc").write_text(dbc)
    result = fanecu("check", "--dbc", folder / "car.dbc", "--input", "CoolantTemp=90", *options,
                    status=status)
    (folder / "car.ini").write_text(result.stdout)
    return result


def sent_by_draft(folder):
    return by_id(fanecu("replay", "-", "--map", folder / "car.ini", "--out", "-",
                        input="(0.0) can0 200#0200\n(2.0) can0 200#0200\n").stdout)


def test_each_message_gets_the_logs_cycle_length_payload_and_counter(tmp_path):
    log = save(tmp_path / "car.log", ENGINE, LAMPS, BODY, [(3, "103#01")])
    text = draft(tmp_path, CAR, "--node", "Ecm", log).stdout
    sent = sent_by_draft(tmp_path)
    assert {number: gaps(frames) for number, frames in sent.items()} == {
        0x100: {20_000}, 0x101: {250_000}}
    assert {payload for _, payload in sent[0x101]} == {"110001"}
    assert [payload[2:] for _, payload in sent[0x100][:17]] == [
        f"E02EA{count % 16:X}" for count in range(17)]
    assert "[Shared]\nsend = no    ; it is not in the log" in text
    assert "[Event]\nsend = no    ; too few frames" in text


@pytest.mark.parametrize("node", [[], ["--node", "Ecm"]])
def test_a_log_with_the_ecm_unplugged_tells_which_messages_are_its(tmp_path, node):
    log = save(tmp_path / "car.log", ENGINE, LAMPS, BODY, cyclic("555", 0.1, lambda i: "0000"),
               cyclic("300", 3, lambda i: "000000"), cyclic("7E8", 0.1, lambda i: "03410582"),
               cyclic("102", 0.01, lambda i: "00", seconds=0.2))
    without = save(tmp_path / "unplugged.log", BODY[:40])
    text = draft(tmp_path, UNNAMED, *node, log, "--without", without).stdout
    assert sent_by_draft(tmp_path).keys() == {0x100, 0x101}
    assert "; BO_ 1365 Unknown_555: 2 Vector__XXX" in text and "7E8" not in text
    assert "too short to tell whose it is" in text and "one short burst" in text


def test_logs_that_show_nothing_of_the_node_are_refused(tmp_path):
    whole, without = save(tmp_path / "a.log", ENGINE, BODY), save(tmp_path / "b.log", BODY)
    for options, message in [([without, "--without", whole], "the right way round"),
                             ([without, "--node", "Ecm"], "no message of Ecm has a cycle in it"),
                             (["--without", without], "needs a log of the whole car")]:
        assert message in draft(tmp_path, CAR, *options, status=2).stderr


def test_stamps_in_batches_still_give_the_mean_cycle(tmp_path):
    log = save(tmp_path / "car.log", [(i // 20 * 0.2, "101#0000") for i in range(2000)])
    assert "cycle = 10 ms    ; uneven" in draft(tmp_path, CAR, "--node", "Ecm", log).stdout


def test_can_fd_and_a_j1939_source_come_from_the_log(tmp_path):
    dbc = CAR + "BO_ 2566844158 ET1: 8 Ecm\n"
    log = save(tmp_path / "car.log", cyclic("101", 0.1, lambda i: "#1AABB"),
               cyclic("18FEEE03", 1, lambda i: "82" + "FF" * 7))
    draft(tmp_path, dbc, "--node", "Ecm", log)
    sent = sent_by_draft(tmp_path)
    assert (sent[0x101][0][1], sent[0x18FEEE03][0][1]) == ("#1AABB", "82" + "FF" * 7)


E2E = """BO_ 256 Safe: 4 Ecm
 SG_ Crc : 0|8@1+ (1,0) [0|0] "" X
 SG_ Counter : 8|4@1+ (1,0) [0|0] "" X
 SG_ Data : 16|16@1+ (1,0) [0|0] "" X
"""


@pytest.mark.parametrize("mode, line", [("alt", "data_id = 0x123\ndata_id_mode = alt"),
                                        ("nibble", "data_id = 0x123\ndata_id_mode = nibble"),
                                        ("low", "scheme = e2e-1"), ("both", "scheme = e2e-1")])
def test_the_data_id_mode_is_learnt(tmp_path, mode, line):
    def payload(count, data):
        rest = bytes([count % 15 + (0x10 if mode == "nibble" else 0)]) + data
        return f"{e2e_crc(mode, 0x123, rest):02X}{rest.hex().upper()}"

    log = save(tmp_path / "car.log", cyclic("100", 0.1, lambda i: payload(i, bytes([i, 7]))))
    assert line in draft(tmp_path, E2E, "--node", "Ecm", log).stdout
    sent = [text for _, text in sent_by_draft(tmp_path)[0x100]]
    assert sent == [payload(count, bytes.fromhex(sent[0][4:])) for count in range(21)]
