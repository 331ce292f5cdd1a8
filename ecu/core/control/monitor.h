/* Watches the inputs and the control wires, and decides which trouble codes are active. */
#pragma once

#include "core/control/profile.h"
#include "core/control/stopwatch.h"

enum {
    WATCHED_INPUT_COUNT = INPUT_AC_PRESSURE + 1, /* the first four inputs */
};

struct control_wire {
    bool driver_on;
    double volts;
};

/* What the monitors look at in one step. */
struct evidence {
    const struct reading *readings;
    enum ignition ignition;
    struct control_wire wires[DRIVER_COUNT];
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
    dtc_set watched;
    dtc_set active;
    struct verdicts given;
    enum ignition ignition;
    int64_t paused_until_us;
    bool overheated;

    struct input_monitor inputs[WATCHED_INPUT_COUNT];
    int64_t overheated_since_us;
    int64_t wire_wrong_since_us[DRIVER_COUNT];
    int64_t fault_free_since_us[DTC_COUNT];
};

/* For one of the watched inputs. */
dtc_set codes_of_input(enum input input);

/* Watches those of the profile's codes whose input is bound. */
void monitors_start(struct monitors *monitors, const struct profile *profile,
                    const bool bound[INPUT_COUNT], int64_t now_us);

struct verdicts monitors_step(struct monitors *monitors,
                              const struct monitor_calibration *calibration,
                              const struct evidence *evidence, struct instant *instant);

/* After a clear these codes' verdicts are due again, and their control wires get a new trial. */
void monitors_clear(struct monitors *monitors, dtc_set codes);
