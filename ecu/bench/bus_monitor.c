#include "bench/bus_monitor.h"

#include <math.h>
#include <string.h>

void bus_monitor_start(struct bus_monitor *monitor, const struct setup *setup,
                       snapshot_change *changed, void *context)
{
    *monitor = (struct bus_monitor){
        .setup = setup,
        .changed = changed,
        .context = context,
        .last_frame_us = -1,
        .stored_heard_us = -1,
        .watches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    for (size_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        monitor->heard_us[channel] = -1;
    }
    for (size_t output = output_count; output-- > 0;) {
        struct table_row row = table_find(&setup->node.table, SENT_BY_NODE, output_slot(output));

        monitor->output_rows[output] = row;
        monitor->last_message = row.message != NULL ? row.message : monitor->last_message;
    }
}

void bus_monitor_free(struct bus_monitor *monitor)
{
    g_hash_table_unref(monitor->watches);
}

const struct watch *bus_monitor_watch(const struct bus_monitor *monitor, const char *path)
{
    struct watch *watch = g_hash_table_lookup(monitor->watches, path);
    struct problem checked;

    if (watch == NULL) {
        watch = g_new(struct watch, 1);
        watch_start(watch, monitor->setup, path, &checked);
        g_hash_table_insert(monitor->watches, g_strdup(path), watch);
    }
    return watch;
}

void bus_monitor_watch_steps(const struct bus_monitor *monitor, const GPtrArray *steps)
{
    for (size_t i = 0; steps != NULL && i < steps->len; i++) {
        const struct step *step = steps->pdata[i];

        for (size_t each = 0; each < step->expectations->len; each++) {
            if (expectation_at(step, each)->path != NULL) {
                bus_monitor_watch(monitor, expectation_at(step, each)->path);
            }
        }
    }
}

/* Returns the frame's message, if a watch has it. */
static const struct com_message *show_to_watches(struct bus_monitor *monitor, int64_t time_us,
                                                 const struct frame *frame)
{
    const struct com_message *message = NULL;
    GHashTableIter each;
    void *watch;

    if (g_hash_table_size(monitor->watches) == 0) {
        return NULL;
    }
    g_hash_table_iter_init(&each, monitor->watches);
    while (g_hash_table_iter_next(&each, NULL, &watch)) {
        message = watch_see(watch, time_us, frame) ? &((struct watch *)watch)->message : message;
    }
    return message;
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
        monitor->changed(monitor->context, time_us, &monitor->seen, snapshot);
        monitor->seen = *snapshot;
        tell_dut_observer(monitor, time_us);
    }
}

void bus_monitor_see_ecu_frame(struct bus_monitor *monitor, int64_t time_us,
                               const struct frame *frame)
{
    struct snapshot snapshot = monitor->seen;
    const struct com_message *message = show_to_watches(monitor, time_us, frame);

    for (size_t output = 0; output < output_count; output++) {
        const struct table_row *row = &monitor->output_rows[output];
        struct sample sample;

        if (row->message != NULL && id_filter_matches(&row->message->filter, frame) &&
            frame->length >= row->message->start.length &&
            com_signal_read(row->signal, frame, &sample)) {
            snapshot.outputs[output] =
                fabs(sample.value) < NO_OUTPUT ? (int32_t)lrint(sample.value) : NO_OUTPUT;
            monitor->heard_us[output] = time_us;
            message = row->message;
        }
    }
    if (message != NULL) {
        monitor->last_message = message;
        monitor->last_frame_us = time_us;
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

void bus_monitor_see_other_frame(struct bus_monitor *monitor, int64_t time_us,
                                 const struct frame *frame)
{
    const struct node_setup *setup = &monitor->setup->node;
    struct reception rx = {.table = &setup->table, .from = SENT_BY_RESTBUS, .frame = frame};

    show_to_watches(monitor, time_us, frame);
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
