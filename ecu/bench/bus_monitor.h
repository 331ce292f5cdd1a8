/* What the bench knows of the ECU, from its frames and its lists of codes. */
#pragma once

#include "bench/step.h"
#include "bench/watch.h"

/* Where evidence of the ECU comes from: each output, and for a DUT the reading of codes. */
enum {
    CODES_CHANNEL = OUTPUTS_MAX,
    CHANNEL_COUNT,
};

/* An output whose signal has no valid value. */
#define NO_OUTPUT INT32_MAX

struct snapshot {
    int32_t outputs[OUTPUTS_MAX];
    dtc_set active_codes;
    dtc_set stored_codes;
};

typedef void snapshot_change(void *context, int64_t time_us, const struct snapshot *before,
                             const struct snapshot *after);

struct bus_monitor {
    const struct setup *setup;
    struct table_row output_rows[OUTPUTS_MAX]; /* of several that carry one, the first */
    struct snapshot seen;
    int64_t heard_us[CHANNEL_COUNT]; /* -1 before the first time */
    int64_t stored_heard_us;         /* likewise; that of CODES_CHANNEL is for the active codes */
    GHashTable *watches;             /* by path */
    const struct com_message
        *last_message;     /* of an output or a watch, from the ECU; at first, the first output's */
    int64_t last_frame_us; /* when that came; -1 before */

    void *context;
    snapshot_change *changed;

    /* A DUT cannot be observed as a node can, so this is told as much as the frames show. */
    const struct node_observer *dut_observer;

    bool key_off;
    bool ac_requested;
};

void bus_monitor_start(struct bus_monitor *monitor, const struct setup *setup,
                       snapshot_change *changed, void *context);
void bus_monitor_free(struct bus_monitor *monitor);

/* It watches from the first call on. The path has been checked with watch_start. */
const struct watch *bus_monitor_watch(const struct bus_monitor *monitor, const char *path);

/* All that those steps name, since a frame that an action brings about may come before the step
 * that judges it. `steps` may be NULL. */
void bus_monitor_watch_steps(const struct bus_monitor *monitor, const GPtrArray *steps);

void bus_monitor_observe_dut(struct bus_monitor *monitor, const struct node_observer *observer);

void bus_monitor_see_ecu_frame(struct bus_monitor *monitor, int64_t time_us,
                               const struct frame *frame);
void bus_monitor_see_other_frame(struct bus_monitor *monitor, int64_t time_us,
                                 const struct frame *frame);
void bus_monitor_see_codes(struct bus_monitor *monitor, int64_t time_us, dtc_set active_codes,
                           dtc_set stored_codes);
