/* Reads a profile file: the core's profile, and the words that people know it by. */
#pragma once

#include "base/list.h"
#include "base/problem.h"
#include "core/control/profile.h"
#include "setup/profile/calibration.h"

struct vehicle {
    char name[64]; /* the profile's, with no folder or ending */
    char title[128];
    struct calibrations calibrations;
    char flag_names[FLAG_COUNT][CIRCUIT_NAME_BYTES];
};

/* `overrides` are KEY=VALUE texts; those that name no calibration are left for the caller. */
bool vehicle_parse(const char *file_name, const char *text, struct text_list overrides,
                   struct vehicle *vehicle, struct profile *profile, struct problem *problem);
