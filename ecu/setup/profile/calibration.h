/* A profile's numbers, each with its key, its unit and where it came from. */
#pragma once

#include "base/names.h"
#include "base/problem.h"
#include "core/control/calibration_check.h"

enum {
    CALIBRATION_KEYS_MAX = 69,
    /* With one for each place where a profile can have a number, and a few constants. */
    CALIBRATIONS_MAX = CALIBRATION_KEYS_MAX + 4 * PROFILE_SWITCHES_MAX +
                       2 * CURVE_POINTS_MAX * PROFILE_CURVES_MAX + AFTER_RUN_LINES_MAX + DTCS_MAX +
                       CIRCUIT_PARTS_MAX + 9,
};

enum provenance {
    FROM_USER,
    FROM_MANUAL,
    FROM_ASSUMPTION,
};

struct calibration {
    char key[48]; /* "" for a number that is written where it is used */
    enum quantity quantity;
    char written[48]; /* as typed: "225 psi" */
    enum provenance provenance;
    long line;       /* 0 for a default */
    size_t value_at; /* in the profile's text: its number, unit and mark */
    size_t value_bytes;
    double file_value; /* before any --set */
    bool overridden;
    bool used;
    const char *limited_by; /* for messages: "CoolantTemp", "a delay" */
    const char *needs;      /* of a timer that this vehicle cannot work: what it lacks */
};

/* Each array goes by calibration_index. The keys come first. */
struct calibrations {
    struct calibration items[CALIBRATIONS_MAX];
    double values[CALIBRATIONS_MAX]; /* the profile's block */
    struct calibration_limits limits[CALIBRATIONS_MAX];
    calibration_index key_count;
    calibration_index count;
};

/* "user", "manual" or "assumed". */
const char *provenance_word(enum provenance provenance);

/* Starts with those that every vehicle has, and with those of PWM if it has that. */
void calibrations_init(struct calibrations *calibrations, bool has_pwm);

/* Sets a default. */
void calibration_assume(struct calibrations *calibrations, calibration_index key, double value);

/* Adds a number with no key, after the last key has been defined. */
calibration_index calibration_add(struct calibrations *calibrations, enum quantity quantity,
                                  double value);

/* Finds the key that `nearest` was made for. */
bool calibration_find(const struct calibrations *calibrations, struct nearest *nearest,
                      calibration_index *key);

/* From a profile's line. `text` is a number, its unit, and perhaps "manual" or "assumed". */
bool calibration_define(struct calibrations *calibrations, const char *key, char *text,
                        size_t text_at, long line, struct problem *problem);

/* A new value for the key, as --set and the step take it. */
bool calibration_parse(const struct calibrations *calibrations, calibration_index key,
                       const char *text, double *value, struct problem *problem);
bool calibration_override(struct calibrations *calibrations, calibration_index key,
                          const char *text, struct problem *problem);

/* Its key, or "the value". */
const char *calibration_name(const struct calibration *calibration);
