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
                             watch->message.protection->counter.length_bits > 0);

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
        return (struct channel){bench->node == NULL, NULL, monitor->heard_us[CODES_CHANNEL]};
    case SUBJECT_STORED_CODES:
        return (struct channel){bench->node == NULL, NULL, monitor->stored_heard_us};
    case SUBJECT_CAR_COOLANT: /* it is only as good as the fan speeds that the car has heard */
        return bench->node == NULL ? output_channel(monitor, OUTPUT_FAN1_SPEED) : none;
    case SUBJECT_ALIVE:
        return (struct channel){bench->node == NULL && monitor->last_message != NULL,
                                monitor->last_message, monitor->last_frame_us};
    default:
        return expectation->path != NULL ? watch_channel(bench, expectation) : none;
    }
}

static bool withholds_values(enum tx_fault fault)
{
    return fault == TX_SILENT || fault == TX_SHORT || fault == TX_LATE || fault == TX_DROP;
}

/* The next page after `page`, which may be NULL, that goes out whole and on time. */
static const struct tx_page *next_page_sent(const struct tx_scheduler *tx, size_t message,
                                            const struct tx_page *page)
{
    if (message >= tx->message_count || withholds_values(tx->messages[message].fault.kind)) {
        return NULL;
    }
    for (uint32_t at = page != NULL ? page->next : tx->messages[message].first_page; at != TX_NONE;
         at = tx->pages[at].next) {
        if (tx->pages[at].cycle_due_us != NEVER_US) {
            return &tx->pages[at];
        }
    }
    return NULL;
}

/* Our own sender of the message, and its place in the table; NULL if we send none of it. */
static const struct tx_scheduler *sender_of(const struct bench *bench,
                                            const struct com_message *message, size_t *place)
{
    *place = table_message_named(&bench->restbus.table, message->name);
    if (message->transmitter == SENT_BY_RESTBUS) {
        return &bench->restbus.tx;
    }
    return bench->node != NULL && !bench->node->unpowered && !bench->node->is_asleep
               ? &bench->node->tx
               : NULL;
}

bool is_being_sent(const struct bench *bench, struct channel channel)
{
    size_t place = 0;
    const struct tx_scheduler *tx =
        channel.message != NULL ? sender_of(bench, channel.message, &place) : NULL;

    return tx != NULL && next_page_sent(tx, place, NULL) != NULL;
}

bool channel_is_foreign(const struct bench *bench, struct channel channel)
{
    return bench->node == NULL ||
           (lineup_has_others(&bench->lineup) && channel.message != NULL &&
            channel.message->transmitter != SENT_BY_NODE && !is_being_sent(bench, channel));
}

static int64_t cycle_us_of(struct channel channel)
{
    return channel.message != NULL ? channel.message->cycle_us : CODES_PERIOD_US;
}

bool channel_is_on_time(const struct bench *bench, struct channel channel)
{
    return bench->programs != NULL && bench->lineup.bus == NULL && !bench->program_unpowered &&
           channel.heard_us >= 0 && bench->now_us - channel.heard_us <= cycle_us_of(channel);
}

static bool holds_what_was_seen(const struct bench *bench, const struct watch *watch)
{
    size_t place;
    const struct tx_scheduler *tx = sender_of(bench, &watch->message, &place);

    for (const struct tx_page *page = NULL;
         tx != NULL && (page = next_page_sent(tx, place, page)) != NULL;) {
        struct frame frame = tx_page_frame(tx, page);

        if (!page->outdated && watch_is_repeated_by(watch, &frame)) {
            return true;
        }
    }
    return false;
}

bool channel_is_up_to_date(const struct bench *bench, const struct expectation *expectation)
{
    size_t output = expectation->which;

    if (expectation->subject == SUBJECT_SIGNAL) {
        return holds_what_was_seen(bench, bus_monitor_watch(&bench->monitor, expectation->path));
    }
    if (expectation->subject != SUBJECT_OUTPUT ||
        !is_being_sent(bench, output_channel(&bench->monitor, output))) {
        return false;
    }
    const struct com_signal *signal = bench->monitor.output_rows[output].signal;

    return com_signal_raw_of(signal, bench->monitor.seen.outputs[output]) ==
           com_signal_raw_of(signal, bench->node->control.status.outputs[output]);
}

bool channel_has_skipped(const struct bench *bench, const struct expectation *expectation,
                         int64_t from_us)
{
    if (expectation->subject != SUBJECT_CYCLE && expectation->subject != SUBJECT_INTACT) {
        return false;
    }
    const struct watch *watch = bus_monitor_watch(&bench->monitor, expectation->path);
    size_t place;

    return watch->previous_us >= 0 && watch->heard_us - from_us >= watch->message.cycle_us &&
           sender_of(bench, &watch->message, &place) != NULL && place != MESSAGES_MAX;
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
    GString *text = g_string_new("no list of codes in answer to 19 02, nor by OBD-II or J1939");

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

char *describe_nothing_in_time(struct channel channel, int64_t time_allowed_us)
{
    if (channel.message == NULL || time_allowed_us >= 2 * channel.message->cycle_us) {
        return describe_silence(channel);
    }
    const struct frame *frame = &channel.message->start;

    return g_strdup_printf("no frame %0*X has shown that in time; %s comes every %.10g ms",
                           frame->extended ? 8 : 3, frame->id, channel.message->name,
                           (double)channel.message->cycle_us / US_PER_MS);
}
