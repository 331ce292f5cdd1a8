/* A profile's named numbers, each with where it came from. */
#pragma once

#include "base/names.h"
#include "base/problem.h"
#include "core/control/input.h"

enum {
    CALIBRATIONS_MAX = 68,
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
    long line; /* 0 for a default */
    bool overridden;
    bool used;
};

struct calibrations {
    struct calibration items[CALIBRATIONS_MAX];
    size_t count;
};

/* "user", "manual" or "assumed". */
const char *provenance_word(enum provenance provenance);

/* Starts with those that every vehicle has, and with those of PWM if it has that. */
void calibrations_init(struct calibrations *calibrations, bool has_pwm);

/* Sets a default. */
void calibration_assume(struct calibration *calibration, double value);

/* Finds the key that `nearest` was made for. Returns NULL if there is none. */
struct calibration *calibration_find(struct calibrations *calibrations, struct nearest *nearest);

/* From a profile's line. `text` is a number, its unit, and perhaps "manual" or "assumed". */
bool calibration_define(struct calibrations *calibrations, const char *key, char *text, long line,
                        struct problem *problem);

bool calibration_override(struct calibration *calibration, const char *text,
                          struct problem *problem);
