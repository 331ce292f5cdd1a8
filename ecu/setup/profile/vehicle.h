/* A profile as it was read: the rows that the core's profile points to, and what is for people
 * alone, its names and where its numbers came from. */
#pragma once

#include <glib.h>

#include "base/list.h"
#include "base/problem.h"
#include "core/control/profile.h"
#include "setup/profile/calibration.h"

struct own_input {
    long line;
    bool has_id; /* of a message that carries it alone, if nothing else feeds it */
    uint32_t id;
};

struct vehicle {
    const char *file_name; /* as the user gave it */
    char name[64];         /* the profile's, with no folder or ending */
    char title[128];
    char *text;
    struct calibrations calibrations;
    char flag_names[FLAG_COUNT][CIRCUIT_NAME_BYTES];
    struct own_input own_inputs[INPUTS_MAX]; /* by input; zeroes for the built-in ones */

    /* What the profile points to, beside the calibrations. */
    struct input_info inputs[INPUTS_MAX];
    struct input_dtcs input_dtcs[INPUTS_MAX];
    struct threshold_switch switches[PROFILE_SWITCHES_MAX];
    struct sense senses[PROFILE_SENSES_MAX];
    struct rule rules[PROFILE_RULES_MAX];
    struct duty_curve curves[PROFILE_CURVES_MAX];
    struct after_run_start after_run_starts[AFTER_RUN_LINES_MAX];
    struct after_run_end after_run_ends[AFTER_RUN_LINES_MAX];
    GArray *parts;
    GPtrArray *net_names;
    GStringChunk *names;
};
