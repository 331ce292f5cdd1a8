"""The panel's layout, and its cards that send a value: inputs, calibrations and any signal."""
import pytest

from harness import fanecu
from panel_client import Panel
from panel_page import LAPTOP, PHONE, Page

pytestmark = pytest.mark.heavy

STEPPED = ("run", "-", "--stepped", "--no-timeouts")
COOLANT = "#senders [data-input=CoolantTemp]"

# With each control in turn scrolled to: what is cut off or covered, of it and of what it moves.
OUT_OF_VIEW = """
const shows = (element) => {
    const {left, top, right, bottom} = element.getBoundingClientRect();
    const card = element.closest("section");
    return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight + 1 &&
        [[left + 1, top + 1], [right - 1, bottom - 1]].every(
            ([x, y]) => card.contains(document.elementFromPoint(x, y)));
};
const watched = [...document.querySelectorAll("#level, .fan strong, g.part")];
const controls = [...document.querySelectorAll("input, select, button")]
    .filter((control) => control.checkVisibility());
return [controls.length, controls.flatMap((control) => {
    control.scrollIntoView({block: "center"});
    return [control, ...watched].filter((each) => !shows(each)).map((each) => each.outerHTML);
})];
"""


@pytest.mark.parametrize("width", [PHONE, LAPTOP])
def test_the_whole_diagram_and_the_fans_stay_in_view_of_every_control(browser, width):
    with Panel("demo", "--profile", "geo") as panel:
        Page(browser, panel, width)
        controls, out_of_view = browser.execute_script(OUT_OF_VIEW)
        assert controls > 20 and out_of_view == []


def test_a_typed_value_is_sent_by_its_tick_and_a_refused_one_leaves_its_field(browser):
    with Panel(*STEPPED) as panel:
        page = Page(browser, panel)
        page.type(f"{COOLANT} [type=number]", "110")
        page.find(f"{COOLANT} [type=checkbox]").click()
        page.wait_for_text("#level", "Fan high")

        page.type(f"{COOLANT} [type=number]", "99999\n")
        page.wait_for_words("#error", "99999")
        page.wait_until(lambda: page.value(f"{COOLANT} [type=number]") == "110")
        assert page.value(f"{COOLANT} [type=range]") == "110"
        assert page.texts("#events [data-kind=step] .name") == ["set CoolantTemp = 110"]
        assert panel.get()["sent"] == {"CoolantTemp": 110}


def test_lower_a_threshold_see_the_fan_start_save_the_profile_and_go_back(browser, tmp_path):
    browser.execute_cdp_cmd("Browser.setDownloadBehavior",
                            {"behavior": "allow", "downloadPath": str(tmp_path)})
    with Panel(*STEPPED, "--profile", "l29") as panel:
        panel.play("set CoolantTemp = 100")
        page = Page(browser, panel)
        assert page.texts("#level, [data-key=coolant_on] .badge, [data-key=heal_time] .badge") == [
            "Fan off", "manual", "assumed"]

        page.type("#key-coolant_on", "95\n")
        page.wait_for_words("#error", "coolant_off (103 degC) must be below coolant_on (95 degC)")
        page.wait_until(lambda: page.value("#key-coolant_on") == "107")

        page.type("#key-coolant_on", "95")
        page.type("#key-coolant_off", "90")
        page.type("#key-pressure_on", "240")  # the profile has it in psi
        assert page.texts(".edited .badge") == ["not applied"] * 3
        page.find("#apply").click()
        page.wait_for_text("#Fan1Speed strong", "100 %")
        assert page.texts(".changed label") == ["coolant_on", "coolant_off", "pressure_on"]
        assert page.texts("#plot .label")[:3] == [
            "95 coolant_on", "90 coolant_off", "1655 pressure_on"]

        page.find("#save").click()
        saved = tmp_path / "l29-tuned.ini"
        page.wait_until(lambda: saved.exists() and saved.stat().st_size > 0)
        assert saved.read_text() == fanecu("show", "l29").stdout.replace(
            "107 degC manual", "95 degC").replace("103 degC manual", "90 degC").replace(
            "225 psi manual", "240 psi")

        page.find("[data-key=pressure_on] button").click()
        page.wait_until(lambda: page.value("#key-pressure_on") == "225")
        page.find("#undo-all").click()
        page.wait_for_text("#plot .label", "107 coolant_on")
        assert page.texts(".changed") == [] and panel.get()["calibrated"] == {}


def test_a_calibration_from_elsewhere_reaches_the_diagram_and_spares_an_edit(browser):
    with Panel(*STEPPED, "--profile", "geo") as panel:
        page = Page(browser, panel)
        page.wait_for_words("#sheet", "opens at 90 °C")
        page.type("#key-coolant_off", "80")
        panel.play("calibrate coolant_on = 93 and heal_time = 2 s")
        page.wait_for_words("#sheet", "opens at 93 °C")
        page.wait_until(page.find("#key-heal_time").is_displayed)
        assert [page.value(f"#key-coolant_{end}") for end in ["on", "off"]] == ["93", "80"]


def test_any_signal_is_set_by_a_value_or_swept(browser):
    from selenium.webdriver.common.keys import Keys

    with Panel(*STEPPED) as panel:
        page = Page(browser, panel)
        page.choose("#message", "Coolant")
        page.choose("#signal", "CoolantTemp")
        page.type("#signal-value", "230 degF\n")
        page.wait_for_text("[data-input=CoolantTemp] dd", "110.0 °C")
        page.type("#signal-value", "warm\n")
        page.wait_for_words("#error", 'no value named "warm"')
        page.wait_until(lambda: page.value("#signal-value") == "230 degF")
        page.find("#signal-sweep").send_keys(Keys.HOME)
        page.wait_for_words("#events", "set Coolant.CoolantTemp = -50")


def test_the_tachometer_of_a_whole_node_is_swept_in_its_own_frame(browser, tmp_path):
    from selenium.webdriver.common.keys import Keys

    dbc = tmp_path / "car.dbc"
    dbc.write_text('BO_ 256 Engine: 3 ECM\n'
                   ' SG_ Ect : 0|8@1+ (1,-40) [-40|215] "degC" Cluster\n'
                   ' SG_ Tach : 8|16@1+ (0.25,0) [0|8000] "rpm" Cluster\n'
                   'BA_ "GenMsgCycleTime" BO_ 256 100;\n')
    with Panel(*STEPPED, "--dbc", dbc, "--node", "ECM",
               "--input", "CoolantTemp=Engine.Ect") as panel:
        page = Page(browser, panel)
        assert page.texts("#message option") == ["Engine"]
        page.choose("#signal", "Tach")
        page.find("#signal-sweep").send_keys(Keys.END)
        page.wait_for_words("#events", "set Engine.Tach = 8000")
        frames = panel.post("/api/steps", {"steps": "wait 200 ms"})["frames"]
        assert frames[-1]["data"][2:] == "007D"  # 32,000 quarters, low byte first
