/* What goes into each of a scheduler's pages, whenever it is sent. */
#pragma once

#include "core/com/tx_state.h"

enum payload_version {
    PAYLOAD_WRITTEN, /* with no counter or checksum */
    PAYLOAD_LAST_SENT,
    PAYLOAD_FORCED_MASK,
    PAYLOAD_FORCED_BITS,
    PAYLOAD_VERSION_COUNT,
};

static inline const struct com_message *tx_page_message(const struct tx_scheduler *tx,
                                                        const struct tx_page *page)
{
    return &tx->table->messages[page->message];
}

static inline uint8_t *tx_page_payload(const struct tx_scheduler *tx, const struct tx_page *page,
                                       enum payload_version version)
{
    return tx->payloads + page->payload_at +
           (size_t)version * tx_page_message(tx, page)->start.length;
}

/* NULL for a page that any multiplexor values will do for. */
static inline const struct com_signal *tx_page_selector(const struct tx_scheduler *tx,
                                                        const struct tx_page *page)
{
    return page->selector != TX_NONE ? &tx_page_message(tx, page)->signals[page->selector] : NULL;
}

/* A walk over the pages that carry one slot. */
struct tx_carriers {
    size_t slot;
    uint32_t next_link;
    uint32_t next_page;
};

static inline struct tx_carriers tx_carriers_of(const struct tx_scheduler *tx, size_t slot)
{
    return (struct tx_carriers){slot, tx->first_links[slot], TX_NONE};
}

/* The page's frame as it was last written, with no counter or checksum. */
struct frame tx_page_frame(const struct tx_scheduler *tx, const struct tx_page *page);

/* Whether the page's multiplexors select the row. */
bool tx_page_holds_row(const struct tx_scheduler *tx, const struct tx_page *page,
                       const struct com_signal *row);
bool tx_page_carries(const struct tx_scheduler *tx, const struct tx_page *page, size_t slot);

/* NULL after the last. */
struct tx_page *tx_next_carrier(const struct tx_scheduler *tx, struct tx_carriers *walk);

/* Puts the bits that were set by hand over the frame's. */
void tx_page_write_forced(const struct tx_scheduler *tx, const struct tx_page *page,
                          struct frame *frame);

/* Brings its payload up to date. */
void tx_page_write(const struct tx_scheduler *tx, struct tx_page *page);

/* The lowest other slot on it that has a value; SLOTS_MAX if there is none. */
size_t tx_page_other_value(const struct tx_scheduler *tx, const struct tx_page *page, size_t slot);

/* A multiplexor that is set by hand can turn it into another page that goes out already. */
bool tx_page_is_twin(const struct tx_scheduler *tx, const struct tx_page *page,
                     const struct frame *frame);
