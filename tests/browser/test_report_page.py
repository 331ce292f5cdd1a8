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
