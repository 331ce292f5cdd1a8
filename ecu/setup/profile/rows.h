/* A profile's rows of inputs and DTCs, and the node's outputs, by name. A miss suggests the nearest
 * name. */
#pragma once

#include "base/problem.h"
#include "formats/nvm/dtc_rows.h"
#include "setup/profile/vehicle.h"

/* Gives an empty profile the built-in rows. */
void rows_start(struct vehicle *vehicle, struct profile *profile);

/* Adds the input, and a DTC for each of its codes that is new. There must be room for them. */
void add_input_row(struct vehicle *vehicle, struct profile *profile, const struct input_info *info);

/* Whether a curve, the after-run, or a switch with one of these flags follows it. */
bool input_is_followed(const struct profile *profile, enum input input, flag_set among);

static inline bool profile_uses_input(const struct profile *profile, enum input input)
{
    return input_is_followed(profile, input, ~(flag_set)0);
}

bool find_input(const struct profile *profile, const char *name, enum input *input,
                struct problem *problem);
bool find_output(const char *name, enum output *output, struct problem *problem);
bool find_dtc(const struct profile *profile, const char *name, enum dtc *dtc,
              struct problem *problem);
