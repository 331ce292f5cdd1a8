/* Calibrations as text again: one value, the reason for a refusal, and the whole profile. */
#pragma once

#include "setup/profile/vehicle.h"

struct value_text {
    char text[64];
};

/* In the unit that the profile has for it, if a short number is exact in that. It reads back as
 * the same value. */
struct value_text calibration_text(const struct calibrations *calibrations, calibration_index index,
                                   double value);

/* Gives the reason why this block is refused. Returns false. */
bool fail_calibration(const struct calibrations *calibrations, const double *values,
                      struct calibration_error error, struct problem *problem);

/* The profile's own text, with these values in it. The caller frees it. */
char *profile_text_with(const struct vehicle *vehicle, const struct profile *profile,
                        const double *values);
