/* The keys of --set: the profile's calibrations, input timeouts, diagnostic IDs and the VIN. */
#pragma once

#include "setup/setup.h"

struct setting {
    char key[48];
    char value[64];
    const char *provenance; /* of a calibration; else "" */
};

/* Walks every key with its present value, from index 0. Returns false past the last. */
bool setting_at(const struct setup *setup, size_t index, struct setting *setting);

void settings_set_defaults(struct setup *setup);

/* Calibrations are only checked here: the profile reader has applied them. */
bool settings_apply(struct setup *setup, struct text_list assignments, struct problem *problem);

/* Fails if a diagnostic ID is also another of the node's IDs. */
bool settings_check_diag_ids(struct setup *setup, struct problem *problem);
