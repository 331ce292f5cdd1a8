/* A profile's switches and flags in a technician's words. */
#pragma once

#include <glib.h>

#include "setup/setup.h"

/* "107 °C" */
void add_measure(GString *text, const struct input_info *input, double value);

/* "above 107 °C", "at 90 °C" */
void add_comparison(GString *text, const struct input_info *input, const double *calibration,
                    struct comparison comparison);

/* " for 5 s", or nothing for no delay */
void add_delay(GString *text, int64_t delay_us);

/* "high pressure", or "not high pressure", joined by "and". */
void add_condition(GString *text, const struct vehicle *vehicle, struct condition condition);

/* NULL unless a switch sets this flag. */
const struct threshold_switch *switch_of(const struct profile *profile, unsigned flag);
