#include "core/j1939/tp_sender.h"

#include <string.h>

#define BAM_GAP_US (50 * US_PER_MS)

/* About two frames at 250 kbit/s, so that a block leaves the bus to others too. */
#define BLOCK_GAP_US US_PER_MS

enum {
    RESENDS_MAX = 2,
};

struct tp_sender tp_sender_in(struct arena *arena, size_t transfer_count, size_t bytes_each)
{
    struct tp_sender sender = {.bytes_each = bytes_each};

    ARENA_TAKE(arena, sender.transfers, transfer_count);
    ARENA_TAKE(arena, sender.bytes, transfer_count * bytes_each);
    sender.end = sender.transfers != NULL ? sender.transfers + transfer_count : NULL;
    return sender;
}

void tp_sender_clear(struct tp_sender *sender)
{
    memset(sender->transfers, 0,
           (size_t)(sender->end - sender->transfers) * sizeof *sender->transfers);
}

static uint8_t *bytes_of(const struct tp_sender *sender, const struct tp_outbound *transfer)
{
    return sender->bytes + (size_t)(transfer - sender->transfers) * sender->bytes_each;
}

static bool share_addresses(const struct tp_heading *one, const struct tp_heading *other)
{
    return one->source == other->source && one->destination == other->destination;
}

static bool is_broadcast(const struct tp_outbound *transfer)
{
    return transfer->heading.destination == J1939_GLOBAL_ADDRESS;
}

static struct tp_outbound *place_for(const struct tp_sender *sender,
                                     const struct tp_heading *heading, uint32_t page)
{
    struct tp_outbound *unused = NULL;

    for (struct tp_outbound *each = sender->transfers; each < sender->end; each++) {
        if (each->state == OUTBOUND_QUEUED && share_addresses(&each->heading, heading) &&
            each->heading.pgn == heading->pgn && each->page == page) {
            return each;
        }
        unused = each->state == OUTBOUND_FREE ? each : unused;
    }
    return unused;
}

bool tp_send(struct tp_sender *sender, const struct group *group, uint32_t page)
{
    struct tp_heading heading = {group->pgn, (uint16_t)group->data.length, group->source,
                                 group->destination};
    struct tp_outbound *transfer = place_for(sender, &heading, page);

    if (transfer == NULL || group->data.length > sender->bytes_each) {
        return false;
    }
    if (transfer->state == OUTBOUND_FREE) {
        *transfer =
            (struct tp_outbound){OUTBOUND_QUEUED, .page = page, .serial = sender->next_serial++};
    }
    transfer->heading = heading;
    memcpy(bytes_of(sender, transfer), group->data.bytes, group->data.length);
    return true;
}

bool tp_is_sending(const struct tp_sender *sender, uint8_t destination, uint32_t pgn)
{
    for (struct tp_outbound *each = sender->transfers; each < sender->end; each++) {
        if (each->state != OUTBOUND_FREE && each->heading.destination == destination &&
            each->heading.pgn == pgn) {
            return true;
        }
    }
    return false;
}

static void abort_transfer(struct tp_outbound *transfer, enum tp_abort_reason reason)
{
    transfer->state = OUTBOUND_ABORTING;
    transfer->abort_reason = (uint8_t)reason;
}

static void take_cts(struct tp_outbound *transfer, const struct frame *cts, int64_t now_us)
{
    unsigned count = cts->data[1];
    unsigned first = cts->data[2];
    unsigned last = tp_packet_count(&transfer->heading);

    if (transfer->state == OUTBOUND_SENDING) {
        abort_transfer(transfer, ABORT_CTS_DURING_DATA);
    } else if (count == 0) {
        transfer->due_us = now_us + TP_T4_US;
    } else if (first == 0 || first > last || first > transfer->sent_count + 1) {
        abort_transfer(transfer, ABORT_BAD_SEQUENCE);
    } else if (first <= transfer->sent_count && ++transfer->resends > RESENDS_MAX) {
        abort_transfer(transfer, ABORT_TOO_MANY_RESENDS);
    } else {
        transfer->state = OUTBOUND_SENDING;
        transfer->next_packet = first;
        transfer->block_end = first + count - 1 < last ? first + count - 1 : last;
        transfer->due_us = now_us;
    }
}

bool tp_sender_receive(struct tp_sender *sender, const struct frame *frame, int64_t now_us)
{
    for (struct tp_outbound *each = sender->transfers; each < sender->end; each++) {
        if ((each->state != OUTBOUND_SENDING && each->state != OUTBOUND_AWAITING_ANSWER) ||
            is_broadcast(each) || !tp_is_about(frame, &each->heading, true)) {
            continue;
        }
        if (frame->data[0] == TP_CTS) {
            take_cts(each, frame, now_us);
        } else if (frame->data[0] == TP_END && each->sent_count < tp_packet_count(&each->heading)) {
            abort_transfer(each, ABORT_OTHER);
        } else if (frame->data[0] == TP_END || frame->data[0] == TP_ABORT) {
            each->state = OUTBOUND_FREE;
        }
        return true;
    }
    return false;
}

static bool has_its_turn(const struct tp_sender *sender, const struct tp_outbound *transfer)
{
    for (struct tp_outbound *other = sender->transfers; other < sender->end; other++) {
        if (other->state != OUTBOUND_FREE && other->serial < transfer->serial &&
            share_addresses(&other->heading, &transfer->heading)) {
            return false;
        }
    }
    return true;
}

static struct frame announce(struct tp_outbound *transfer, int64_t now_us)
{
    const struct tp_heading *heading = &transfer->heading;

    transfer->state = is_broadcast(transfer) ? OUTBOUND_SENDING : OUTBOUND_AWAITING_ANSWER;
    transfer->due_us = now_us + (is_broadcast(transfer) ? BAM_GAP_US : TP_T3_US);
    transfer->next_packet = 1;
    transfer->block_end = tp_packet_count(heading);
    return tp_control_frame(heading, false, is_broadcast(transfer) ? TP_BAM : TP_RTS,
                            PAYLOAD((uint8_t)heading->length, (uint8_t)(heading->length >> 8),
                                    (uint8_t)tp_packet_count(heading)));
}

static struct frame next_packet(const struct tp_sender *sender, struct tp_outbound *transfer,
                                int64_t now_us)
{
    const struct tp_heading *heading = &transfer->heading;
    unsigned number = transfer->next_packet++;
    uint8_t data[FRAME_CLASSIC_BYTES];

    memset(data, 0xFF, sizeof data);
    data[0] = (uint8_t)number;
    memcpy(data + 1, bytes_of(sender, transfer) + (size_t)(number - 1) * TP_PACKET_BYTES,
           tp_packet_bytes(heading, number));
    transfer->sent_count += number > transfer->sent_count;
    transfer->due_us = now_us + (is_broadcast(transfer) ? BAM_GAP_US : BLOCK_GAP_US);
    if (number == transfer->block_end) {
        transfer->state = is_broadcast(transfer) ? OUTBOUND_FREE : OUTBOUND_AWAITING_ANSWER;
        transfer->due_us = now_us + TP_T3_US;
    }
    return frame_of_group(&(struct group){
        PGN_TP_DATA, TP_PRIORITY, heading->source, heading->destination, {data, sizeof data}});
}

bool tp_sender_poll(struct tp_sender *sender, struct instant *instant, struct frame *frame)
{
    for (struct tp_outbound *each = sender->transfers; each < sender->end; each++) {
        if (each->state == OUTBOUND_AWAITING_ANSWER && has_come(instant, each->due_us)) {
            abort_transfer(each, ABORT_TIMEOUT);
        }
        if (each->state == OUTBOUND_ABORTING) {
            each->state = OUTBOUND_FREE;
            *frame = tp_control_frame(&each->heading, false, TP_ABORT, PAYLOAD(each->abort_reason));
        } else if (each->state == OUTBOUND_QUEUED && has_its_turn(sender, each)) {
            *frame = announce(each, instant->now_us);
        } else if (each->state == OUTBOUND_SENDING && has_come(instant, each->due_us)) {
            *frame = next_packet(sender, each, instant->now_us);
        } else {
            continue;
        }
        return true;
    }
    return false;
}
