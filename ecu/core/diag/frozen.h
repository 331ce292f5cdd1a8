/* The values of a freeze frame, for the server that writes them and the scan tool that reads them.
 */
#pragma once

#include "core/dtc/memory.h"

/* In the order of a snapshot record. */
enum frozen_value {
    FROZEN_COOLANT,
    FROZEN_VEHICLE_SPEED,
    FROZEN_ENGINE_SPEED,
    FROZEN_INTAKE_AIR,
    FROZEN_FAN_LEVEL,
    FROZEN_RUN_TIME,
    FROZEN_VALUE_COUNT,
};

static inline double frozen_value_of(const struct freeze_frame *car, enum frozen_value which)
{
    const double values[FROZEN_VALUE_COUNT] = {car->coolant_degc, car->speed_kmh, car->engine_rpm,
                                               car->intake_degc,  car->fan_level, car->run_time_s};

    return values[which];
}
