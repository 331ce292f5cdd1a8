"""Variants of examples/firmware/fan_ecu.c: bugs to plant in it, and a way to build one.

The bugs were written from the L29's manual and the failsafe's description, with no look at the
checks that are to find them. None rests on an assumed number.
"""
import re
import shutil
import subprocess
from typing import NamedTuple

from harness import ROOT

FIRMWARE = ROOT / "examples" / "firmware"


class Bug(NamedTuple):
    name: str
    breaks: str
    replacements: dict  # old text to new


HOT = "hot = coolant.value > (hot ? COOLANT_OFF : COOLANT_ON);"
HIGH = "high = pressure.value > (high ? PRESSURE_OFF : PRESSURE_ON);"
DEMAND = "failsafe || hot || (high_pressure && !ram_air);"
FAN = "fan_on = key_on && (demand || (fan_on && on_ms < MIN_ON_MS));"
CODES = "return lost.active || invalid.active || overheat.active;"
COUNT = "counter = (counter + 1) & 0x0F;"
SEND = "    if (status_due_ms <= 0) {"

BUGS = [
    Bug("on-at-the-threshold", "The fan starts at 107 degC, not above it.",
        {HOT: "hot = hot ? coolant.value > COOLANT_OFF : coolant.value >= COOLANT_ON;"}),
    Bug("off-below-the-threshold", "The fan still runs when the coolant has dropped to 103 degC.",
        {HOT: "hot = hot ? coolant.value >= COOLANT_OFF : coolant.value > COOLANT_ON;"}),
    Bug("no-coolant-hysteresis", "The fan stops at 107 degC, before the coolant has dropped by 4.",
        {HOT: "hot = coolant.value > COOLANT_ON;"}),
    Bug("drop-in-fahrenheit", "The manual's drop of 7 degF is taken as 7 degC.",
        {"COOLANT_OFF (103 * DEGC)": "COOLANT_OFF (COOLANT_ON - 7 * DEGC)"}),
    Bug("threshold-in-fahrenheit", "225 degF is taken as degC, so only overheating starts the fan.",
        {"COOLANT_ON (107 * DEGC)": "COOLANT_ON (225 * DEGC)"}),
    Bug("obd-offset", "With OBD's offset of -40 the coolant reads 10 degC high.",
        {"COOLANT_OFFSET (-50 * DEGC)": "COOLANT_OFFSET (-40 * DEGC)"}),
    Bug("whole-degrees", "The half degree is cut off, so 107.5 degC does not start the fan.",
        {"take_reading(&coolant, value,": "take_reading(&coolant, value / DEGC * DEGC,"}),
    Bug("coolant-in-a-signed-byte", "From 128 degC on the coolant reads as cold.",
        {"take_reading(&coolant, value,":
         "take_reading(&coolant, (int8_t)(value / DEGC) * DEGC + value % DEGC,"}),
    Bug("coolant-unsigned", "Coolant below 0 degC reads as hot, and runs the fan.",
        {HOT: "hot = (uint32_t)coolant.value > (hot ? COOLANT_OFF : COOLANT_ON);"}),
    Bug("pressure-in-kpa", "225 psi is taken as kPa, so the fan runs at any working pressure.",
        {"PRESSURE_ON (225 * PSI)": "PRESSURE_ON (225 * KPA)",
         "PRESSURE_OFF (180 * PSI)": "PRESSURE_OFF (180 * KPA)"}),
    Bug("psi-rounded", "With 7 kPa to the psi, the fan starts at 228 psi and stops at 183.",
        {"#define PSI 6895": "#define PSI 7000"}),
    Bug("no-pressure-hysteresis", "The fan stops at 225 psi, before the pressure is down to 180.",
        {HIGH: "high = pressure.value > PRESSURE_ON;"}),
    Bug("pressure-in-one-byte", "The raw pressure wraps at 1280 kPa, so it never starts the fan.",
        {"(data[0] | data[1] << 8) * PRESSURE_STEP": "data[0] * PRESSURE_STEP"}),
    Bug("one-latch-for-both", "Once pressure has started the fan, it runs on at 104 to 107 degC.",
        {"static bool run_coolant_demand(void)": "static bool run_coolant_demand(bool fan_on)",
         HOT: "hot = coolant.value > (fan_on ? COOLANT_OFF : COOLANT_ON);",
         "run_coolant_demand();": "run_coolant_demand(fan_on);"}),
    Bug("speed-cancels-heat", "At speed, hot coolant gets no fan.",
        {DEMAND: "failsafe || ((hot || high_pressure) && !ram_air);"}),
    Bug("speed-cancels-failsafe", "At speed, a trouble code gets no fan.",
        {DEMAND: "hot || ((failsafe || high_pressure) && !ram_air);"}),
    Bug("speed-ignored", "High pressure runs the fan at any speed, and not only at idle.",
        {DEMAND: "failsafe || hot || high_pressure;"}),
    Bug("speed-in-a-signed-byte", "From 128 km/h on the truck counts as idling.",
        {"take_reading(&speed, value,":
         "take_reading(&speed, (int8_t)(value / KMH) * KMH + value % KMH,"}),
    Bug("either-for-any", "Heat and high pressure at once cancel each other.",
        {DEMAND: "failsafe || (hot ^ (high_pressure && !ram_air));"}),
    Bug("no-minimum-on-time", "The fan stops with its demand, however short that was.",
        {FAN: "fan_on = key_on && demand;"}),
    Bug("minimum-on-time-too-short", "A lost zero makes the minimum on time 5 s.",
        {"MIN_ON_MS 50000": "MIN_ON_MS 5000"}),
    Bug("on-timer-of-16-bits", "The on timer wraps after 65.5 s, and then holds the fan again.",
        {"static uint32_t on_ms;": "static uint16_t on_ms;",
         "count_time(&on_ms);": "on_ms += TASK_PERIOD_MS;"}),
    Bug("off-delay", "The 50 s count from the demand's end, not from the fan's start.",
        {"    if (fan_on) {": "    if (fan_on && !demand) {"}),
    Bug("on-timer-never-reset", "Only the first run after launch has the minimum on time.",
        {"    } else {\n        on_ms = 0;\n": ""}),
    Bug("minimum-on-time-for-heat-only", "A run that pressure started has no minimum on time.",
        {"    if (fan_on) {": "    if (fan_on && !was_on && !hot && !failsafe) {\n"
                              "        on_ms = MIN_ON_MS;\n    }\n    if (fan_on) {"}),
    Bug("timer-outlasts-the-key", "Key-off does not end the minimum on time.",
        {FAN: "fan_on = (key_on && demand) || (fan_on && on_ms < MIN_ON_MS);"}),
    Bug("accessory-is-on", "The fan runs with the key at accessory.",
        {"(data[0] & 3) >= KEY_RUN": "(data[0] & 3) != KEY_OFF"}),
    Bug("lost-coolant-unnoticed", "When the coolant's frames stop, its last value holds for ever.",
        {CODES: "return invalid.active || overheat.active;"}),
    Bug("any-frame-feeds-the-timeout", "Lost coolant is unnoticed while other frames still come.",
        {"        receive(&frame);": "        receive(&frame);\n        coolant.silent_ms = 0;"}),
    Bug("never-heard-is-not-lost", "Coolant that is missing from launch on sets no code.",
        {"bool silent = coolant.silent_ms >= TIMEOUT_MS;":
         "static bool heard;\n\n    heard |= coolant.value != 0;\n"
         "    bool silent = heard && coolant.silent_ms >= TIMEOUT_MS;"}),
    Bug("open-sensor-is-cold", "A reading below the sensor's range is believed, and gets no fan.",
        {"value >= COOLANT_MIN &&": ""}),
    Bug("invalid-coolant-only-dropped", "Invalid readings are ignored, but never set a code.",
        {CODES: "return lost.active || overheat.active;"}),
    Bug("checksum-unchecked", "A coolant frame with a wrong checksum is believed.",
        {" || frame->data[3] != board_crc8(frame->data, 3)": ""}),
    Bug("counter-unchecked", "A coolant frame that a hung sender repeats is believed.",
        {"return has_counted;": "return true;"}),
    Bug("failsafe-never-ends", "The fan runs on after the coolant's fault is gone.",
        {"        monitor->active = false;\n": ""}),
    Bug("failsafe-ignores-the-key", "With the key off, a coolant fault runs the fan.",
        {"    if (!key_on) {": "    if (false) {",
         FAN: "fan_on = failsafe || (key_on && (demand || (fan_on && on_ms < MIN_ON_MS)));"}),
    Bug("counter-sticks-with-the-fan-on", "The status counter stands still while the fan runs.",
        {COUNT: "counter = (counter + !fan_on) & 0x0F;"}),
    Bug("counter-sticks-in-failsafe", "The status counter stands still while coolant is lost.",
        {COUNT: "counter = (counter + is_fresh(&coolant)) & 0x0F;"}),
    Bug("counter-skips-15", "The status counter wraps after 14, though its signal counts to 15.",
        {COUNT: "counter = (counter + 1) % 15;"}),
    Bug("checksum-before-the-fan-bit", "The status checksum is wrong while the fan runs.",
        {"    frame.data[0] = fan_on;\n": "",
         "    board_send(&frame);": "    frame.data[0] = fan_on;\n    board_send(&frame);"}),
    Bug("status-waits-for-coolant", "The status stops when coolant is lost, so no failsafe shows.",
        {SEND: "    if (coolant.silent_ms >= TIMEOUT_MS) {\n"
               "        status_due_ms = STATUS_CYCLE_MS;\n    }\n" + SEND}),
    Bug("status-at-half-the-rate", "The status comes every 200 ms, not every 100.",
        {"STATUS_CYCLE_MS 100": "STATUS_CYCLE_MS 200"}),
]

# What the DBC file must say when one of these constants changes: its text, and the new number's.
IN_THE_DBC = {
    "STATUS_CYCLE_MS": (r"(?<=BO_ 800 )100(?=;)", lambda ms: ms),
    "COOLANT_STEP": (r"(?<=\()0\.5(?=,-50\))", lambda step: step / 1000),
    "PRESSURE_STEP": (r"(?<=\()5(?=,0\))", lambda step: step / 1000),
    "SPEED_STEP": (r"(?<=\()0\.1(?=,0\))", lambda step: step / 1000),
}


def replaced(text, pattern, new):
    result, count = re.subn(pattern, lambda _: str(new), text)
    assert count == 1, f"{pattern} is in the example {count} times"
    return result


def build_variant(folder, replacements=None, **constants):
    """Builds the fan ECU in that folder, beside its DBC file and map. Returns the program and the
    map. A constant is a #define of the source: TASK_PERIOD_MS=20, RAM_AIR_ON="(60 * KMH)"."""
    source = (FIRMWARE / "fan_ecu.c").read_text()
    dbc = (FIRMWARE / "fan_ecu.dbc").read_text()
    for old, new in (replacements or {}).items():
        source = replaced(source, re.escape(old), new)
    for name, value in constants.items():
        source = replaced(source, rf"(?<=#define {name} ).*", value)
        if name in IN_THE_DBC:
            pattern, number_of = IN_THE_DBC[name]
            dbc = replaced(dbc, pattern, number_of(value))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "fan_ecu.c").write_text(source)
    (folder / "fan_ecu.dbc").write_text(dbc)
    shutil.copy(FIRMWARE / "fan_ecu.ini", folder)
    subprocess.run(["cc", f"-I{FIRMWARE}", "-o", "fan_ecu", "fan_ecu.c", FIRMWARE / "board.c"],
                   cwd=folder, check=True)
    return folder / "fan_ecu", folder / "fan_ecu.ini"
