/* A profile's named numbers, each with where it came from. */
#pragma once

#include <stddef.h>

#include "core/control/input.h"
#include "host/text/problem.h"

enum {
    CALIBRATIONS_MAX = 64,
};

enum provenance {
    FROM_USER,
    FROM_MANUAL,
    FROM_ASSUMPTION,
};

struct calibration {
    char key[48];
    enum quantity quantity;
    double value;     /* in the node's own unit */
    char written[48]; /* as typed: "225 psi" */
    enum provenance provenance;
    long line; /* 0 for a default or an override */
    bool used;
};

struct calibrations {
    struct calibration items[CALIBRATIONS_MAX];
    size_t count;
};

/* "user", "manual" or "assumed". */
const char *provenance_word(enum provenance provenance);
