/* Watches the inputs, the control wires and the profile's own conditions, and decides which
 * trouble codes are active. */
#pragma once

#include "core/control/profile.h"
#include "core/control/stopwatch.h"

/* What the monitors look at in one step. */
struct evidence {
    const struct reading *readings;
    enum ignition ignition;
    flag_set flags;
    struct pins pins;
};

/* Test results for the fault memory. Each verdict is given once. */
struct verdicts {
    dtc_set failed;
    dtc_set passed;
};

struct input_monitor {
    struct stopwatch invalid_time;
    int64_t good_since_us;
};

struct monitors {
    const struct profile *profile;
    const double *calibration;
    dtc_set watched;
    dtc_set active;
    struct verdicts given;
    enum ignition ignition;
    int64_t paused_since_us;  /* NEVER_US once the pause is over */
    int64_t suspect_since_us; /* a fault that the fan must answer has no active code yet */
    int64_t unsuspected_since_us;
    int64_t answered_since_us; /* of such a fault whose code has since set */
    int64_t key_off_since_us;
    bool overheated;

    struct input_monitor inputs[INPUTS_MAX];
    int64_t faulty_since_us[DTCS_MAX]; /* of the timed codes */
    int64_t fault_free_since_us[DTCS_MAX];
};

/* Watches those of the profile's codes whose input is bound. */
void monitors_start(struct monitors *monitors, const struct profile *profile,
                    const double *calibration, const bool bound[INPUTS_MAX], int64_t now_us);

struct verdicts monitors_step(struct monitors *monitors, const struct evidence *evidence,
                              struct instant *instant);

/* What is wrong with the code's control wire; FAILURE_UNSPECIFIED if nothing is, or it has none. */
enum failure_type failure_type_of(const struct monitors *monitors, const struct evidence *evidence,
                                  enum dtc dtc);

/* After a clear these codes' verdicts are due again, and their control wires get a new trial. */
void monitors_clear(struct monitors *monitors, dtc_set codes);

/* How far a fault has come on the way to its code: 0 for no fault, and below 1 until it sets. A
 * lost input has no such stage. */
double monitors_progress(const struct monitors *monitors, const struct reading *readings,
                         enum dtc dtc, int64_t now_us);

/* What must happen before an active code heals. */
enum heal_wait {
    WAITS_FOR_REPAIR,           /* its fault is still there */
    WAITS_FOR_TIME,             /* its fault is gone, and must stay so until `until_us` */
    WAITS_FOR_PAUSE,            /* the monitors rest until `until_us` */
    WAITS_FOR_KEY_OFF_OR_CLEAR, /* the forced fan could hide its fault */
};

struct healing {
    enum heal_wait wait;
    int64_t until_us;
};

struct healing monitors_healing(const struct monitors *monitors, enum dtc dtc, int64_t now_us);
