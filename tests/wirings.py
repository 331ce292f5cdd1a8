"""The wirings that the diagram must draw: every built-in profile and example, and odd ones."""
import random
import re

from harness import ROOT

PROFILES = sorted(path for folder in ["ecu/profiles", "examples"]
                  for path in (ROOT / folder).glob("*.ini")
                  if re.search(r"^\[(wiring|failsafe)\]", path.read_text(), re.M))
PARTS_MAX = 63


def nets_by_part(profile):
    """Reads a profile's [wiring] section."""
    section = re.search(r"^\[wiring\]\n(.*?)(^\[|\Z)", profile.read_text(), re.M | re.S)
    parts = {}
    for name, words in re.findall(r"^([^;=\n]+?) *= (.*)", section[1] if section else "", re.M):
        kind, *nets = words.split()
        parts[name] = {nets[0], "ground" if kind == "ground" else nets[1]}
    return parts


def tangle(seed):
    """Parts between nets picked at random, so no order of them is free of crossings."""
    dice = random.Random(seed)
    nets = [f"n{i}" for i in range(dice.randint(4, 30))]
    pairs = list(zip(nets, nets[1:] + ["ground"]))
    pairs += [dice.sample(nets + ["ground"], 2) for _ in range(PARTS_MAX - 1 - len(pairs))]
    loads = ["resistor {} {}", "coil {} {}"]
    kinds = loads + ["wire {} {}", "switch {} {} when key_on !ac_request"]
    return ["Fuse = fuse battery n0"] + [
        f"Part {i} = " + dice.choice(loads if "ground" in pair else kinds).format(*pair)
        for i, pair in enumerate(pairs)]


ODD = {
    "series": ["Fuse = fuse battery n0", "End = resistor n61 ground"]
    + [f"Wire {i} = wire n{i} n{i + 1}" for i in range(61)],
    "parallel": ["Fuse = fuse battery feed"] + [f"R{i} = resistor feed ground" for i in range(62)],
    "fuses": [line for i in range(31)
              for line in [f"Fuse {i} = fuse battery n{i}", f"Load {i} = resistor n{i} ground"]],
    "relay box": ["Main = fuse battery bus", "Key = switch bus key when key_on", "G1 = ground g1"]
    + [line for i in range(12) for line in [
        f"Relay {i} = coil key c{i}", f"Switch {i} = switch c{i} ground when ac_request",
        f"Fuse {i} = fuse bus f{i}", f"Relay {i}.no = contact f{i} l{i}",
        f"Load {i} = resistor l{i} g1"]],
    "backwards": ["Fuse = fuse feed battery", "Key = switch key feed when key_on",
                  "Relay = coil ground key", "Relay.no = contact fan feed",
                  "Fan = motor ground fan as Fan1"],
    "bridge": ["Fuse = fuse battery top", "A = resistor top left", "B = resistor top right",
               "Fan = motor left right as Fan1", "C = resistor left ground",
               "D = resistor right ground"],
    "island": ["Fuse = fuse battery feed", "Fan = motor feed ground as Fan1",
               "A = wire x y", "B = wire y z", "C = wire z x"],
    "names": ["W" * 63 + " = fuse battery a", "<b>&amp \"it's\" = wire a b assumed",
              "Lüfterrelais Stufe Ä = coil b ground", "冷却ファン = motor a ground as Fan1",
              "a b c d e f g h i j k l m n o p q r s t u v w x y z = wire a c",
              "MMM WWW mmm www MMM WWW mmm www MMM WWW mmm www MMM WWW mmm = resistor c ground"],
    **{f"tangle {seed}": tangle(seed) for seed in range(4)},
}


def write_odd(folder, name):
    profile = folder / f"{name}.ini"
    profile.write_text("[failsafe]\ncodes = none\n[wiring]\n" + "\n".join(ODD[name]) + "\n")
    return profile
