#include "bench/bus_monitor.h"

#include <string.h>

void bus_monitor_see_change(const struct bus_monitor *bus_monitor, int64_t time_us,
                            const struct snapshot *seen)
{
    struct status status = {
        .active_codes = seen->active_codes & ~FOREIGN_CODE,
        .stored_codes = seen->stored_codes & ~FOREIGN_CODE,
        .flags = (bus_monitor->key_off ? 0 : flag_bit(FLAG_KEY_ON)) |
                 (bus_monitor->ac_requested ? flag_bit(FLAG_AC_REQUEST) : 0),
    };

    if (bus_monitor->observer != NULL) {
        memcpy(status.outputs, seen->outputs, sizeof status.outputs);
        bus_monitor->observer->changed(bus_monitor->observer->context, time_us, &status);
    }
}

/* Returns whether the flags have changed. */
static bool follow_switches(struct bus_monitor *bus_monitor, enum input input, double value)
{
    struct bus_monitor before = *bus_monitor;

    if (input == INPUT_IGNITION) {
        bus_monitor->key_off = value < IGNITION_RUN;
    } else if (input == INPUT_AC_REQUEST) {
        bus_monitor->ac_requested = value != 0;
    }
    return bus_monitor->key_off != before.key_off ||
           bus_monitor->ac_requested != before.ac_requested;
}

void bus_monitor_see_sent_frame(struct bus_monitor *bus_monitor, int64_t time_us,
                                const struct frame *frame, const struct snapshot *seen)
{
    const struct node_setup *setup = bus_monitor->setup;
    struct reception rx = {.table = &setup->table, .from = SENT_BY_RESTBUS, .frame = frame};

    while (bus_monitor->observer != NULL && reception_next(&rx)) {
        enum input input = rx.slot;
        struct sample sample = sample_checked(&setup->profile.inputs[input], rx.sample);

        bus_monitor->observer->sampled(bus_monitor->observer->context, time_us, input, sample);
        if (sample.quality == SAMPLE_VALID && follow_switches(bus_monitor, input, sample.value)) {
            bus_monitor_see_change(bus_monitor, time_us, seen);
        }
    }
}
