"""--node, send, payload and length: which messages go out, when, and with which bytes."""
import json
from collections import Counter

import pytest

from harness import fanecu
from whole_node import CAR, by_id, car_options, frames_in, gaps

WARM = "[CoolantTemp]\nfrom = 90\n"


def replay(options, seconds=2, **more):
    log = "".join(f"({second}.0) can0 7FF#\n" for second in range(seconds + 1))
    return fanecu("replay", "-", "--out", "-", *options, input=log, **more)


def rows(result, kind):
    return [row for row in map(json.loads, result.stdout.splitlines()) if row["type"] == kind]


@pytest.mark.parametrize("in_map, option", [("node = Ecm\n", []), ("", ["--node", "ecm"]),
                                            ("node = Bcm\n", ["--node", "Ecm"])])
def test_a_node_sends_each_of_its_messages_that_has_a_cycle(tmp_path, in_map, option):
    sent = by_id(replay(car_options(tmp_path, in_map + WARM) + option).stdout)
    assert {number: gaps(frames) for number, frames in sent.items()} == {
        0x100: {100_000}, 0x101: {500_000}, 0x102: {250_000}}
    assert sent[0x101][0] == (0, "0700")


def test_check_lists_them_and_those_that_lack_a_cycle(tmp_path):
    result = fanecu("check", "--json", "--no-diag", *car_options(tmp_path, "node = Ecm\n" + WARM))
    assert [row["name"] for row in rows(result, "sent")] == ["Engine", "Lamps", "Shared"]
    assert rows(result, "left_out") == [
        {"type": "left_out", "name": "Event", "id": 259, "extended": False}]
    assert result.stderr == ""


def test_a_section_overrules_the_dbc_and_gives_the_bytes_that_unbound_signals_keep(tmp_path):
    sent = by_id(replay(car_options(tmp_path, "node = Ecm\n" + WARM + """
        [Shared]
        send = no
        [Event]
        cycle = 1 s
        length = 3
        payload = 0x01, 0x02, 0x03
        [Nobody]
        send = yes
        payload = AA bb.CC
        [Engine]
        payload = 112233F4
        counter = Alive
        [Lamps]
        payload = 5566
        [Lamps.Fan]
        from = 40
        """)).stdout)
    assert {number: frames[1] for number, frames in sent.items()} == {
        0x100: (100_000, "112233F1"), 0x101: (500_000, "5528"), 0x103: (1_000_000, "010203"),
        0x300: (100_000, "AABBCC")}


@pytest.mark.parametrize("text, message", [
    ("[Nobody]\ncycle = 50 ms\n", "car.ini:4: Nobody has a cycle, but nothing sends it; "
                                  "add send = yes"),
    ("[Nobody]\npayload = 010203\n", "car.ini:4: Nobody has a payload, but nothing sends it"),
    ("node = Ecn\n", 'car.ini:3: the DBC gives no message to a node "Ecn"; did you mean Ecm?'),
    ("node = Cluster\n", "choose from Ecm, Bcm"),
    ("node = Ecm\n[Lamps]\npayload = 01\n", "car.ini:5: Lamps has 2 bytes, and this payload has 1"),
    ("node = Ecm\n[Lamps]\npayload = 1 2\n", 'car.ini:5: "1" is not bytes in hex'),
    ("node = Ecm\n[Lamps]\npayload = " + "00" * 65 + "\n", "no frame has more than 64 bytes"),
    ("node = Ecm\n[Lamps]\nlength = 9\n", "no frame has the length 9"),
    ("[Lamps]\nlength = 1\n[Lamps.Fan]\nfrom = 1\n",
     "car.ini:4: the signals in use in Lamps need 2"),
    ("[Lamps]\nsend = no\n[Lamps.Fan]\nfrom = 1\n", "Lamps is not to be sent, but Fan in it is"),
    ("node = Bcm\n[Shared]\nsend = no\n[Body]\nsend = no\n[map]\nbuiltin_frames = on\n"
     "[FanCommand]\nsend = no\n[FanDiagnostics]\nsend = no\n", "no message of Bcm has a cycle"),
])
def test_a_map_that_cannot_send_what_it_says_is_refused(tmp_path, text, message):
    assert message in replay(car_options(tmp_path, text + WARM), status=2).stderr


def test_diagnostics_stay_with_the_node_that_the_dbc_gives_their_id(tmp_path):
    options = car_options(tmp_path, WARM, CAR + "BO_ 2024 Reply: 8 Ecm\n")
    request = "(0.0) can0 7DF#0201050000000000\n"
    assert "7E8#034105" in fanecu("run", "-", "--node", "Ecm", *options, input=request).stdout
    as_other = fanecu("run", "-", "--node", "Bcm", *options, input=request)
    assert "7E8#" not in as_other.stdout
    assert "diagnostics are off, since the DBC gives their ID 7E8 to Ecm" in as_other.stderr


def many(cycles_ms):
    return "".join(f"BO_ {256 + i} M{i}: 8 Ecm\n" for i in range(len(cycles_ms))) + "".join(
        f'BA_ "GenMsgCycleTime" BO_ {256 + i} {cycle};\n' for i, cycle in enumerate(cycles_ms))


@pytest.mark.parametrize("cycles_ms", [
    [100] * 100, [1000] * 9, [33] * 40, [10, 20, 100, 100, 500, 1000, 30, 250, 50, 125] * 10])
def test_frames_beyond_eight_get_offsets_and_a_queue_of_ten_holds(tmp_path, cycles_ms):
    text = replay(car_options(tmp_path, "node = Ecm\n" + WARM, many(cycles_ms)), seconds=4).stdout
    times = [time for time, _, _ in frames_in(text)]
    assert max(Counter(times).values()) == 8
    assert [gaps(frames) for _, frames in sorted(by_id(text).items())] == [
        {1000 * cycle} for cycle in cycles_ms]
    assert max(frames[0][0] for frames in by_id(text).values()) < 100_000
    idle_at = 0
    for time in times:
        idle_at = max(idle_at, time) + 270  # the longest classic frame of 11 bits, at 500 kbit/s
        assert idle_at - time <= 10 * 270


def test_a_bus_too_full_for_whole_milliseconds_still_has_no_more_than_eight_at_once(tmp_path):
    text = replay(car_options(tmp_path, "node = Ecm\n" + WARM, many([2] * 60)), seconds=1).stdout
    assert max(Counter(time for time, _, _ in frames_in(text)).values()) == 8


@pytest.mark.parametrize("rate", ["500000", "500k", "0.5 Mbit/s"])
def test_the_bus_load_counts_every_bit_of_each_frame(tmp_path, rate):
    """8 bytes take 111 to 135 bits with an 11-bit ID, and 131 to 160 with 29 (ISO 11898-1)."""
    dbc = many([10] * 10) + 'BO_ 2147483649 Far: 8 Ecm\nBA_ "GenMsgCycleTime" BO_ 2147483649 10;\n'
    load, = rows(fanecu("check", "--json", "--bitrate", rate,
                        *car_options(tmp_path, "node = Ecm\n" + WARM, dbc)), "bus_load")
    assert (load["frames_per_s"], load["min_percent"], load["max_percent"]) == pytest.approx(
        (1100, (1110 + 131) / 50, (1350 + 160) / 50))


def test_a_load_that_cannot_fit_and_a_rate_that_is_none_are_said(tmp_path):
    options = car_options(tmp_path, "node = Ecm\n" + WARM, many([1] * 5))
    assert "do not fit" in fanecu("check", "--bitrate", "500k", *options).stderr
    assert "no bit rate" in fanecu("check", "--bitrate", "500", *options, status=2).stderr


def test_send_plays_nodes_around_an_ecu_and_needs_no_coolant(tmp_path):
    car_options(tmp_path, "")
    sent = by_id(fanecu("send", "-", "--once", "--dbc", tmp_path / "car.dbc", "--node", "Bcm",
                        "--node", "Ecm", "Body.Doors=5").stdout)
    assert {number: [payload for _, payload in frames] for number, frames in sent.items()} == {
        0x100: ["00000000"], 0x101: ["0700"], 0x102: ["00"], 0x200: ["0005"]}


def test_send_leaves_the_messages_of_the_maps_node_to_the_real_ecu(tmp_path):
    options = car_options(tmp_path, "node = Ecm\n[Ignition]\nfrom = Body.Key\n"
                                    "[Nobody]\nsend = yes\n"
                                    "[Shared]\nsend = no\n[Body]\npayload = 0109\n")
    assert by_id(fanecu("send", "-", "--once", "--node", "Bcm", *options).stdout) == {
        0x200: [(0, "0109")]}
