#include "core/com/tx_scheduler.h"

#include <math.h>
#include <string.h>

/* A chattering input must not make the node flood the bus. The restbus sends what it is told. */
#define NODE_EXTRA_GAP_US (10 * US_PER_MS)

static int64_t due_us_of(const struct tx_page *page)
{
    return earlier_us(page->cycle_due_us, page->extra_due_us);
}

static bool holds_late_frames(const struct tx_scheduler *tx)
{
    return tx->late != NULL && tx->late->count > 0;
}

static void update_deadline(struct tx_scheduler *tx)
{
    tx->deadline_us = due_queue_first_us(&tx->queue);
    if (holds_late_frames(tx)) {
        tx->deadline_us = earlier_us(tx->deadline_us, delay_line_due_us(tx->late));
    }
}

static void book(struct tx_scheduler *tx, const struct tx_page *page)
{
    due_queue_move(&tx->queue, (uint32_t)(page - tx->pages), due_us_of(page));
    update_deadline(tx);
}

static bool runs_unasked(const struct com_message *message)
{
    return message->transmitter == SENT_BY_NODE || message->is_played;
}

static void take_offset(struct tx_scheduler *tx, struct tx_page *page)
{
    const struct com_message *message = tx_page_message(tx, page);

    if (page->offset_us < 0) {
        page->offset_us =
            message->stays_inside ? 0 : offsets_take_us(&tx->offsets, message->cycle_us);
    }
}

/* No change goes ahead of its first frame. */
static void start_at_offset(const struct tx_scheduler *tx, struct tx_page *page)
{
    page->cycle_due_us = page->extra_allowed_us = tx->epoch_us + page->offset_us;
    page->extra_due_us = NEVER_US;
}

static bool is_dormant(const struct tx_scheduler *tx, const struct tx_page *page)
{
    return page->selector != TX_NONE && tx_page_selector(tx, page)->on_demand &&
           page->forced_count == 0;
}

static void outdate(struct tx_scheduler *tx, struct tx_page *page)
{
    page->outdated = true;
    if (!page->is_listed) {
        page->is_listed = true;
        page->next_changed = tx->first_changed;
        tx->first_changed = (uint32_t)(page - tx->pages);
    }
}

/* A `selector` of TX_NONE asks for any page of the message. */
static void provide_page(struct tx_scheduler *tx, uint16_t index, uint32_t selector)
{
    const struct com_message *message = &tx->table->messages[index];
    uint32_t *end = &tx->messages[index].first_page;

    for (; *end != TX_NONE; end = &tx->pages[*end].next) {
        if (selector == TX_NONE ||
            tx_page_holds_row(tx, &tx->pages[*end], &message->signals[selector])) {
            return;
        }
    }
    *end = tx->page_count++;
    tx->pages[*end] = (struct tx_page){.cycle_due_us = NEVER_US,
                                       .extra_due_us = NEVER_US,
                                       .offset_us = -1,
                                       .payload_at = tx->payload_bytes,
                                       .selector = selector,
                                       .next = TX_NONE,
                                       .message = index};
    tx->payload_bytes += (uint32_t)PAYLOAD_VERSION_COUNT * message->start.length;
    if (runs_unasked(message) && !is_dormant(tx, &tx->pages[*end])) {
        take_offset(tx, &tx->pages[*end]);
        start_at_offset(tx, &tx->pages[*end]);
    }
}

/* The most deeply multiplexed go first, because the others ride along on their pages. */
static void provide_pages_of_rows(struct tx_scheduler *tx, uint16_t index, bool on_demand)
{
    const struct com_message *message = &tx->table->messages[index];

    for (int depth = BINDING_MULTIPLEXORS_MAX; depth > 0; depth--) {
        for (uint32_t row = 0; row < message->signal_count; row++) {
            if (message->signals[row].multiplexor_count == depth &&
                message->signals[row].on_demand == on_demand) {
                provide_page(tx, index, row);
            }
        }
    }
}

static void provide_pages(struct tx_scheduler *tx, uint16_t index)
{
    provide_pages_of_rows(tx, index, false);
    provide_page(tx, index, TX_NONE);
    provide_pages_of_rows(tx, index, true);
}

/* Backwards, so that each slot's list is in the table's order. */
static void link_slots(struct tx_scheduler *tx)
{
    uint32_t count = 0;

    for (size_t slot = 0; slot < tx->slot_count; slot++) {
        tx->first_links[slot] = TX_NONE;
    }
    for (size_t index = tx->message_count; index-- > 0;) {
        const struct com_message *message = &tx->table->messages[index];

        for (size_t row = 0; message->transmitter == tx->transmitter && row < message->signal_count;
             row++) {
            size_t slot = message->signals[row].slot;

            if (slot != SLOT_CONSTANT && (tx->first_links[slot] == TX_NONE ||
                                          tx->links[tx->first_links[slot]].message != index)) {
                tx->links[count] = (struct tx_link){tx->first_links[slot], (uint16_t)index};
                tx->first_links[slot] = count++;
            }
        }
    }
}

/* At most: each multiplexed row may need one of its own. */
static size_t pages_needed(const struct com_message *message)
{
    size_t count = 1;

    for (size_t row = 0; row < message->signal_count; row++) {
        count += message->signals[row].multiplexor_count > 0;
    }
    return count;
}

/* Returns the bytes that the arrays take. */
static size_t lay_out(struct tx_scheduler *tx, void *storage)
{
    const struct message_table *table = tx->table;
    struct arena arena = {.storage = storage};
    size_t rows = 0;
    size_t pages = 0;
    size_t payload_bytes = 0;

    for (size_t i = 0; i < table->message_count; i++) {
        const struct com_message *message = &table->messages[i];

        if (message->transmitter == tx->transmitter) {
            rows += message->signal_count;
            pages += pages_needed(message);
            payload_bytes += pages_needed(message) * PAYLOAD_VERSION_COUNT * message->start.length;
        }
    }
    tx->storage = storage;
    tx->slot_count = table->slot_count;
    tx->message_count = table->message_count;
    ARENA_TAKE(&arena, tx->values, tx->slot_count);
    ARENA_TAKE(&arena, tx->first_links, tx->slot_count);
    ARENA_TAKE(&arena, tx->links, rows);
    ARENA_TAKE(&arena, tx->messages, tx->message_count);
    ARENA_TAKE(&arena, tx->pages, pages);
    ARENA_TAKE(&arena, tx->payloads, payload_bytes);
    tx->queue = due_queue_in(&arena, pages);
    return arena.used_bytes;
}

size_t tx_storage_bytes(const struct message_table *table, enum transmitter transmitter)
{
    return lay_out(&(struct tx_scheduler){.table = table, .transmitter = transmitter}, NULL);
}

void tx_move(struct tx_scheduler *tx, void *storage)
{
    const struct tx_scheduler old = *tx;

    memset(storage, 0, lay_out(tx, storage));
    for (size_t slot = 0; slot < tx->slot_count; slot++) {
        tx->values[slot] = slot < old.slot_count ? old.values[slot] : NAN;
    }
    if (old.page_count > 0) {
        memcpy(tx->pages, old.pages, old.page_count * sizeof *old.pages);
        memcpy(tx->payloads, old.payloads, old.payload_bytes);
    }
    for (size_t i = 0; i < tx->message_count; i++) {
        tx->messages[i] =
            i < old.message_count ? old.messages[i] : (struct tx_message){.first_page = TX_NONE};
        if (tx->table->messages[i].transmitter == tx->transmitter) {
            provide_pages(tx, (uint16_t)i);
        }
    }
    link_slots(tx);
    for (struct tx_page *page = tx->pages; page < tx->pages + tx->page_count; page++) {
        if (page->cycle_due_us != NEVER_US) {
            outdate(tx, page);
        }
        due_queue_add(&tx->queue, due_us_of(page));
    }
    update_deadline(tx);
}

void tx_start(struct tx_scheduler *tx, const struct message_table *table,
              enum transmitter transmitter, void *storage)
{
    *tx =
        (struct tx_scheduler){.table = table, .transmitter = transmitter, .first_changed = TX_NONE};
    for (size_t i = 0; transmitter == SENT_BY_RESTBUS && i < table->message_count; i++) {
        tx->offsets.gives_way |=
            table->messages[i].is_played && table->messages[i].transmitter == SENT_BY_NODE;
    }
    tx_move(tx, storage);
}

void tx_resume(struct tx_scheduler *tx, int64_t now_us)
{
    if (tx->offsets.count <= FRAMES_AT_ONCE_MAX) {
        return;
    }
    tx->epoch_us = now_us;
    for (struct tx_page *page = tx->pages; page < tx->pages + tx->page_count; page++) {
        if (page->cycle_due_us != NEVER_US) {
            start_at_offset(tx, page);
            book(tx, page);
        }
    }
}

void tx_set_fault(struct tx_scheduler *tx, size_t message, struct misbehaviour fault)
{
    if (message < tx->message_count) {
        tx->messages[message].fault = fault;
    }
    if (holds_late_frames(tx)) {
        delay_line_release(tx->late, message);
        update_deadline(tx);
    }
}

void tx_reset_counters(struct tx_scheduler *tx)
{
    for (size_t i = 0; i < tx->message_count; i++) {
        tx->messages[i].counter = (struct counter_state){0};
    }
    if (holds_late_frames(tx)) {
        tx->late->count = 0;
        update_deadline(tx);
    }
}

static void start_now(struct tx_scheduler *tx, struct tx_page *page, int64_t now_us)
{
    take_offset(tx, page);
    page->cycle_due_us = earlier_us(page->cycle_due_us, now_us);
    book(tx, page);
}

static void stop_page(struct tx_scheduler *tx, struct tx_page *page)
{
    page->cycle_due_us = NEVER_US;
    page->extra_due_us = NEVER_US;
    book(tx, page);
}

static bool starts_on_first_value(const struct tx_scheduler *tx, const struct tx_page *page)
{
    return page->cycle_due_us == NEVER_US ||
           (!runs_unasked(tx_page_message(tx, page)) && !tx_page_message(tx, page)->cyclic_only);
}

void tx_update(struct tx_scheduler *tx, size_t slot, double value, int64_t now_us)
{
    struct tx_carriers walk = tx_carriers_of(tx, slot);
    double before = tx->values[slot];

    tx->values[slot] = value;
    for (struct tx_page *page; value != before && (page = tx_next_carrier(tx, &walk)) != NULL;) {
        outdate(tx, page);
        if (isnan(before) && starts_on_first_value(tx, page) && !is_dormant(tx, page)) {
            start_now(tx, page, now_us);
        }
    }
}

static void send_if_changed(struct tx_scheduler *tx, struct tx_page *page, int64_t now_us)
{
    const struct com_message *message = tx_page_message(tx, page);

    if (message->cyclic_only || is_dormant(tx, page)) {
        return;
    }
    tx_page_write(tx, page);
    page->extra_due_us =
        memcmp(tx_page_payload(tx, page, PAYLOAD_WRITTEN),
               tx_page_payload(tx, page, PAYLOAD_LAST_SENT), message->start.length) != 0
            ? later_us(now_us, page->extra_allowed_us)
            : NEVER_US;
    book(tx, page);
}

/* The slot takes its bits back from the rows that only borrow them. */
static void displace_others(struct tx_scheduler *tx, const struct tx_page *page, size_t slot)
{
    const struct com_message *message = tx_page_message(tx, page);
    const struct com_signal *end = message->signals + message->signal_count;

    for (const struct com_signal *own = message->signals; own < end; own++) {
        for (const struct com_signal *other = own + 1; own->slot == slot && other < end; other++) {
            if (!other->has_idle && other->slot != slot && other->slot != SLOT_CONSTANT &&
                other->layout.start_bit == own->layout.start_bit &&
                tx_page_carries(tx, page, other->slot)) {
                tx_update(tx, other->slot, NAN, NEVER_US);
            }
        }
    }
}

void tx_set(struct tx_scheduler *tx, size_t slot, double value, int64_t now_us)
{
    struct tx_carriers walk = tx_carriers_of(tx, slot);

    tx_update(tx, slot, value, now_us);
    for (struct tx_page *page; (page = tx_next_carrier(tx, &walk)) != NULL;) {
        displace_others(tx, page, slot);
        send_if_changed(tx, page, now_us);
    }
}

static bool is_forced(const struct tx_scheduler *tx, const struct tx_page *page,
                      const struct com_signal *signal)
{
    return signal_read_bits(&signal->layout, tx_page_payload(tx, page, PAYLOAD_FORCED_MASK)) != 0;
}

/* A page that is there on demand runs while one of its own signals is forced. */
static void count_forced(struct tx_scheduler *tx, struct tx_page *page, bool more, int64_t now_us)
{
    bool was_dormant = is_dormant(tx, page);

    page->forced_count = (uint16_t)(page->forced_count + (more ? 1 : -(page->forced_count > 0)));
    if (is_dormant(tx, page)) {
        stop_page(tx, page);
    } else if (was_dormant) {
        start_now(tx, page, now_us);
    }
}

void tx_force(struct tx_scheduler *tx, size_t message, const struct com_signal *signal,
              const uint64_t *raw, int64_t now_us)
{
    bool is_counted = signal->multiplexor_count == 0;

    for (uint32_t at = tx->messages[message].first_page; at != TX_NONE; at = tx->pages[at].next) {
        struct tx_page *page = &tx->pages[at];

        if (!tx_page_holds_row(tx, page, signal)) {
            continue;
        }
        /* One page is enough to show it. */
        if (!is_counted && is_forced(tx, page, signal) != (raw != NULL)) {
            count_forced(tx, page, raw != NULL, now_us);
        }
        is_counted = true;
        signal_write_bits(&signal->layout, tx_page_payload(tx, page, PAYLOAD_FORCED_MASK),
                          raw != NULL ? UINT64_MAX : 0);
        signal_write_bits(&signal->layout, tx_page_payload(tx, page, PAYLOAD_FORCED_BITS),
                          raw != NULL ? *raw : 0);
        outdate(tx, page);
    }
}

void tx_release_all(struct tx_scheduler *tx)
{
    for (struct tx_page *page = tx->pages; page < tx->pages + tx->page_count; page++) {
        memset(tx_page_payload(tx, page, PAYLOAD_FORCED_MASK), 0,
               tx_page_message(tx, page)->start.length);
        page->forced_count = 0;
        outdate(tx, page);
        if (is_dormant(tx, page)) {
            stop_page(tx, page);
        }
    }
}

bool tx_show_forced(const struct tx_scheduler *tx, size_t message, const struct com_signal *signal,
                    struct frame *frame)
{
    uint32_t at = tx->messages[message].first_page;

    while (tx->pages[at].next != TX_NONE && !tx_page_holds_row(tx, &tx->pages[at], signal)) {
        at = tx->pages[at].next;
    }
    tx_page_write_forced(tx, &tx->pages[at], frame);
    return is_forced(tx, &tx->pages[at], signal);
}

void tx_hurry(struct tx_scheduler *tx, size_t message)
{
    for (uint32_t at = tx->messages[message].first_page; at != TX_NONE; at = tx->pages[at].next) {
        outdate(tx, &tx->pages[at]);
        tx->pages[at].is_hurried = true;
    }
}

void tx_repeat(struct tx_scheduler *tx, size_t message, int64_t now_us)
{
    for (uint32_t at = tx->messages[message].first_page; at != TX_NONE; at = tx->pages[at].next) {
        if (!is_dormant(tx, &tx->pages[at])) {
            tx->pages[at].extra_due_us = now_us;
            book(tx, &tx->pages[at]);
        }
    }
}

void tx_send_changes(struct tx_scheduler *tx, int64_t now_us)
{
    while (tx->first_changed != TX_NONE) {
        struct tx_page *page = &tx->pages[tx->first_changed];

        tx->first_changed = page->next_changed;
        page->is_listed = false;
        if (page->outdated && (page->is_hurried || !tx_page_message(tx, page)->waits_for_cycle)) {
            send_if_changed(tx, page, now_us);
        }
        page->is_hurried = false;
    }
}

void tx_stop(struct tx_scheduler *tx, size_t slot)
{
    struct tx_carriers walk = tx_carriers_of(tx, slot);

    tx_update(tx, slot, NAN, NEVER_US);
    for (struct tx_page *page; (page = tx_next_carrier(tx, &walk)) != NULL;) {
        if (!runs_unasked(tx_page_message(tx, page)) &&
            tx_page_other_value(tx, page, slot) == SLOTS_MAX) {
            stop_page(tx, page);
        }
    }
}

static void protect(struct tx_scheduler *tx, size_t message, struct frame *frame)
{
    const struct protection *protection = tx->table->messages[message].protection;
    const struct signal_layout *checksum = &protection->checksum;
    enum tx_fault fault = tx->messages[message].fault.kind;

    if (fault != TX_STUCK_COUNTER) {
        protection_count(protection, &tx->messages[message].counter);
    }
    protection_fill(protection, tx->messages[message].counter.value, frame);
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
    struct tx_page *page = &tx->pages[tx->queue.entries[0].item];
    int64_t cycle_us = tx_page_message(tx, page)->cycle_us;

    if (page->cycle_due_us <= now_us) {
        int64_t before_first_us = tx->epoch_us + page->offset_us - cycle_us;

        page->cycle_due_us =
            tx->sends_once ? NEVER_US : now_us + cycle_us - (now_us - before_first_us) % cycle_us;
    } else {
        page->extra_allowed_us = now_us + (tx->transmitter == SENT_BY_NODE ? NODE_EXTRA_GAP_US : 0);
    }
    page->extra_due_us = NEVER_US;
    book(tx, page);
    return page;
}

/* Returns whether the frame goes out now. */
static bool let_out(struct tx_scheduler *tx, uint16_t message, int64_t now_us, struct frame *frame)
{
    struct misbehaviour *fault = &tx->messages[message].fault;

    if (fault->kind == TX_SILENT || tx->table->messages[message].stays_inside) {
        return false;
    }
    protect(tx, message, frame);
    if (fault->kind == TX_LATE && tx->late != NULL) {
        delay_line_add(tx->late, &(struct late_frame){now_us + fault->delay_us, *frame, message});
        update_deadline(tx);
        return false;
    }
    if (fault->kind == TX_DROP) {
        fault->kind = --fault->frames_to_drop > 0 ? TX_DROP : TX_HEALTHY;
        return false;
    }
    return fault->kind != TX_LATE;
}

bool tx_poll(struct tx_scheduler *tx, int64_t now_us, struct frame *frame)
{
    while (now_us >= tx->deadline_us) {
        if (holds_late_frames(tx) && delay_line_take(tx->late, now_us, frame)) {
            update_deadline(tx);
            return true;
        }
        struct tx_page *page = take_due_page(tx, now_us);

        tx_page_write(tx, page);
        *frame = tx_page_frame(tx, page);
        memcpy(tx_page_payload(tx, page, PAYLOAD_LAST_SENT), frame->data, frame->length);
        if (!tx_page_is_twin(tx, page, frame) && let_out(tx, page->message, now_us, frame)) {
            return true;
        }
    }
    return false;
}
