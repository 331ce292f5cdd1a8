"""For each property test, a bug that it must catch: (test, file in ecu/core, right, wrong)."""

PLANTED_BUGS = [
    (
        "heat_always_gets_the_fan",
        "control/fan.c",
        "is_heat = reason == REASON_COOLANT",
        "is_heat = reason == REASON_DTC",
    ),
    (
        "a_hot_engine_that_turns_gets_the_fan_unless_a_fresh_key_says_off",
        "control/control.c",
        "key->value = IGNITION_RUN;",
        "key->value = IGNITION_ACCESSORY;",
    ),
    (
        "a_forcing_code_always_gets_the_fan",
        "control/fan.c",
        "if (has_flag(flags, FLAG_FAILSAFE)) {",
        "if (has_flag(flags, FLAG_FAILSAFE) && !fan->overridden) {",
    ),
    (
        "no_relay_state_shorts_the_battery",
        "wiring/network.c",
        "return !armature_is_pulled(state, wired->whole);",
        "return true;",
    ),
    (
        "the_minimum_on_time_holds",
        "control/fan.c",
        "floor_percent = calibrated_percent(",
        "floor_percent = fan->overridden ? 0 : calibrated_percent(",
    ),
    (
        "hotter_coolant_never_lowers_the_duty",
        "control/fan.c",
        "demand->duty_percent < floor_percent",
        "demand->duty_percent == 0",
    ),
    (
        "wandering_inside_a_band_switches_nothing",
        "control/switches.c",
        "!comparison_holds(threshold_switch->clears, calibration, value)",
        "comparison_holds(threshold_switch->sets, calibration, value)",
    ),
    (
        "small_and_large_steps_give_the_same_frames",
        "node/node.c",
        "node->now_us = node->deadline_us;",
        "node->now_us = time_us;",
    ),
    (
        "encode_then_decode_is_the_identity",
        "can/signal.c",
        "integer_to_bits(layout, round(number))",
        "integer_to_bits(layout, floor(number))",
    ),
]
