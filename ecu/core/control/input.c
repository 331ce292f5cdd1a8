#include "core/control/input.h"

#include <math.h>

#define MAIN INPUT_IS_MAIN
#define OPTIONAL INPUT_IS_OPTIONAL
#define WIRE INPUT_IS_CONTROL_WIRE

/* clang-format off */
const struct input_info builtin_inputs[] = {
    [INPUT_COOLANT_TEMP]     = {"CoolantTemp",     0x0100, MAIN,     QUANTITY_DEGC,  -39, 149,   -INFINITY,    true,  NAN,      {0xC100, 0x0117, 0x0118, 0x0115}},
    [INPUT_AC_REQUEST]       = {"AcRequest",       0x0101, MAIN,     QUANTITY_STATE, 0,   1,     0,            false, 0,        {0xC164, 0xC424, 0xC424, 0xC424}},
    [INPUT_VEHICLE_SPEED]    = {"VehicleSpeed",    0x0102, MAIN,     QUANTITY_KMH,   0,   300,   0,            false, 0,        {0xC121, 0x0500, 0x0500, 0x0500}},
    [INPUT_AC_PRESSURE]      = {"AcPressure",      0x0103, OPTIONAL, QUANTITY_KPA,   0,   4000,  NAN,          true,  NAN,      {0x0530, 0x0530, 0x0530, 0x0530}},
    [INPUT_IGNITION]         = {"Ignition",        0x0104, OPTIONAL, QUANTITY_STATE, 0,   3,     IGNITION_RUN, true,  NAN,      {0}},
    [INPUT_ALDL_GROUNDED]    = {"AldlGrounded",    0x0105, OPTIONAL, QUANTITY_STATE, 0,   1,     0,            true,  NAN,      {0}},
    [INPUT_AC_CLUTCH]        = {"AcClutch",        0x0106, OPTIONAL, QUANTITY_STATE, 0,   1,     1,            false, 1,        {0}},
    [INPUT_BLOWER_ON]        = {"BlowerOn",        0x0107, OPTIONAL, QUANTITY_STATE, 0,   1,     1,            false, 1,        {0}},
    [INPUT_ENGINE_SPEED]     = {"EngineSpeed",     0x0108, OPTIONAL, QUANTITY_RPM,   0,   10000, INFINITY,     false, INFINITY, {0}},
    [INPUT_INTAKE_AIR_TEMP]  = {"IntakeAirTemp",   0x0109, OPTIONAL, QUANTITY_DEGC,  -39, 149,   INFINITY,     false, INFINITY, {0}},
    [INPUT_CONTROL1_VOLTAGE] = {"Control1Voltage", 0x010A, WIRE,     QUANTITY_VOLTS, 0,   20,    NAN,          false, NAN,      {0}},
    [INPUT_CONTROL2_VOLTAGE] = {"Control2Voltage", 0x010B, WIRE,     QUANTITY_VOLTS, 0,   20,    NAN,          false, NAN,      {0}},
};
/* clang-format on */

const size_t builtin_input_count = sizeof builtin_inputs / sizeof builtin_inputs[0];

_Static_assert(sizeof builtin_inputs / sizeof builtin_inputs[0] <= INPUTS_MAX, "raise INPUTS_MAX");

enum sample_quality quality_of_value(const struct input_info *info, double value)
{
    if (value > info->valid_max) {
        return SAMPLE_TOO_HIGH;
    }
    if (value < info->valid_min) {
        return SAMPLE_TOO_LOW;
    }
    return isnan(value) || (info->quantity == QUANTITY_STATE && value != rint(value))
               ? SAMPLE_INVALID
               : SAMPLE_VALID;
}

struct sample sample_checked(const struct input_info *info, struct sample sample)
{
    if (sample.quality == SAMPLE_VALID) {
        sample.quality = quality_of_value(info, sample.value);
    }
    return sample;
}

struct reading reading_unseen(const struct input_info *info, int64_t timeout_us)
{
    return (struct reading){.info = info,
                            .timeout_us = timeout_us,
                            .heard_us = NEVER_US,
                            .valid_us = NEVER_US,
                            .value = NAN,
                            .actual = NAN};
}

void reading_take(struct reading *reading, const struct sample *sample, int64_t now_us)
{
    reading->heard_us = now_us;
    reading->quality = sample->quality;
    if (sample->quality != SAMPLE_INVALID) {
        reading->actual = sample->value;
    }
    if (sample->quality == SAMPLE_VALID) {
        reading->valid_us = now_us;
        reading->value = sample->value;
    }
}

bool reading_is_lost(const struct reading *reading, struct instant *instant)
{
    if (reading->heard_us == NEVER_US) {
        return reading->timeout_us != NEVER_US;
    }
    return has_come(instant, reading->heard_us + reading->timeout_us);
}

bool reading_is_fresh(const struct reading *reading, struct instant *instant)
{
    return reading->valid_us != NEVER_US &&
           !has_come(instant, reading->valid_us + reading->timeout_us);
}

double reading_in_use(const struct reading *reading, struct instant *instant)
{
    const struct input_info *info = reading->info;

    if (reading->valid_us == NEVER_US) {
        return info->fallback;
    }
    return info->holds_when_stale || reading_is_fresh(reading, instant) ? reading->value
                                                                        : info->stale_fallback;
}
