/* On a bus there is no node to observe. This tells an observer as much as the frames show. */
#pragma once

#include "scenario/failure_trace.h"

/* Set the first two fields; with no observer it does nothing. */
struct bus_monitor {
    const struct node_observer *observer;
    const struct node_setup *setup;
    bool key_off;
    bool ac_requested;
};

void bus_monitor_see_sent_frame(struct bus_monitor *bus_monitor, int64_t time_us,
                                const struct frame *frame, const struct snapshot *seen);
void bus_monitor_see_change(const struct bus_monitor *bus_monitor, int64_t time_us,
                            const struct snapshot *seen);
