"""The HTML report, as Chromium lays it out."""
import pytest

from harness import ROOT, fanecu

pytestmark = pytest.mark.heavy

BOXES = """
return [...document.querySelectorAll(arguments[0])].map(element => element.getBoundingClientRect())
"""


@pytest.mark.parametrize("width", [375, 1280], ids=["phone", "laptop"])
def test_the_strips_share_one_axis_and_every_label_is_on_the_page(browser, tmp_path, width):
    page = tmp_path / "report.html"
    fanecu("replay", ROOT / "examples" / "drive.log", "--profile", "geo", "--report", page)
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                            dict(width=width, height=800, deviceScaleFactor=1, mobile=False))
    browser.get(page.as_uri())
    strips = browser.execute_script(BOXES, "figure > svg")
    labels = browser.execute_script(BOXES, "text, th, td:not(:empty), dd")
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})

    assert len(strips) > 10 and len({(box["left"], box["right"]) for box in strips}) == 1
    assert strips[0]["width"] > width / 2
    assert all(0 <= box["left"] and box["right"] <= width and box["height"] >= 10 for box in labels)


RED_BOXES = """
const isRed = colour => {
  const [red, green, blue] = colour.match(/\\d+/g) ?? [];
  return red > 150 && green < 90 && blue < 90;
};
return [...document.querySelectorAll("figure path")]
  .filter(path => isRed(getComputedStyle(path).stroke) && path.getTotalLength() > 0)
  .map(path => [path.getBBox(), path.ownerSVGElement.viewBox.baseVal.width])
  .flatMap(([box, width]) => [box.x / width, (box.x + box.width) / width]);
"""


def test_the_only_red_in_the_plot_is_where_the_fans_differ(browser, tmp_path):
    """Both switch at 10 s, 20 s and for a code at 81 s. They differ only from 50 s to 60 s."""
    rows = [(second, 200 if second >= 80 else 110 if 10 <= second < 20 else 90)
            for second in range(101)]
    log = "Time (s),CoolantTemp (degC),Fan\n" + "".join(
        f"{second},{degc},{int(degc == 110 or 50 <= second < 60 or second >= 81)}\n"
        for second, degc in rows)
    page = tmp_path / "report.html"
    result = fanecu("replay", "-", "--compare", "Fan", "--set", "min_on_time=0", "--report", page,
                    input=log)
    browser.get(page.as_uri())
    assert "P0117" in result.stdout
    assert browser.execute_script(RED_BOXES) == pytest.approx([0.5, 0.6], abs=0.002)
