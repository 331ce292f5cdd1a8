#include "core/diag/isotp.h"

#include <string.h>

#define TIMEOUT_US US_PER_S /* N_Bs and N_Cr */

/* A frame's first byte. A single frame's is its length. */
enum {
    FIRST_FRAME = 0x10,
    CONSECUTIVE_FRAME = 0x20,
    FLOW_CONTROL = 0x30,
    FLOW_CONTINUE = 0x30,
    FLOW_WAIT = 0x31,
    FLOW_OVERFLOW = 0x32,
    TYPE_BITS = 0xF0,
    SEQUENCE_BITS = 0x0F,
};

enum {
    FLOW_CONTROL_BYTES = 3,
    SINGLE_FRAME_BYTES_MAX = 7,
    WAITS_MAX = 16,
    PADDING = 0xAA,
    ST_MIN_LONGEST_MS = 0x7F,
    ST_MIN_100_US = 0xF1,
    ST_MIN_900_US = 0xF9,
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* In a frame of over 8 bytes, a single frame's length has a byte of its own. */
static size_t single_header_bytes(const struct frame *frame)
{
    return frame->length > FRAME_CLASSIC_BYTES ? 2 : 1;
}

void isotp_start(struct isotp_link *link, uint8_t *buffer, size_t buffer_bytes)
{
    *link = (struct isotp_link){0};
    link->receiver.buffer = buffer;
    link->receiver.buffer_bytes = buffer_bytes;
}

struct payload isotp_read_single(const struct frame *frame)
{
    size_t header = single_header_bytes(frame);
    size_t length = read_big_endian(frame->data, header);

    /* Any other type of frame reads as a length that is too great. */
    return (struct payload){frame->data + header, header + length > frame->length ? 0 : length};
}

static void take_payload(struct isotp_receiver *receiver, const uint8_t *bytes, size_t count,
                         int64_t now_us)
{
    memcpy(receiver->buffer + receiver->received_bytes, bytes, count);
    receiver->received_bytes += count;
    receiver->missing_bytes -= count;
    receiver->sequence++;
    receiver->expires_us = now_us + TIMEOUT_US;
}

/* Returns 0 for a length that the standard forbids in this form. */
static uint32_t announced_length(const struct frame *frame)
{
    if (frame->length < FRAME_CLASSIC_BYTES) {
        return 0;
    }
    uint32_t length = read_big_endian(frame->data, 2) & ISOTP_BYTES_MAX;

    if (length == 0) {
        length = read_big_endian(frame->data + 2, 4);
        return length > ISOTP_BYTES_MAX ? length : 0;
    }
    return length + single_header_bytes(frame) > frame->length ? length : 0;
}

struct payload isotp_read_opening(const struct frame *frame)
{
    uint32_t length = (frame->data[0] & TYPE_BITS) == FIRST_FRAME ? announced_length(frame) : 0;
    size_t header = length > ISOTP_BYTES_MAX ? 6 : 2;

    return length != 0 ? (struct payload){frame->data + header, frame->length - header}
                       : isotp_read_single(frame);
}

static void take_first(struct isotp_receiver *receiver, const struct frame *frame, int64_t now_us)
{
    uint32_t length = announced_length(frame);

    if (length > receiver->buffer_bytes) {
        receiver->missing_bytes = 0;
        receiver->flow_control_due = FLOW_OVERFLOW;
    } else if (length != 0) {
        *receiver = (struct isotp_receiver){.buffer = receiver->buffer,
                                            .buffer_bytes = receiver->buffer_bytes,
                                            .flow_control_due = FLOW_CONTINUE,
                                            .missing_bytes = length,
                                            .frame_bytes = frame->length};
        take_payload(receiver, frame->data + 2, frame->length - 2U, now_us);
    }
}

/* Returns whether the message is complete. */
static bool take_consecutive(struct isotp_receiver *receiver, const struct frame *frame,
                             int64_t now_us)
{
    size_t count = smaller(receiver->missing_bytes, receiver->frame_bytes - 1U);

    if (count == 0 || frame->length <= count || frame->length > receiver->frame_bytes) {
        return false;
    }
    if (((frame->data[0] ^ receiver->sequence) & SEQUENCE_BITS) != 0) {
        receiver->missing_bytes = 0;
        return false;
    }
    take_payload(receiver, frame->data + 1, count, now_us);
    return receiver->missing_bytes == 0;
}

static int64_t gap_us_of(uint8_t st_min)
{
    if (st_min >= ST_MIN_100_US && st_min <= ST_MIN_900_US) {
        return (st_min - ST_MIN_100_US + 1) * INT64_C(100);
    }
    /* The standard has a reserved value stand for the longest gap. */
    return (int64_t)smaller(st_min, ST_MIN_LONGEST_MS) * US_PER_MS;
}

static void take_flow_control(struct isotp_sender *sender, const struct frame *frame,
                              int64_t now_us)
{
    if (sender->state != SENDER_AWAITING_FLOW_CONTROL || frame->length < FLOW_CONTROL_BYTES) {
        return;
    }
    if (frame->data[0] == FLOW_CONTINUE) {
        sender->state = SENDER_IN_BLOCK;
        sender->block_left = frame->data[1];
        sender->gap_us = gap_us_of(frame->data[2]);
        sender->waits = 0;
    } else if (frame->data[0] == FLOW_WAIT && sender->waits < WAITS_MAX) {
        sender->waits++;
        sender->expires_us = now_us + TIMEOUT_US;
    } else {
        sender->state = SENDER_IDLE;
    }
}

struct payload isotp_receive(struct isotp_link *link, const struct frame *frame, int64_t now_us)
{
    struct isotp_receiver *receiver = &link->receiver;
    struct payload single = isotp_read_single(frame);
    unsigned type = frame->data[0] & TYPE_BITS;

    if (single.length != 0) {
        receiver->missing_bytes = 0;
    } else if (type == FIRST_FRAME) {
        take_first(receiver, frame, now_us);
    } else if (type == FLOW_CONTROL) {
        take_flow_control(&link->sender, frame, now_us);
    } else if (type == CONSECUTIVE_FRAME && take_consecutive(receiver, frame, now_us)) {
        return (struct payload){receiver->buffer, receiver->received_bytes};
    }
    return single;
}

void isotp_send(struct isotp_link *link, struct payload message)
{
    link->sender = (struct isotp_sender){
        .state = SENDER_STARTING, .message = message, .last_consecutive_us = -NEVER_US};
}

static void start_frame(struct frame *frame, const uint8_t *header, size_t header_bytes)
{
    frame->length = FRAME_CLASSIC_BYTES;
    memset(frame->data, PADDING, FRAME_CLASSIC_BYTES);
    memcpy(frame->data, header, header_bytes);
}

static void give_payload(struct isotp_sender *sender, struct frame *frame, const uint8_t *header,
                         size_t header_bytes)
{
    size_t count =
        smaller(sender->message.length - sender->sent_bytes, FRAME_CLASSIC_BYTES - header_bytes);

    start_frame(frame, header, header_bytes);
    memcpy(frame->data + header_bytes, sender->message.bytes + sender->sent_bytes, count);
    sender->sent_bytes += count;
    sender->sequence++;
    if (sender->sent_bytes == sender->message.length) {
        sender->state = SENDER_IDLE;
    }
}

static void await_flow_control(struct isotp_sender *sender, int64_t now_us)
{
    sender->state = SENDER_AWAITING_FLOW_CONTROL;
    sender->expires_us = now_us + TIMEOUT_US;
}

static void give_opening(struct isotp_sender *sender, struct frame *frame, int64_t now_us)
{
    size_t length = sender->message.length;
    uint8_t single[] = {(uint8_t)length};
    uint8_t first[] = {(uint8_t)(FIRST_FRAME | length >> 8), (uint8_t)length};

    if (length <= SINGLE_FRAME_BYTES_MAX) {
        give_payload(sender, frame, single, sizeof single);
    } else {
        await_flow_control(sender, now_us);
        give_payload(sender, frame, first, sizeof first);
    }
}

static void give_consecutive(struct isotp_sender *sender, struct frame *frame, int64_t now_us)
{
    uint8_t header[] = {CONSECUTIVE_FRAME | (sender->sequence & SEQUENCE_BITS)};

    if (sender->block_left != 0 && --sender->block_left == 0) {
        await_flow_control(sender, now_us);
    }
    sender->last_consecutive_us = now_us;
    give_payload(sender, frame, header, sizeof header);
}

static bool poll_sender(struct isotp_sender *sender, struct instant *instant, struct frame *frame)
{
    if (sender->state == SENDER_STARTING) {
        give_opening(sender, frame, instant->now_us);
        return true;
    }
    if (sender->state == SENDER_IN_BLOCK &&
        has_come(instant, sender->last_consecutive_us + sender->gap_us)) {
        give_consecutive(sender, frame, instant->now_us);
        return true;
    }
    if (sender->state == SENDER_AWAITING_FLOW_CONTROL && has_come(instant, sender->expires_us)) {
        sender->state = SENDER_IDLE;
    }
    return false;
}

static bool poll_receiver(struct isotp_receiver *receiver, struct instant *instant,
                          struct frame *frame)
{
    if (receiver->flow_control_due != 0) {
        uint8_t no_limits[FLOW_CONTROL_BYTES] = {receiver->flow_control_due};

        start_frame(frame, no_limits, sizeof no_limits);
        receiver->flow_control_due = 0;
        return true;
    }
    if (receiver->missing_bytes != 0 && has_come(instant, receiver->expires_us)) {
        receiver->missing_bytes = 0;
    }
    return false;
}

bool isotp_poll(struct isotp_link *link, struct instant *instant, struct frame *frame)
{
    return poll_receiver(&link->receiver, instant, frame) ||
           poll_sender(&link->sender, instant, frame);
}

bool isotp_is_busy(const struct isotp_link *link)
{
    return link->receiver.missing_bytes != 0 || link->sender.state != SENDER_IDLE;
}
