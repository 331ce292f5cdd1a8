#include "core/j1939/tp_receiver.h"

#include <string.h>

struct tp_receiver tp_receiver_in(struct arena *arena, size_t transfer_count, size_t bytes_each)
{
    struct tp_receiver receiver = {.bytes_each = bytes_each};

    ARENA_TAKE(arena, receiver.transfers, transfer_count);
    ARENA_TAKE(arena, receiver.bytes, transfer_count * bytes_each);
    receiver.end = receiver.transfers != NULL ? receiver.transfers + transfer_count : NULL;
    return receiver;
}

void tp_receiver_start(struct tp_receiver *receiver, uint8_t address)
{
    memset(receiver->transfers, 0,
           (size_t)(receiver->end - receiver->transfers) * sizeof *receiver->transfers);
    receiver->refused.state = INBOUND_FREE;
    receiver->address = address;
}

static bool answers(const struct tp_receiver *receiver, const struct tp_heading *heading)
{
    return receiver->address != J1939_NULL_ADDRESS && heading->destination == receiver->address;
}

static bool is_open(const struct tp_inbound *transfer)
{
    return transfer->state == INBOUND_RECEIVING || transfer->state == INBOUND_CLEARING;
}

static void drop(struct tp_receiver *receiver, struct tp_inbound *transfer)
{
    transfer->state = INBOUND_FREE;
    receiver->broken_count++;
}

static void break_off(struct tp_receiver *receiver, struct tp_inbound *transfer,
                      enum tp_abort_reason reason)
{
    drop(receiver, transfer);
    if (answers(receiver, &transfer->heading)) {
        transfer->state = INBOUND_ABORTING;
        transfer->abort_reason = (uint8_t)reason;
    }
}

static void expire(struct tp_receiver *receiver, struct instant *instant)
{
    for (struct tp_inbound *each = receiver->transfers; each < receiver->end; each++) {
        if (each->state == INBOUND_RECEIVING && has_come(instant, each->expires_us)) {
            break_off(receiver, each, ABORT_TIMEOUT);
        }
    }
}

static struct tp_inbound *transfer_of(const struct tp_receiver *receiver, const struct frame *frame)
{
    for (struct tp_inbound *each = receiver->transfers; each < receiver->end; each++) {
        if (is_open(each) && each->heading.source == j1939_source(frame->id) &&
            each->heading.destination == j1939_destination(frame->id)) {
            return each;
        }
    }
    return NULL;
}

static struct tp_inbound *free_transfer(const struct tp_receiver *receiver)
{
    for (struct tp_inbound *each = receiver->transfers; each < receiver->end; each++) {
        if (each->state == INBOUND_FREE) {
            return each;
        }
    }
    return NULL;
}

/* Who overhears a transfer may miss its CTS, and so allows each packet the time of a first one. */
static int64_t patience_us(const struct tp_receiver *receiver, const struct tp_heading *heading)
{
    return heading->destination == J1939_GLOBAL_ADDRESS || answers(receiver, heading) ? TP_T1_US
                                                                                      : TP_T2_US;
}

/* Returns 0 if it is taken, and else the reason for an abort. */
static unsigned admit(struct tp_receiver *receiver, const struct frame *frame,
                      const struct tp_inbound *new)
{
    const struct tp_heading *heading = &new->heading;
    struct tp_inbound *place = transfer_of(receiver, frame);

    if (heading->length > TP_BYTES_MAX) {
        return ABORT_TOO_LONG;
    }
    if (heading->length <= FRAME_CLASSIC_BYTES || frame->data[3] != tp_packet_count(heading) ||
        (answers(receiver, heading) && new->block_max == 0)) {
        return ABORT_OTHER;
    }
    if (place != NULL && answers(receiver, heading) && place->heading.pgn != heading->pgn) {
        return ABORT_BUSY;
    }
    if (place != NULL) {
        drop(receiver, place);
    }
    place = free_transfer(receiver);
    if (place == NULL) {
        return ABORT_NO_RESOURCES;
    }
    *place = *new;
    return 0;
}

static void take_announcement(struct tp_receiver *receiver, const struct frame *frame,
                              int64_t now_us)
{
    struct tp_heading heading = {(uint32_t)read_little_endian(frame->data + PGN_AT, PGN_BYTES),
                                 (uint16_t)read_little_endian(frame->data + 1, 2),
                                 j1939_source(frame->id), j1939_destination(frame->id)};
    struct tp_inbound new = {.state =
                                 answers(receiver, &heading) ? INBOUND_CLEARING : INBOUND_RECEIVING,
                             .heading = heading,
                             .priority = group_in(frame).priority,
                             .block_max = frame->data[4],
                             .next_packet = 1,
                             .started_us = now_us,
                             .expires_us = now_us + patience_us(receiver, &heading)};
    unsigned refusal = admit(receiver, frame, &new);

    if (refusal != 0) {
        receiver->refused = new;
        break_off(receiver, &receiver->refused, refusal);
    }
}

/* A CTS that is overheard may hold the transfer, or ask for packets again. */
static void follow_cts(struct tp_inbound *transfer, const struct frame *cts, int64_t now_us)
{
    if (cts->data[1] > 0 && cts->data[2] > 0 && cts->data[2] < transfer->next_packet) {
        transfer->next_packet = cts->data[2];
    }
    transfer->expires_us = now_us + TP_T2_US;
}

static void take_control(struct tp_receiver *receiver, const struct frame *frame, int64_t now_us)
{
    bool is_global = j1939_destination(frame->id) == J1939_GLOBAL_ADDRESS;

    if (frame->data[0] == (is_global ? TP_BAM : TP_RTS)) {
        take_announcement(receiver, frame, now_us);
    }
    for (struct tp_inbound *each = receiver->transfers; each < receiver->end; each++) {
        bool from_receiver = is_open(each) && tp_is_about(frame, &each->heading, true);
        bool from_sender = is_open(each) && tp_is_about(frame, &each->heading, false);

        if (frame->data[0] == TP_ABORT && (from_sender || from_receiver)) {
            drop(receiver, each);
        } else if (frame->data[0] == TP_CTS && from_receiver) {
            follow_cts(each, frame, now_us);
        }
    }
}

/* 0 for the packet that is due, and else the reason for an abort. */
static unsigned flaw_of_packet(const struct tp_inbound *transfer, const struct frame *frame)
{
    unsigned number = frame->data[0];

    if (transfer->state == INBOUND_CLEARING) {
        return ABORT_UNEXPECTED_DATA;
    }
    if (number != transfer->next_packet) {
        return number > 0 && number < transfer->next_packet ? ABORT_DUPLICATE : ABORT_BAD_SEQUENCE;
    }
    return frame->length > tp_packet_bytes(&transfer->heading, number) ? 0 : ABORT_OTHER;
}

static bool take_packet(struct tp_receiver *receiver, struct tp_inbound *transfer,
                        const struct frame *frame, int64_t now_us, struct group *group)
{
    const struct tp_heading *heading = &transfer->heading;
    uint8_t *bytes =
        receiver->bytes + (size_t)(transfer - receiver->transfers) * receiver->bytes_each;
    size_t kept = heading->length < receiver->bytes_each ? heading->length : receiver->bytes_each;
    unsigned flaw = flaw_of_packet(transfer, frame);

    if (flaw != 0) {
        /* Between two others, the receiver may yet ask for a lost packet again. */
        if (answers(receiver, heading) || heading->destination == J1939_GLOBAL_ADDRESS) {
            break_off(receiver, transfer, flaw);
        }
        return false;
    }
    unsigned number = transfer->next_packet++;
    size_t start = (size_t)(number - 1) * TP_PACKET_BYTES;

    for (size_t i = 0; i < TP_PACKET_BYTES && start + i < kept; i++) {
        bytes[start + i] = frame->data[1 + i];
    }
    transfer->expires_us = now_us + patience_us(receiver, heading);
    if (number < tp_packet_count(heading)) {
        transfer->state = number == transfer->block_end ? INBOUND_CLEARING : INBOUND_RECEIVING;
        return false;
    }
    transfer->state = answers(receiver, heading) ? INBOUND_ENDING : INBOUND_FREE;
    receiver->started_us = transfer->started_us;
    *group = (struct group){
        heading->pgn, transfer->priority, heading->source, heading->destination, {bytes, kept}};
    return true;
}

bool tp_receive(struct tp_receiver *receiver, const struct frame *frame, int64_t now_us,
                struct group *group)
{
    if (!is_transport_frame(frame) || frame->length == 0 ||
        (receiver->address != J1939_NULL_ADDRESS && !j1939_reaches(frame->id, receiver->address))) {
        return false;
    }
    struct instant instant = instant_at(now_us);

    expire(receiver, &instant);
    if (frame_has_pgn(frame, PGN_TP_DATA)) {
        struct tp_inbound *transfer = transfer_of(receiver, frame);

        return transfer != NULL && take_packet(receiver, transfer, frame, now_us, group);
    }
    if (frame->length >= FRAME_CLASSIC_BYTES) {
        take_control(receiver, frame, now_us);
    }
    return false;
}

static struct frame clear_to_send(struct tp_inbound *transfer, int64_t now_us)
{
    unsigned missing = tp_packet_count(&transfer->heading) - transfer->next_packet + 1;
    unsigned count = missing < transfer->block_max ? missing : transfer->block_max;

    transfer->state = INBOUND_RECEIVING;
    transfer->block_end = transfer->next_packet + count - 1;
    transfer->expires_us = now_us + TP_T2_US;
    return tp_control_frame(&transfer->heading, true, TP_CTS,
                            PAYLOAD((uint8_t)count, (uint8_t)transfer->next_packet));
}

static bool give_answer(struct tp_inbound *transfer, int64_t now_us, struct frame *frame)
{
    const struct tp_heading *heading = &transfer->heading;

    switch (transfer->state) {
    case INBOUND_CLEARING:
        *frame = clear_to_send(transfer, now_us);
        return true;
    case INBOUND_ENDING:
        *frame = tp_control_frame(heading, true, TP_END,
                                  PAYLOAD((uint8_t)heading->length, (uint8_t)(heading->length >> 8),
                                          (uint8_t)tp_packet_count(heading)));
        break;
    case INBOUND_ABORTING:
        *frame = tp_control_frame(heading, true, TP_ABORT, PAYLOAD(transfer->abort_reason));
        break;
    default:
        return false;
    }
    transfer->state = INBOUND_FREE;
    return true;
}

bool tp_receiver_poll(struct tp_receiver *receiver, struct instant *instant, struct frame *frame)
{
    expire(receiver, instant);
    for (struct tp_inbound *each = receiver->transfers; each < receiver->end; each++) {
        if (give_answer(each, instant->now_us, frame)) {
            return true;
        }
    }
    return give_answer(&receiver->refused, instant->now_us, frame);
}

bool tp_is_receiving(const struct tp_receiver *receiver, uint8_t source, uint32_t pgn)
{
    for (struct tp_inbound *each = receiver->transfers; each < receiver->end; each++) {
        if (is_open(each) && each->heading.source == source && each->heading.pgn == pgn) {
            return true;
        }
    }
    return false;
}
