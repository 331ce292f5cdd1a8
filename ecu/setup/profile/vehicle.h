/* What a profile says for people alone: its names, and where its numbers came from. */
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
