"""A DBC file of many messages, and a map that binds five signals in each."""

SOURCES = ["CoolantTemp", "FanLevel", "Relay1", "Fan1Speed", "165"]
CYCLES_MS = [20, 50, 100, 100]


def message_id(index):
    return 0x100000 + 7 * index


def write_large_map(folder, message_count):
    """Returns the map's path. The coolant comes in frame 100, in whole degC."""
    dbc = ['BU_: Ecm Module\nBO_ 256 Sensor: 1 Module\n SG_ Ect : 0|8@1+ (1,0) [0|0] "degC" Ecm']
    sections = [f"[map]\ndbc = {message_count}.dbc\n[CoolantTemp]\nfrom = Sensor.Ect"]
    for index in range(message_count):
        dbc.append(f"BO_ {0x80000000 | message_id(index)} Message{index}: 5 Ecm")
        sections.append(f"[Message{index}]\ncycle = {CYCLES_MS[index % len(CYCLES_MS)]} ms")
        for byte, source in enumerate(SOURCES):
            unit = "degC" if source == "CoolantTemp" else ""
            dbc.append(f' SG_ S{byte} : {8 * byte}|8@1+ (1,0) [0|0] "{unit}" Module')
            sections.append(f"[Message{index}.S{byte}]\nfrom = {source}")
    (folder / f"{message_count}.dbc").write_text("\n".join(dbc) + "\n")
    path = folder / f"{message_count}.ini"
    path.write_text("\n".join(sections) + "\n")
    return path
