/* What the bench knows of the ECU, from its frames and its lists of codes. */
#pragma once

#include "bench/step.h"

/* Where news of the ECU comes from: each output message, and for a DUT the reading of codes. */
enum {
    CODES_CHANNEL = MESSAGES_MAX,
    CHANNEL_COUNT,
};

struct snapshot {
    int32_t outputs[OUTPUTS_MAX];
    dtc_set active_codes;
    dtc_set stored_codes;
};

struct bus_monitor {
    const struct node_setup *setup;
    struct snapshot seen;
    int64_t heard_us[CHANNEL_COUNT]; /* -1 before the first time */
    int64_t last_frame_us;           /* of any output message; likewise */

    /* The caller may set these. A DUT cannot be observed as a node can, so `dut_observer` is told
     * as much as the frames show. */
    void *context;
    void (*changed)(void *context, int64_t time_us, const struct snapshot *before,
                    const struct snapshot *after);
    const struct node_observer *dut_observer;

    bool key_off;
    bool ac_requested;
};

void bus_monitor_start(struct bus_monitor *monitor, const struct node_setup *setup);
void bus_monitor_observe_dut(struct bus_monitor *monitor, const struct node_observer *observer);

void bus_monitor_see_ecu_frame(struct bus_monitor *monitor, int64_t time_us,
                               const struct frame *frame);
void bus_monitor_see_restbus_frame(struct bus_monitor *monitor, int64_t time_us,
                                   const struct frame *frame);
void bus_monitor_see_codes(struct bus_monitor *monitor, int64_t time_us, dtc_set active_codes,
                           dtc_set stored_codes);

/* Returns whether it was a reply to ReadDTCInformation by status mask. */
bool bus_monitor_see_code_list(struct bus_monitor *monitor, int64_t time_us,
                               const struct message *reply, bool key_off);
