#include "core/com/table.h"

#include <string.h>

enum {
    KEY_EXTENDED_BIT = 29,
    KEY_SIDE_BIT = 30,
    KEY_MASK_BIT = 32, /* the mask is on top, so that filters with the same one are neighbours */
};

static uint64_t key_of(uint32_t mask, enum transmitter transmitter, bool extended, uint32_t id)
{
    return (uint64_t)mask << KEY_MASK_BIT | (uint64_t)transmitter << KEY_SIDE_BIT |
           (uint64_t)extended << KEY_EXTENDED_BIT | (id & mask);
}

static uint32_t mask_of(const struct table_key *entry)
{
    return (uint32_t)(entry->key >> KEY_MASK_BIT);
}

/* The first that is not below `key`. */
static size_t search_keys(const struct message_table *table, uint64_t key)
{
    size_t low = 0;

    for (size_t high = table->message_count; low < high;) {
        size_t middle = (low + high) / 2;

        if (table->keys[middle].key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

struct com_message *table_append(struct message_table *table, const struct com_message *message)
{
    const struct id_filter *filter = &message->filter;
    uint64_t key = key_of(filter->mask, message->transmitter, filter->extended, filter->id);
    struct table_key *entry = &table->keys[search_keys(table, key + 1)];
    size_t place = table->message_count++;

    memmove(entry + 1, entry, (size_t)(table->keys + place - entry) * sizeof *entry);
    *entry = (struct table_key){key, (uint16_t)place};
    for (size_t i = 0; i < place; i++) {
        struct com_message *earlier = &table->messages[i];

        earlier->overlaps_later |=
            ((earlier->filter.id ^ filter->id) & earlier->filter.mask & filter->mask) == 0;
    }
    table->messages[place] = *message;
    return &table->messages[place];
}

size_t table_match(const struct message_table *table, enum transmitter transmitter,
                   const struct frame *frame, size_t start)
{
    const struct table_key *keys = table->keys;
    size_t count = table->message_count;
    size_t first = count;

    for (size_t group = 0; group < count && frame->type == FRAME_DATA;) {
        uint32_t mask = mask_of(&keys[group]);
        uint64_t key = key_of(mask, transmitter, frame->extended, frame->id);

        for (size_t at = search_keys(table, key); at < count && keys[at].key == key; at++) {
            if (keys[at].message >= start && keys[at].message < first) {
                first = keys[at].message;
            }
        }
        group = mask == mask_of(&keys[count - 1])
                    ? count
                    : search_keys(table, ((uint64_t)mask + 1) << KEY_MASK_BIT);
    }
    return first;
}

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

struct rx_state rx_state_in(struct arena *arena, const struct message_table *table)
{
    struct rx_state state = {.message_count = table->message_count};

    /* Only a message that can have several senders needs its slots followed. */
    for (size_t i = 0; i < table->message_count; i++) {
        const struct com_message *message = &table->messages[i];

        for (size_t row = 0; message->source_mask != 0 && row < message->signal_count; row++) {
            size_t slot = message->signals[row].slot;

            if (slot != SLOT_CONSTANT && slot >= state.slot_count) {
                state.slot_count = slot + 1;
            }
        }
    }
    ARENA_TAKE(arena, state.messages, state.message_count);
    ARENA_TAKE(arena, state.slots, state.slot_count);
    return state;
}

void rx_state_clear(struct rx_state *state)
{
    memset(state->messages, 0, state->message_count * sizeof *state->messages);
    memset(state->slots, 0, state->slot_count * sizeof *state->slots);
}

/* Another source's counter runs apart, so it is not held against this one. */
static enum integrity check_integrity(const struct reception *rx, const struct com_message *message)
{
    struct counter_state unknown = {0};
    bool is_followed = rx->state != NULL && rx->state->messages[rx->message].source ==
                                                (rx->frame->id & message->source_mask);

    return protection_check(message->protection,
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

static bool is_for_receiver(const struct reception *rx, const struct com_message *message)
{
    return !message->filter.has_destination ||
           j1939_reaches(rx->frame->id, message->has_placeholder && rx->state != NULL
                                            ? rx->state->j1939_address
                                            : j1939_destination(message->filter.id));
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
        size_t found = table_match(rx->table, rx->from, rx->frame, start);

        if (found == rx->table->message_count) {
            return false;
        }
        rx->message = found;
        rx->entry = &rx->table->messages[found];
        if (!is_for_receiver(rx, rx->entry)) {
            rx->next_signal = rx->entry->signal_count;
            continue;
        }
        rx->next_signal = 0;
        rx->integrity =
            is_protected(rx->entry->protection) ? check_integrity(rx, rx->entry) : INTEGRITY_OK;
    }
    return true;
}
