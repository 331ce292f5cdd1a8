#include "bench/bus_monitor.h"

#include <math.h>
#include <string.h>

#include "setup/profile/rows.h"

enum {
    CODE_LIST_HEADER_BYTES = 3, /* 59 02, and the status bits that the ECU supports */
    CODE_RECORD_BYTES = 4,      /* the code, its failure type, its status */
};

void bus_monitor_start(struct bus_monitor *monitor, const struct node_setup *setup)
{
    *monitor = (struct bus_monitor){.setup = setup, .last_frame_us = -1};
    for (size_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        monitor->heard_us[channel] = -1;
    }
}

static void tell_dut_observer(const struct bus_monitor *monitor, int64_t time_us)
{
    if (monitor->dut_observer == NULL) {
        return;
    }
    struct status status = {
        .active_codes = monitor->seen.active_codes & ~FOREIGN_CODE,
        .stored_codes = monitor->seen.stored_codes & ~FOREIGN_CODE,
        .flags = (monitor->key_off ? 0 : flag_bit(FLAG_KEY_ON)) |
                 (monitor->ac_requested ? flag_bit(FLAG_AC_REQUEST) : 0),
    };

    memcpy(status.outputs, monitor->seen.outputs, sizeof status.outputs);
    monitor->dut_observer->changed(monitor->dut_observer->context, time_us, &status);
}

void bus_monitor_observe_dut(struct bus_monitor *monitor, const struct node_observer *observer)
{
    monitor->dut_observer = observer;
    tell_dut_observer(monitor, 0);
}

static void see(struct bus_monitor *monitor, int64_t time_us, const struct snapshot *snapshot)
{
    if (memcmp(&monitor->seen, snapshot, sizeof *snapshot) != 0) {
        if (monitor->changed != NULL) {
            monitor->changed(monitor->context, time_us, &monitor->seen, snapshot);
        }
        monitor->seen = *snapshot;
        tell_dut_observer(monitor, time_us);
    }
}

void bus_monitor_see_ecu_frame(struct bus_monitor *monitor, int64_t time_us,
                               const struct frame *frame)
{
    const struct message_table *table = &monitor->setup->table;
    struct reception rx = {.table = table, .from = SENT_BY_NODE, .frame = frame};
    struct snapshot snapshot = monitor->seen;

    while (reception_next(&rx) && frame->length >= table->messages[rx.message].start.length) {
        double value = rx.sample.value;

        snapshot.outputs[rx.slot - SLOT_FIRST_OUTPUT] =
            fabs(value) < INT32_MAX ? (int32_t)lrint(value) : INT32_MAX;
        monitor->heard_us[rx.message] = monitor->last_frame_us = time_us;
    }
    see(monitor, time_us, &snapshot);
}

static void follow_switch(struct bus_monitor *monitor, int64_t time_us, bool *state, bool seen)
{
    if (*state != seen) {
        *state = seen;
        tell_dut_observer(monitor, time_us);
    }
}

void bus_monitor_see_restbus_frame(struct bus_monitor *monitor, int64_t time_us,
                                   const struct frame *frame)
{
    const struct node_setup *setup = monitor->setup;
    struct reception rx = {.table = &setup->table, .from = SENT_BY_RESTBUS, .frame = frame};

    while (monitor->dut_observer != NULL && reception_next(&rx)) {
        enum input input = rx.slot;
        struct sample sample = sample_checked(&setup->profile.inputs[input], rx.sample);

        monitor->dut_observer->sampled(monitor->dut_observer->context, time_us, input, sample);
        if (sample.quality == SAMPLE_VALID && input == INPUT_IGNITION) {
            follow_switch(monitor, time_us, &monitor->key_off, sample.value < IGNITION_RUN);
        } else if (sample.quality == SAMPLE_VALID && input == INPUT_AC_REQUEST) {
            follow_switch(monitor, time_us, &monitor->ac_requested, sample.value != 0);
        }
    }
}

void bus_monitor_see_codes(struct bus_monitor *monitor, int64_t time_us, dtc_set active_codes,
                           dtc_set stored_codes)
{
    if (active_codes != monitor->seen.active_codes || stored_codes != monitor->seen.stored_codes) {
        struct snapshot snapshot = monitor->seen;

        snapshot.active_codes = active_codes;
        snapshot.stored_codes = stored_codes;
        see(monitor, time_us, &snapshot);
    }
}

bool bus_monitor_see_code_list(struct bus_monitor *monitor, int64_t time_us,
                               const struct message *reply, bool key_off)
{
    /* "Failed" outlives a key cycle, where "active" ends with it. */
    const unsigned failing_now = DTC_FAILED | DTC_FAILED_THIS_CYCLE;
    dtc_set active_codes = 0;
    dtc_set stored_codes = 0;

    if (reply->length % CODE_RECORD_BYTES != CODE_LIST_HEADER_BYTES ||
        read_big_endian(reply->bytes, 2) != 0x5902) {
        return false;
    }
    unsigned supported = reply->bytes[2] | DTC_FAILED;

    for (size_t at = CODE_LIST_HEADER_BYTES; at < reply->length; at += CODE_RECORD_BYTES) {
        dtc_set code =
            dtc_bit(dtc_with_code(&monitor->setup->profile, read_big_endian(reply->bytes + at, 2)));
        unsigned status = reply->bytes[at + CODE_RECORD_BYTES - 1];

        active_codes |= !key_off && (~status & failing_now & supported) == 0 ? code : 0;
        stored_codes |= (status & DTC_STORED) != 0 ? code : 0;
    }
    bus_monitor_see_codes(monitor, time_us, active_codes, stored_codes);
    return true;
}
