#include "scenario/channel.h"

#include "base/units.h"
#include "setup/map/message_fault.h"

#define SILENCE_MIN_US US_PER_S
#define CODES_SILENCE_US (2 * TESTER_PATIENCE_US)

enum {
    SILENCE_CYCLES = 5,
};

static struct channel output_channel(const struct bus_monitor *monitor, size_t output)
{
    return (struct channel){true, monitor->output_rows[output].message, monitor->heard_us[output]};
}

static struct channel watch_channel(const struct bench *bench,
                                    const struct expectation *expectation)
{
    const struct watch *watch = bus_monitor_watch(&bench->monitor, expectation->path);
    bool takes_two_frames = expectation->subject == SUBJECT_CYCLE ||
                            (expectation->subject == SUBJECT_INTACT &&
                             watch->message.protection.counter.length_bits > 0);

    return (struct channel){true, &watch->message,
                            takes_two_frames ? watch->previous_us : watch->heard_us};
}

struct channel channel_of(const struct bench *bench, const struct expectation *expectation)
{
    const struct bus_monitor *monitor = &bench->monitor;
    const struct channel none = {0};

    switch (expectation->subject) {
    case SUBJECT_OUTPUT:
        return output_channel(monitor, expectation->which);
    case SUBJECT_ACTIVE_CODES:
    case SUBJECT_STORED_CODES:
        return (struct channel){bench->node == NULL, NULL, monitor->heard_us[CODES_CHANNEL]};
    case SUBJECT_CAR_COOLANT: /* it is only as good as the fan speeds that the car has heard */
        return bench->node == NULL ? output_channel(monitor, OUTPUT_FAN1_SPEED) : none;
    case SUBJECT_ALIVE:
        return (struct channel){bench->node == NULL && monitor->last_message != NULL,
                                monitor->last_message, monitor->last_frame_us};
    default:
        return expectation->path != NULL ? watch_channel(bench, expectation) : none;
    }
}

static bool sends_whole_frames(const struct tx_scheduler *tx, size_t message)
{
    return tx->faults[message] != TX_SILENT && tx->faults[message] != TX_SHORT;
}

static bool holds_what_was_seen(const struct tx_scheduler *tx, const struct watch *watch)
{
    size_t message = table_message_named(tx->table, watch->message.name);

    for (const struct tx_page *page = tx->pages; page < tx->pages + tx->page_count; page++) {
        if (page->message == message && page->cycle_due_us != NEVER_US && !page->outdated &&
            watch_raw_in(watch, &page->frame) == watch->raw) {
            return sends_whole_frames(tx, message);
        }
    }
    return false;
}

bool channel_is_up_to_date(const struct bench *bench, const struct expectation *expectation)
{
    const struct node *node = bench->node;
    size_t output = expectation->which;

    if (node == NULL) {
        return false;
    }
    if (expectation->subject == SUBJECT_SIGNAL) {
        const struct watch *watch = bus_monitor_watch(&bench->monitor, expectation->path);

        return (!node->unpowered && holds_what_was_seen(&node->tx, watch)) ||
               holds_what_was_seen(&bench->restbus, watch);
    }
    if (expectation->subject != SUBJECT_OUTPUT || node->unpowered) {
        return false;
    }
    struct table_row row = bench->monitor.output_rows[output];

    return sends_whole_frames(&node->tx, (size_t)(row.message - node->setup->table.messages)) &&
           com_signal_raw_of(row.signal, bench->monitor.seen.outputs[output]) ==
               com_signal_raw_of(row.signal, node->control.status.outputs[output]);
}

bool channel_is_silent(struct channel channel, int64_t from_us, int64_t now_us)
{
    int64_t limit_us = channel.message == NULL
                           ? CODES_SILENCE_US
                           : later_us(SILENCE_CYCLES * channel.message->cycle_us, SILENCE_MIN_US);

    return channel.exists && now_us - later_us(channel.heard_us, from_us) > limit_us;
}

char *describe_silence(struct channel channel)
{
    GString *text = g_string_new("no list of codes in answer to 19 02");

    if (channel.message != NULL) {
        const struct frame *frame = &channel.message->start;

        g_string_printf(text, "no frame %0*X of %d bytes", frame->extended ? 8 : 3, frame->id,
                        frame->length);
    }
    if (channel.heard_us >= 0) {
        g_string_append_printf(text, " since %.3f s", in_seconds(channel.heard_us));
    }
    g_string_append(text, "; is the ECU running, on this bus and with these IDs?");
    return g_string_free(text, false);
}
