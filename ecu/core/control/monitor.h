/* Watches the inputs and the control wires, and decides which trouble codes are active. */
#pragma once

#include "core/control/profile.h"
#include "core/control/stopwatch.h"

/* What the monitors look at in one step. */
struct evidence {
    const struct reading *readings;
    enum ignition ignition;
    struct driver_pin wires[DRIVER_COUNT];
};

/* News for the fault memory. Each verdict is given once. */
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
    dtc_set watched;
    dtc_set active;
    struct verdicts given;
    enum ignition ignition;
    int64_t paused_until_us;
    bool overheated;

    struct input_monitor inputs[INPUTS_MAX];
    int64_t overheated_since_us;
    int64_t wire_wrong_since_us[DRIVER_COUNT];
    int64_t fault_free_since_us[DTCS_MAX];
};

/* Watches those of the profile's codes whose input is bound. */
void monitors_start(struct monitors *monitors, const struct profile *profile,
                    const bool bound[INPUTS_MAX], int64_t now_us);

struct verdicts monitors_step(struct monitors *monitors, const struct evidence *evidence,
                              struct instant *instant);

/* After a clear these codes' verdicts are due again, and their control wires get a new trial. */
void monitors_clear(struct monitors *monitors, dtc_set codes);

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
