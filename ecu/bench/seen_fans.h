/* What the simulated car makes of a DUT's frames, which may not tell its fans' speeds. */
#pragma once

#include "bench/bus_monitor.h"

/* The output that the first fan's speed is taken from; OUTPUTS_MAX if no frame carries any. */
size_t fan_speed_source(const struct bus_monitor *monitor);

void see_fans(const struct bus_monitor *monitor, int32_t outputs[OUTPUTS_MAX]);
