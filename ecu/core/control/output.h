/* The node's outputs, one row each. Each is a whole number, from 0 up. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The rows that code refers to. A row needs no name here. */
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
    OUTPUT_FAN_DUTY,
    OUTPUT_REASON_HEAT,
    OUTPUTS_MAX = 25,
};

/* Where an output's value comes from, which also says how it is shown. */
enum output_role {
    SHOWS_LEVEL,
    SHOWS_DUTY,   /* what a PWM driver is told, in percent; 0 on a vehicle with none */
    SHOWS_RELAY,  /* whether the coil that a profile gives this role is energised */
    SHOWS_MOTOR,  /* the percentage of battery voltage across such a motor */
    SHOWS_REASON, /* `which` is an enum reason */
    SHOWS_FLAG,   /* `which` is an enum flag */
    SHOWS_MIL,
    SHOWS_DTC_COUNT,
    SHOWS_DTC_CODE,
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that reads best */
struct output_info {
    char name[24];
    uint16_t did;
    enum output_role role;
    int32_t max;    /* with the built-in DTCs */
    char label[24]; /* a part's role in a profile, or a reason or flag in words */
    uint8_t which;
};

extern const struct output_info output_infos[];
extern const size_t output_count;

/* The others say what the fan does, and why. */
bool shows_fault_memory(const struct output_info *info);

/* A flag with a label is shown beside the fan, as the MIL is. */
bool is_indicator(const struct output_info *info);

enum reason {
    REASON_COOLANT,
    REASON_AC,
    REASON_DTC,
    REASON_MIN_ON,
    REASON_AFTER_RUN,
    REASON_SERVICE,
    REASON_HEAT, /* of anything but the coolant */
    REASON_COUNT,
};

enum fan_level {
    FAN_OFF,
    FAN_LOW,
    FAN_HIGH,
};
