/* The node's outputs, under their signal names. Each is a whole number. */
#pragma once

enum output {
    OUTPUT_FAN_LEVEL,
    OUTPUT_RELAY1,
    OUTPUT_RELAY2,
    OUTPUT_RELAY3,
    OUTPUT_MAIN_RELAY,
    OUTPUT_HEATER_RELAY,
    OUTPUT_AC_CLUTCH_RELAY,
    OUTPUT_FAN1_SPEED,
    OUTPUT_FAN2_SPEED,
    OUTPUT_REASON_COOLANT,
    OUTPUT_REASON_AC,
    OUTPUT_REASON_DTC,
    OUTPUT_REASON_MIN_ON,
    OUTPUT_REASON_AFTER_RUN,
    OUTPUT_REASON_SERVICE,
    OUTPUT_FAILSAFE,
    OUTPUT_MIL,
    OUTPUT_DTC_COUNT,
    OUTPUT_DTC_CODE,
    OUTPUT_COUNT,
};

/* Relays, fans and reasons are runs of outputs, in the order above. */
enum {
    RELAY_COUNT = OUTPUT_FAN1_SPEED - OUTPUT_RELAY1,
    FAN_COUNT = OUTPUT_REASON_COOLANT - OUTPUT_FAN1_SPEED,
};

enum reason {
    REASON_COOLANT,
    REASON_AC,
    REASON_DTC,
    REASON_MIN_ON,
    REASON_AFTER_RUN,
    REASON_SERVICE,
    REASON_COUNT,
};

enum fan_level {
    FAN_OFF,
    FAN_LOW,
    FAN_HIGH,
};

extern const char output_names[OUTPUT_COUNT][16];
