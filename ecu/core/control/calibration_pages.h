/* A running node's calibrations, kept as an ECU keeps them: the profile's block is the reference
 * page, which never changes, and changes go to a working page. The rules run on one of the two. */
#pragma once

#include "core/can/arena.h"
#include "core/control/calibration_check.h"

struct calibration_pages {
    const struct profile *profile;
    double *in_use; /* a copy of one page, so that the rules need not follow a switch */
    double *working;
    double *draft;
    void *trial_storage; /* NULL unless a key is a part's resistance or speed */
    bool uses_reference;
    uint32_t revision; /* moves whenever `in_use` does */
};

struct calibration_change {
    calibration_index key;
    double value;
};

struct calibration_pages calibration_pages_in(struct arena *arena, const struct profile *profile);

/* Runs on the working page, as a copy of this checked block. */
void calibration_pages_start(struct calibration_pages *pages, const double *calibration);

/* Makes all of the changes to the working page, or none. `draft` then holds what was asked for. */
struct calibration_error calibration_pages_change(struct calibration_pages *pages,
                                                  const struct calibration_change *changes,
                                                  size_t count);

/* Copies the reference page over the working one. */
void calibration_pages_revert(struct calibration_pages *pages);
void calibration_pages_use(struct calibration_pages *pages, bool reference);
