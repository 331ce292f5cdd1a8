"""fanecu diagram, read as a technician reads it: by following the lines on the paper.

tests/browser/test_diagram_page.py measures its text. FANECU_UPDATE=1 redraws the docs' diagrams.
"""
import itertools
import os
import re
from xml.etree import ElementTree

import pytest

from harness import ROOT, fanecu
from wirings import ODD, PROFILES, nets_by_part, write_odd

SVG = "{http://www.w3.org/2000/svg}"


def centre_of(group):
    return tuple(map(int, re.findall(r"\d+", group.get("transform"))))


def lies_on(point, line):
    return all(min(ends) <= at <= max(ends) for at, ends in zip(point, zip(*line)))


class Drawing:
    """It goes by coordinates and visible text, and not by the attributes that name the nets."""

    def __init__(self, profile):
        root = ElementTree.fromstring(fanecu("diagram", "--profile", profile).stdout)
        groups = [(group, group.get("class", "").split()) for group in root.iter(SVG + "g")]
        self.parts = [(" ".join(text.text for text in group if text.get("class") == "name"), group)
                      for group, classes in groups if "part" in classes]
        self.marks = {centre_of(group): "battery" if "B+" in group.itertext() else "ground"
                      for group, classes in groups if "mark" in classes}
        self.lines = [tuple((int(line.get("x" + end)), int(line.get("y" + end))) for end in "12")
                      for line in root.iter(SVG + "line")]
        self.dots = {(int(dot.get("cx")), int(dot.get("cy")))
                     for dot in root.iter(SVG + "circle") if dot.get("cx") and dot.get("cy")}
        self.traced = set()

    def terminals(self, name):
        group = dict(self.parts)[name]
        x, y = centre_of(group)
        reach = -int(group.find(f".//{SVG}rect").get("y"))
        return [(x, y - reach), (x, y + reach)]

    def trace(self, start):
        """The ends of all lines that are joined to a point. Lines that only cross are not."""
        reached, news = set(), {start}
        while news:
            reached |= news
            lines = [line for line in self.lines if any(lies_on(point, line) for point in news)]
            news = {end for other in self.lines for end in other
                    if any(lies_on(end, line) for line in lines)} - reached
        return frozenset(reached)

    def net_at(self, terminal):
        points = next((net for net in self.traced if terminal in net), None) or self.trace(terminal)
        self.traced.add(points)
        supplies = {self.marks[point] for point in points if point in self.marks}
        assert len(supplies) <= 1
        return supplies.pop() if supplies else points

    def crossings(self):
        return [(x, y) for (x, top), (x2, bottom) in self.lines if x == x2
                for (left, y), (right, y2) in self.lines if y == y2
                if left < x < right and min(top, bottom) < y < max(top, bottom)]


def parts_on_each_net(nets_of_parts):
    nets = {net for ends in nets_of_parts.values() for net in ends}
    return sorted((net if net in ("battery", "ground") else "",
                   sorted(part for part, ends in nets_of_parts.items() if net in ends))
                  for net in nets)


def check_against_profile(profile):
    drawing, wired = Drawing(profile), nets_by_part(profile)
    assert sorted(name for name, _ in drawing.parts) == sorted([*wired, "Coolant sensor"])
    drawn = {name: {drawing.net_at(end) for end in drawing.terminals(name)} for name in wired}
    assert parts_on_each_net(drawn) == parts_on_each_net(wired)
    assert not drawing.dots & set(drawing.crossings())
    heights = [y for name in wired for _, y in drawing.terminals(name)]
    for (_, y), supply in drawing.marks.items():
        assert y < min(heights) if supply == "battery" else y > max(heights)
    return drawing


@pytest.mark.parametrize("profile", PROFILES, ids=lambda path: path.stem)
def test_each_part_is_drawn_once_on_its_own_nets_with_no_crossing(profile):
    assert check_against_profile(profile).crossings() == []


@pytest.mark.parametrize("name", ODD)
def test_odd_wirings_are_drawn_true(name, tmp_path):
    check_against_profile(write_odd(tmp_path, name))


def test_the_geos_series_path_runs_straight_down_the_page():
    path = ["Fan fuse", "ENGINE MAIN relay.no", "A/C Condenser Fan motor",
            "A/C FAN NO. 3 relay.no", "A/C FAN NO. 2 relay.no", "Radiator fan wire",
            "Radiator Fan motor", "G102"]
    drawing = Drawing("geo")
    for upper, lower in itertools.pairwise(path):
        assert drawing.terminals(lower)[0] in drawing.trace(drawing.terminals(upper)[1])


def test_a_part_written_backwards_still_hangs_from_its_supply(tmp_path):
    drawing = Drawing(write_odd(tmp_path, "backwards"))
    for upper, lower in [("Fuse", "Key"), ("Key", "Relay"), ("Relay.no", "Fan")]:
        assert drawing.terminals(lower)[0] in drawing.trace(drawing.terminals(upper)[1])


def test_assumed_parts_look_different_and_switches_are_drawn_at_rest():
    parts = dict(Drawing("geo").parts)
    assert {name for name, group in parts.items() if "assumed" in group.get("class")} == set(
        re.findall(r"^(.+?) *= (?:fuse|switch) .* assumed$", fanecu("show", "geo").stdout, re.M))

    def is_closed(name):
        return parts[name].find(".//*[@class='blade']").get("transform") == "rotate(0)"
    assert is_closed("FAN NO. 1 relay.nc") and is_closed("Fan Thermostat switch")
    assert not is_closed("ENGINE MAIN relay.no") and not is_closed("Ignition switch")


def test_a_switch_shows_the_threshold_in_force():
    assert "opens at 90\u00a0°C" in fanecu("diagram", "--profile", "geo").stdout
    assert "opens at 95\u00a0°C" in fanecu("diagram", "--profile", "geo",
                                           "--set", "coolant_on=95").stdout


def test_json_is_refused():
    assert "SVG" in fanecu("diagram", "--json", status=2).stderr


@pytest.mark.parametrize("name", [path.stem for path in PROFILES
                                  if path.parent.name == "profiles" and nets_by_part(path)])
def test_the_docs_show_the_present_diagram(name):
    image = ROOT / "docs" / "images" / "wiring" / f"{name}.svg"
    drawn = fanecu("diagram", "--profile", name).stdout
    if os.environ.get("FANECU_UPDATE"):
        image.write_text(drawn)
    assert image.read_text() == drawn, "redraw it: run this test with FANECU_UPDATE=1"
    assert f"(../images/wiring/{name}.svg)" in (ROOT / "docs/reference/vehicles.md").read_text()
