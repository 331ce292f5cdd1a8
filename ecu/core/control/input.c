#include "core/control/input.h"

#include <math.h>

const struct input_info input_infos[INPUT_COUNT] = {
    [INPUT_COOLANT_TEMP] = {"CoolantTemp", QUANTITY_DEGC, true, -39, 149, -INFINITY},
    [INPUT_AC_REQUEST] = {"AcRequest", QUANTITY_STATE, false, 0, 1, 0},
    [INPUT_VEHICLE_SPEED] = {"VehicleSpeed", QUANTITY_KMH, false, 0, 300, 0},
    [INPUT_AC_PRESSURE] = {"AcPressure", QUANTITY_KPA, true, 0, 4000, NAN},
    [INPUT_IGNITION] = {"Ignition", QUANTITY_STATE, true, 0, 3, IGNITION_RUN},
    [INPUT_ALDL_GROUNDED] = {"AldlGrounded", QUANTITY_STATE, true, 0, 1, 0},
    [INPUT_AC_CLUTCH] = {"AcClutch", QUANTITY_STATE, false, 0, 1, 1},
    [INPUT_BLOWER_ON] = {"BlowerOn", QUANTITY_STATE, false, 0, 1, 1},
    [INPUT_ENGINE_SPEED] = {"EngineSpeed", QUANTITY_RPM, false, 0, 10000, INFINITY},
    [INPUT_INTAKE_AIR_TEMP] = {"IntakeAirTemp", QUANTITY_DEGC, false, -39, 149, INFINITY},
    [INPUT_CONTROL1_VOLTAGE] = {"Control1Voltage", QUANTITY_VOLTS, false, 0, 20, NAN},
    [INPUT_CONTROL2_VOLTAGE] = {"Control2Voltage", QUANTITY_VOLTS, false, 0, 20, NAN},
};

struct sample sample_checked(enum input input, struct sample sample)
{
    const struct input_info *info = &input_infos[input];

    if (sample.quality != SAMPLE_VALID) {
        return sample;
    }
    if (sample.value > info->valid_max) {
        sample.quality = SAMPLE_TOO_HIGH;
    } else if (sample.value < info->valid_min) {
        sample.quality = SAMPLE_TOO_LOW;
    } else if (isnan(sample.value) ||
               (info->quantity == QUANTITY_STATE && sample.value != rint(sample.value))) {
        sample.quality = SAMPLE_INVALID;
    }
    return sample;
}

struct reading reading_unseen(int64_t timeout_us)
{
    return (struct reading){
        .timeout_us = timeout_us, .heard_us = NEVER_US, .valid_us = NEVER_US, .value = NAN};
}

void reading_take(struct reading *reading, struct sample sample, int64_t now_us)
{
    reading->heard_us = now_us;
    reading->quality = sample.quality;
    if (sample.quality == SAMPLE_VALID) {
        reading->valid_us = now_us;
        reading->value = sample.value;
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

double reading_in_use(const struct reading readings[INPUT_COUNT], enum input input,
                      struct instant *instant)
{
    const struct reading *reading = &readings[input];
    const struct input_info *info = &input_infos[input];
    bool usable =
        info->holds_when_stale ? reading->valid_us != NEVER_US : reading_is_fresh(reading, instant);

    return usable ? reading->value : info->fallback;
}
