#include "core/com/table.h"

struct table_row table_find(const struct message_table *table, enum transmitter transmitter,
                            size_t slot)
{
    for (size_t i = 0; i < table->message_count; i++) {
        const struct com_message *message = &table->messages[i];

        for (size_t row = 0; message->transmitter == transmitter && row < message->signal_count;
             row++) {
            if (message->signals[row].slot == slot) {
                return (struct table_row){message, &message->signals[row]};
            }
        }
    }
    return (struct table_row){0};
}

/* Another source's counter runs apart, so it is not held against this one. */
static enum integrity check_integrity(const struct reception *rx, const struct com_message *message)
{
    struct counter_state unknown = {0};
    bool is_followed = rx->state != NULL && rx->state->messages[rx->message].source ==
                                                (rx->frame->id & message->source_mask);

    return protection_check(&message->protection,
                            is_followed ? &rx->state->messages[rx->message].counter : &unknown,
                            rx->frame);
}

/* Mixing two senders' readings would make the value jump between them. */
static bool follows_source(struct reception *rx, const struct com_message *message,
                           const struct com_signal *signal)
{
    struct rx_state *state = rx->state;
    uint32_t source = rx->frame->id & message->source_mask;
    uint32_t followed = state->slots[rx->slot].source;
    bool is_rival = state->slots[rx->slot].has_source && source != followed;

    if (is_rival && !state->messages[rx->message].had_rival) {
        state->messages[rx->message].had_rival = true;
        rx->notice = (struct rx_notice){NOTICE_TWO_SOURCES, rx->slot, followed, source};
    }
    if (is_rival && !signal->merges_sources && rx->now_us < state->slots[rx->slot].held_until_us) {
        return false;
    }
    state->slots[rx->slot].has_source = true;
    state->slots[rx->slot].source = source;
    state->slots[rx->slot].held_until_us = rx->now_us + message->source_hold_us;
    state->messages[rx->message].counter.known &= state->messages[rx->message].source == source;
    state->messages[rx->message].source = source;
    return true;
}

/* The first entry from `start` on that the frame belongs to; the table's count if there is none. */
static size_t find_message(const struct reception *rx, size_t start)
{
    const struct com_message *message = rx->table->messages + start;
    size_t index = start;

    while (index < rx->table->message_count &&
           (!id_filter_matches(&message->filter, rx->frame) || message->transmitter != rx->from)) {
        message++;
        index++;
    }
    return index;
}

static bool read_next_signal(struct reception *rx, const struct com_message *message)
{
    static const enum sample_cause causes[] = {[INTEGRITY_COUNTER_REPEATED] = CAUSE_COUNTER,
                                               [INTEGRITY_BAD_CHECKSUM] = CAUSE_CHECKSUM,
                                               [INTEGRITY_TOO_SHORT] = CAUSE_SHORT_FRAME};

    while (rx->next_signal < message->signal_count) {
        const struct com_signal *signal = &message->signals[rx->next_signal++];

        rx->slot = signal->slot;
        if (rx->slot != SLOT_CONSTANT && com_signal_read(signal, rx->frame, &rx->sample) &&
            (message->source_mask == 0 || rx->state == NULL ||
             follows_source(rx, message, signal))) {
            rx->sample.counter_jumped = rx->integrity == INTEGRITY_COUNTER_JUMPED;
            if (causes[rx->integrity] != CAUSE_NONE) {
                sample_reject(&rx->sample, causes[rx->integrity]);
            }
            return true;
        }
    }
    return false;
}

bool reception_next(struct reception *rx)
{
    size_t start = 0;

    while (rx->entry == NULL || !read_next_signal(rx, rx->entry)) {
        if (rx->entry != NULL) {
            if (!rx->entry->overlaps_later) {
                return false;
            }
            start = rx->message + 1;
        }
        size_t found = find_message(rx, start);

        if (found == rx->table->message_count) {
            return false;
        }
        rx->message = found;
        rx->entry = &rx->table->messages[found];
        rx->next_signal = 0;
        rx->integrity =
            is_protected(&rx->entry->protection) ? check_integrity(rx, rx->entry) : INTEGRITY_OK;
    }
    return true;
}
