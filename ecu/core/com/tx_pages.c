#include "core/com/tx_pages.h"

#include <math.h>
#include <string.h>

static void select_page(const struct tx_scheduler *tx, const struct tx_page *page,
                        struct frame *frame)
{
    if (page->selector != TX_NONE) {
        com_signal_select(tx_page_selector(tx, page), frame);
    }
}

/* With its multiplexors set, and no signal written. */
static struct frame start_of(const struct tx_scheduler *tx, const struct tx_page *page)
{
    const struct com_message *message = tx_page_message(tx, page);
    struct frame start = message->start;

    select_page(tx, page, &start);
    for (size_t i = 0; i < message->defaults.multiplexor_count; i++) {
        if (com_signal_is_selected(&message->defaults.rows[i], &start)) {
            com_signal_write(&message->defaults.rows[i], NAN, &start);
            select_page(tx, page, &start);
        }
    }
    return start;
}

bool tx_page_holds_row(const struct tx_scheduler *tx, const struct tx_page *page,
                       const struct com_signal *row)
{
    if (row->multiplexor_count == 0) {
        return true;
    }
    struct frame start = start_of(tx, page);

    return com_signal_is_selected(row, &start);
}

bool tx_page_carries(const struct tx_scheduler *tx, const struct tx_page *page, size_t slot)
{
    const struct com_message *message = tx_page_message(tx, page);

    for (size_t row = 0; row < message->signal_count; row++) {
        if (message->signals[row].slot == slot &&
            tx_page_holds_row(tx, page, &message->signals[row])) {
            return true;
        }
    }
    return false;
}

struct tx_page *tx_next_carrier(const struct tx_scheduler *tx, struct tx_carriers *walk)
{
    while (walk->next_page != TX_NONE || walk->next_link != TX_NONE) {
        if (walk->next_page == TX_NONE) {
            walk->next_page = tx->messages[tx->links[walk->next_link].message].first_page;
            walk->next_link = tx->links[walk->next_link].next;
        }
        struct tx_page *page = &tx->pages[walk->next_page];

        walk->next_page = page->next;
        if (tx_page_carries(tx, page, walk->slot)) {
            return page;
        }
    }
    return NULL;
}

struct frame tx_page_frame(const struct tx_scheduler *tx, const struct tx_page *page)
{
    struct frame frame = tx_page_message(tx, page)->start;

    memcpy(frame.data, tx_page_payload(tx, page, PAYLOAD_WRITTEN), frame.length);
    return frame;
}

void tx_page_write_forced(const struct tx_scheduler *tx, const struct tx_page *page,
                          struct frame *frame)
{
    const uint8_t *mask = tx_page_payload(tx, page, PAYLOAD_FORCED_MASK);
    const uint8_t *bits = tx_page_payload(tx, page, PAYLOAD_FORCED_BITS);

    for (size_t i = 0; i < tx_page_message(tx, page)->start.length; i++) {
        frame->data[i] = (uint8_t)((frame->data[i] & ~mask[i]) | (bits[i] & mask[i]));
    }
}

/* Values come second: two slots may be bound to one signal, and only one of them sent. */
static struct frame with_rows(const struct tx_scheduler *tx, const struct tx_page *page,
                              struct frame frame)
{
    const struct com_message *message = tx_page_message(tx, page);
    const struct frame start = start_of(tx, page);

    select_page(tx, page, &frame);
    for (int with_values = 0; with_values <= 1; with_values++) {
        for (size_t row = 0; row < message->signal_count; row++) {
            const struct com_signal *signal = &message->signals[row];
            double value = signal->slot != SLOT_CONSTANT ? tx->values[signal->slot] : NAN;
            bool has_value = !isnan(value);

            if (has_value == with_values && com_signal_is_selected(signal, &start)) {
                com_signal_write(signal, value, &frame);
            }
        }
    }
    tx_page_write_forced(tx, page, &frame);
    return frame;
}

/* A row may set a multiplexor, so the defaults go by the frame as the rows leave it. */
void tx_page_write(const struct tx_scheduler *tx, struct tx_page *page)
{
    const struct page_defaults *defaults = &tx_page_message(tx, page)->defaults;

    if (!page->outdated) {
        return;
    }
    struct frame below = tx_page_message(tx, page)->start;
    struct frame frame = with_rows(tx, page, below);

    for (size_t i = 0; i < defaults->count; i++) {
        bool is_selected = com_signal_is_selected(&defaults->rows[i], &frame);

        if (is_selected) {
            com_signal_write(&defaults->rows[i], NAN, &below);
        }
        if ((is_selected && i < defaults->multiplexor_count) || i + 1 == defaults->count) {
            frame = with_rows(tx, page, below);
        }
    }
    memcpy(tx_page_payload(tx, page, PAYLOAD_WRITTEN), frame.data, frame.length);
    page->outdated = false;
}

size_t tx_page_other_value(const struct tx_scheduler *tx, const struct tx_page *page, size_t slot)
{
    const struct com_message *message = tx_page_message(tx, page);
    size_t lowest = SLOTS_MAX;

    for (size_t i = 0; i < message->signal_count; i++) {
        const struct com_signal *row = &message->signals[i];

        if (row->slot < lowest && row->slot != slot && row->slot != SLOT_CONSTANT &&
            !isnan(tx->values[row->slot]) && tx_page_holds_row(tx, page, row)) {
            lowest = row->slot;
        }
    }
    return lowest;
}

bool tx_page_is_twin(const struct tx_scheduler *tx, const struct tx_page *page,
                     const struct frame *frame)
{
    if (page->selector != TX_NONE && com_signal_is_selected(tx_page_selector(tx, page), frame)) {
        return false;
    }
    for (uint32_t at = tx->messages[page->message].first_page; at != TX_NONE;
         at = tx->pages[at].next) {
        const struct tx_page *other = &tx->pages[at];

        if (other->selector != TX_NONE && other->cycle_due_us != NEVER_US &&
            com_signal_is_selected(tx_page_selector(tx, other), frame)) {
            return true;
        }
    }
    return false;
}
