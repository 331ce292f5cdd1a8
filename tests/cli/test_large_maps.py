"""A map of many messages: each goes out on its cycle, with the right bytes."""
from collections import defaultdict

from harness import fanecu
from large_maps import CYCLES_MS, message_id, write_large_map

HOT = "(0.0) can0 100#6E\n(1.0) can0 100#6E\n"


def payloads_by_id(text):
    sent = defaultdict(list)
    for line in text.splitlines():
        name, payload = line.split()[2].split("#")
        sent[int(name, 16)].append(payload)
    return sent


def test_a_map_sends_200_messages_with_1000_bound_signals(tmp_path):
    sent = payloads_by_id(fanecu("replay", "-", "--map", write_large_map(tmp_path, 200),
                                 "--out", "-", input=HOT).stdout)
    assert len(sent) == 200
    for index in range(200):
        payloads = sent[message_id(index)]
        # 110 degC, the highest level, the relay on, 100 %, the constant
        assert payloads[-1] == "6E020164A5"
        assert 0 <= len(payloads) - 1000 // CYCLES_MS[index % len(CYCLES_MS)] <= 2


def test_a_fault_reaches_a_message_far_down_the_table(tmp_path):
    sent = payloads_by_id(fanecu("replay", "-", "--map", write_large_map(tmp_path, 300), "--out",
                                 "-", "--fault", "Message299=silent", input=HOT).stdout)
    assert set(sent) == {message_id(index) for index in range(299)}


def test_a_scenario_sets_1000_signals_in_200_messages(tmp_path):
    write_large_map(tmp_path, 200)
    names = [f"Message{index}.S{byte}" for index in range(200) for byte in range(5)]
    scenario = tmp_path / "many.scenario"
    scenario.write_text("".join(f"set {name} = {i % 250}\n" for i, name in enumerate(names))
                        + "expect Message199.S4 = 249 and Message60.S1 = 51 within 1 s\n")
    fanecu("test", scenario, "--dbc", tmp_path / "200.dbc", "--input", "CoolantTemp=Sensor.Ect")


def test_more_messages_than_the_limit_are_refused(tmp_path):
    dbc, car = tmp_path / "car.dbc", tmp_path / "car.ini"
    dbc.write_text("".join(f'BO_ {0x80000000 + i} M{i}: 1 X\n SG_ S : 0|8@1+ (1,0) [0|0] "" X\n'
                           for i in range(4097)))
    car.write_text("".join(f"[M{i}.S]\nfrom = 1\n" for i in range(4097)))
    result = fanecu("check", "--dbc", dbc, "--map", car, status=2)
    assert "M4096 is over the limit of 4096 messages" in result.stderr
