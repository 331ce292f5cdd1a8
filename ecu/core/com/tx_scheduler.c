#include "core/com/tx_scheduler.h"

#include <math.h>
#include <string.h>

#include "core/com/crc8.h"

/* A chattering input must not make the node flood the bus. The restbus sends what it is told. */
#define NODE_EXTRA_GAP_US (10 * US_PER_MS)

static int64_t due_us_of(const struct tx_page *page)
{
    return earlier_us(page->cycle_due_us, page->extra_due_us);
}

static void find_deadline(struct tx_scheduler *tx)
{
    tx->deadline_us = NEVER_US;
    for (size_t i = 0; i < tx->page_count; i++) {
        tx->deadline_us = earlier_us(tx->deadline_us, due_us_of(&tx->pages[i]));
    }
}

static struct tx_page *add_page(struct tx_scheduler *tx, uint8_t message, int64_t due_us)
{
    struct tx_page *page = &tx->pages[tx->page_count++];

    *page = (struct tx_page){.message = message,
                             .frame = tx->table->messages[message].start,
                             .cycle_due_us = due_us,
                             .extra_due_us = NEVER_US};
    return page;
}

static void place_signal(struct tx_scheduler *tx, uint8_t index, const struct com_signal *signal)
{
    const struct com_message *message = &tx->table->messages[index];

    for (size_t i = 0; i < tx->page_count; i++) {
        if (tx->pages[i].message == index && com_signal_is_selected(signal, &tx->pages[i].frame)) {
            return;
        }
    }
    struct tx_page *page = add_page(tx, index, NEVER_US);

    com_signal_select(signal, &page->frame);
    for (size_t row = 0; row < message->signal_count; row++) {
        page->carries[message->signals[row].slot] |=
            com_signal_is_selected(&message->signals[row], &page->frame);
    }
}

static void add_pages(struct tx_scheduler *tx, uint8_t index)
{
    const struct com_message *message = &tx->table->messages[index];

    if (message->signal_count == 0) {
        add_page(tx, index, 0);
    }
    /* The most deeply multiplexed go first, because the others ride along on their pages. */
    for (int depth = BINDING_MULTIPLEXORS_MAX; depth >= 0; depth--) {
        for (size_t row = 0; row < message->signal_count; row++) {
            if (message->signals[row].multiplexor_count == depth) {
                place_signal(tx, index, &message->signals[row]);
            }
        }
    }
}

void tx_start(struct tx_scheduler *tx, const struct message_table *table,
              enum transmitter transmitter)
{
    *tx = (struct tx_scheduler){
        .table = table, .extra_gap_us = transmitter == SENT_BY_NODE ? NODE_EXTRA_GAP_US : 0};
    for (size_t slot = 0; slot < SLOTS_MAX; slot++) {
        tx->values[slot] = NAN;
    }
    for (uint8_t message = 0; message < table->message_count; message++) {
        if (table->messages[message].transmitter == transmitter) {
            add_pages(tx, message);
        }
    }
    find_deadline(tx);
}

/* Values come second: two slots may be bound to one signal, and only one of them sent. */
static void write_page(const struct tx_scheduler *tx, struct tx_page *page)
{
    const struct com_message *message = &tx->table->messages[page->message];

    for (int with_values = 0; page->outdated && with_values <= 1; with_values++) {
        for (size_t row = 0; row < message->signal_count; row++) {
            const struct com_signal *signal = &message->signals[row];
            double value = tx->values[signal->slot];
            bool has_value = !isnan(value);

            if (has_value == with_values && com_signal_is_selected(signal, &page->frame)) {
                com_signal_write(signal, value, &page->frame);
            }
        }
    }
    page->outdated = false;
}

void tx_update(struct tx_scheduler *tx, size_t slot, double value, int64_t now_us)
{
    double before = tx->values[slot];

    tx->values[slot] = value;
    for (size_t i = 0; value != before && i < tx->page_count; i++) {
        struct tx_page *page = &tx->pages[i];

        page->outdated |= page->carries[slot];
        if (page->carries[slot] && isnan(before)) {
            page->cycle_due_us = earlier_us(page->cycle_due_us, now_us);
            tx->deadline_us = earlier_us(tx->deadline_us, now_us);
        }
    }
}

static void send_if_changed(struct tx_scheduler *tx, struct tx_page *page, int64_t now_us)
{
    write_page(tx, page);
    page->extra_due_us = memcmp(page->frame.data, page->sent_payload, page->frame.length) != 0
                             ? later_us(now_us, page->extra_allowed_us)
                             : NEVER_US;
    find_deadline(tx);
}

void tx_set(struct tx_scheduler *tx, size_t slot, double value, int64_t now_us)
{
    tx_update(tx, slot, value, now_us);
    for (size_t i = 0; i < tx->page_count; i++) {
        if (tx->pages[i].carries[slot]) {
            send_if_changed(tx, &tx->pages[i], now_us);
        }
    }
}

void tx_send_changes(struct tx_scheduler *tx, int64_t now_us)
{
    for (size_t i = 0; i < tx->page_count; i++) {
        if (tx->pages[i].outdated) {
            send_if_changed(tx, &tx->pages[i], now_us);
        }
    }
}

static size_t other_value_on(const struct tx_scheduler *tx, const struct tx_page *page, size_t slot)
{
    size_t other = 0;

    while (other < SLOTS_MAX &&
           (other == slot || !page->carries[other] || isnan(tx->values[other]))) {
        other++;
    }
    return other;
}

void tx_stop(struct tx_scheduler *tx, size_t slot)
{
    tx_update(tx, slot, NAN, NEVER_US);
    for (size_t i = 0; i < tx->page_count; i++) {
        struct tx_page *page = &tx->pages[i];

        if (page->carries[slot] && other_value_on(tx, page, slot) == SLOTS_MAX) {
            page->cycle_due_us = NEVER_US;
            page->extra_due_us = NEVER_US;
        }
    }
    find_deadline(tx);
}

size_t tx_companion(const struct tx_scheduler *tx, size_t slot)
{
    size_t other = SLOTS_MAX;

    for (size_t i = 0; other == SLOTS_MAX && i < tx->page_count; i++) {
        if (tx->pages[i].carries[slot]) {
            other = other_value_on(tx, &tx->pages[i], slot);
        }
    }
    return other;
}

static void protect(const struct protection *protection, uint64_t count, struct frame *frame)
{
    signal_write_bits(&protection->counter, frame->data, count);
    if (protection->crc.length_bits > 0) {
        signal_write_bits(&protection->crc, frame->data,
                          crc8_j1850(frame->data, frame->length, protection->crc.start_bit / 8U));
    }
}

bool tx_poll(struct tx_scheduler *tx, int64_t now_us, struct frame *frame)
{
    struct tx_page *page = tx->pages;

    if (now_us < tx->deadline_us) {
        return false;
    }
    while (due_us_of(page) != tx->deadline_us) {
        page++;
    }
    const struct com_message *message = &tx->table->messages[page->message];

    if (page->cycle_due_us <= now_us) {
        page->cycle_due_us = (now_us / message->cycle_us + 1) * message->cycle_us;
    } else {
        page->extra_allowed_us = now_us + tx->extra_gap_us;
    }
    page->extra_due_us = NEVER_US;
    find_deadline(tx);

    write_page(tx, page);
    memcpy(page->sent_payload, page->frame.data, sizeof page->sent_payload);
    *frame = page->frame;
    protect(&message->protection, tx->frame_counts[page->message]++, frame);
    return true;
}
