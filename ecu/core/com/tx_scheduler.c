#include "core/com/tx_scheduler.h"

#include <math.h>
#include <string.h>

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

/* A NULL signal asks for any page of the message. Returns false if there is no room. */
static bool provide_page(struct tx_scheduler *tx, uint8_t message, const struct com_signal *signal)
{
    for (size_t i = 0; i < tx->page_count; i++) {
        if (tx->pages[i].message == message &&
            (signal == NULL || com_signal_is_selected(signal, &tx->pages[i].start))) {
            return true;
        }
    }
    if (tx->page_count == TX_PAGES_MAX) {
        return false;
    }
    struct tx_page *page = &tx->pages[tx->page_count++];

    *page = (struct tx_page){.message = message,
                             .start = tx->table->messages[message].start,
                             .cycle_due_us = tx->transmitter == SENT_BY_NODE ? 0 : NEVER_US,
                             .extra_due_us = NEVER_US};
    if (signal != NULL) {
        com_signal_select(signal, &page->start);
    }
    return true;
}

static bool provide_pages(struct tx_scheduler *tx, uint8_t index)
{
    const struct com_message *message = &tx->table->messages[index];
    bool fits = true;

    /* The most deeply multiplexed go first, because the others ride along on their pages. */
    for (int depth = BINDING_MULTIPLEXORS_MAX; depth > 0; depth--) {
        for (size_t row = 0; row < message->signal_count; row++) {
            if (message->signals[row].multiplexor_count == depth) {
                fits &= provide_page(tx, index, &message->signals[row]);
            }
        }
    }
    return provide_page(tx, index, NULL) && fits;
}

bool tx_add_rows(struct tx_scheduler *tx)
{
    bool fits = true;

    for (uint8_t message = 0; message < tx->table->message_count; message++) {
        if (tx->table->messages[message].transmitter == tx->transmitter) {
            fits &= provide_pages(tx, message);
        }
    }
    for (struct tx_page *page = tx->pages; page < tx->pages + tx->page_count; page++) {
        const struct com_message *message = &tx->table->messages[page->message];

        page->outdated = page->cycle_due_us != NEVER_US;
        for (size_t row = 0; row < message->signal_count; row++) {
            page->carries[message->signals[row].slot] |=
                com_signal_is_selected(&message->signals[row], &page->start);
        }
    }
    find_deadline(tx);
    return fits;
}

void tx_start(struct tx_scheduler *tx, const struct message_table *table,
              enum transmitter transmitter)
{
    *tx = (struct tx_scheduler){.table = table, .transmitter = transmitter};
    for (size_t slot = 0; slot < SLOTS_MAX; slot++) {
        tx->values[slot] = NAN;
    }
    tx_add_rows(tx);
}

void tx_set_fault(struct tx_scheduler *tx, size_t message, enum tx_fault fault)
{
    tx->faults[message] = fault;
}

void tx_reset_counters(struct tx_scheduler *tx)
{
    memset(tx->counters, 0, sizeof tx->counters);
}

/* Values come second: two slots may be bound to one signal, and only one of them sent. */
static void write_page(const struct tx_scheduler *tx, struct tx_page *page)
{
    const struct com_message *message = &tx->table->messages[page->message];

    if (!page->outdated) {
        return;
    }
    page->frame = page->start;
    for (int with_values = 0; with_values <= 1; with_values++) {
        for (size_t row = 0; row < message->signal_count; row++) {
            const struct com_signal *signal = &message->signals[row];
            double value = tx->values[signal->slot];
            bool has_value = !isnan(value);

            if (has_value == with_values && com_signal_is_selected(signal, &page->start)) {
                com_signal_write(signal, value, &page->frame);
            }
        }
    }
    page->outdated = false;
}

static bool starts_on_first_value(const struct tx_scheduler *tx, const struct tx_page *page)
{
    return page->cycle_due_us == NEVER_US ||
           (tx->transmitter == SENT_BY_RESTBUS && !tx->table->messages[page->message].cyclic_only);
}

void tx_update(struct tx_scheduler *tx, size_t slot, double value, int64_t now_us)
{
    double before = tx->values[slot];

    tx->values[slot] = value;
    for (size_t i = 0; value != before && i < tx->page_count; i++) {
        struct tx_page *page = &tx->pages[i];

        page->outdated |= page->carries[slot];
        if (page->carries[slot] && isnan(before) && starts_on_first_value(tx, page)) {
            page->cycle_due_us = earlier_us(page->cycle_due_us, now_us);
            tx->deadline_us = earlier_us(tx->deadline_us, now_us);
        }
    }
}

static void send_if_changed(struct tx_scheduler *tx, struct tx_page *page, int64_t now_us)
{
    if (tx->table->messages[page->message].cyclic_only) {
        return;
    }
    write_page(tx, page);
    page->extra_due_us = memcmp(page->frame.data, page->sent_payload, page->frame.length) != 0
                             ? later_us(now_us, page->extra_allowed_us)
                             : NEVER_US;
    find_deadline(tx);
}

/* The slot takes its bits back from the rows that only borrow them. */
static void displace_others(struct tx_scheduler *tx, const struct tx_page *page, size_t slot)
{
    const struct com_message *message = &tx->table->messages[page->message];
    const struct com_signal *end = message->signals + message->signal_count;

    for (const struct com_signal *own = message->signals; own < end; own++) {
        for (const struct com_signal *other = own + 1; own->slot == slot && other < end; other++) {
            if (isnan(other->idle_raw) && other->slot != slot && page->carries[other->slot] &&
                other->layout.start_bit == own->layout.start_bit) {
                tx_update(tx, other->slot, NAN, NEVER_US);
            }
        }
    }
}

void tx_set(struct tx_scheduler *tx, size_t slot, double value, int64_t now_us)
{
    tx_update(tx, slot, value, now_us);
    for (size_t i = 0; i < tx->page_count; i++) {
        if (tx->pages[i].carries[slot]) {
            displace_others(tx, &tx->pages[i], slot);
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

static void protect(struct tx_scheduler *tx, size_t message, struct frame *frame)
{
    const struct protection *protection = &tx->table->messages[message].protection;
    const struct signal_layout *checksum = &protection->checksum;
    enum tx_fault fault = tx->faults[message];

    if (fault != TX_STUCK_COUNTER) {
        protection_count(protection, &tx->counters[message]);
    }
    protection_fill(protection, tx->counters[message].value, frame);
    if (fault == TX_BAD_CHECKSUM) {
        signal_write_bits(checksum, frame->data, ~signal_read_bits(checksum, frame->data));
    } else if (fault == TX_SHORT && frame->length > 0) {
        frame->length = frame->length > FRAME_CLASSIC_BYTES ? FRAME_CLASSIC_BYTES
                                                            : (uint8_t)(frame->length - 1);
    }
}

/* The page that is due first, with its next time booked. */
static struct tx_page *take_due_page(struct tx_scheduler *tx, int64_t now_us)
{
    struct tx_page *page = tx->pages;

    while (due_us_of(page) != tx->deadline_us) {
        page++;
    }
    int64_t cycle_us = tx->table->messages[page->message].cycle_us;

    if (page->cycle_due_us <= now_us) {
        page->cycle_due_us = (now_us / cycle_us + 1) * cycle_us;
    } else {
        page->extra_allowed_us = now_us + (tx->transmitter == SENT_BY_NODE ? NODE_EXTRA_GAP_US : 0);
    }
    page->extra_due_us = NEVER_US;
    find_deadline(tx);
    return page;
}

bool tx_poll(struct tx_scheduler *tx, int64_t now_us, struct frame *frame)
{
    while (now_us >= tx->deadline_us) {
        struct tx_page *page = take_due_page(tx, now_us);

        write_page(tx, page);
        memcpy(page->sent_payload, page->frame.data, sizeof page->sent_payload);
        if (tx->faults[page->message] != TX_SILENT) {
            *frame = page->frame;
            protect(tx, page->message, frame);
            return true;
        }
    }
    return false;
}
