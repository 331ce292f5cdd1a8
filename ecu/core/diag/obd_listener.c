#include "core/diag/obd_listener.h"

#include <string.h>

#include "core/diag/obd_ids.h"

#define HOLD_US (100 * US_PER_MS) /* twice the time that an ECU has for its reply */

enum {
    CURRENT_DATA_REPLY = 0x41,
    PID_BYTE = 2,
    COOLANT_PID = 0x05,
    RANK_HAS_COOLANT = 0x200,
    RANK_USUAL = 0x400,
};

/* The data bytes of each PID of mode 01, from SAE J1979. A row has sixteen. */
static const char pid_lengths[] = "4422111111112111"
                                  "2111222222221112"
                                  "4222444444441111"
                                  "1221444444442222"
                                  "4422211111111224"
                                  "4112211112111221"
                                  "41125253";

bool is_obd_reading(const struct id_filter *filter, const struct com_signal *row)
{
    const struct signal_test *pid = row->multiplexors;

    return is_obd_reply_id(filter->id, filter->extended) && row->multiplexor_count > 0 &&
           pid->layout.length_bits == 8 && pid->layout.start_bit / 8 == PID_BYTE;
}

struct id_filter obd_reply_filter(const struct com_message *message, bool alone)
{
    struct id_filter replies = obd_replies(message->filter.extended);

    return alone && message->filter.id == replies.id ? replies : message->filter;
}

const struct com_message *first_obd_reply(const struct message_table *table)
{
    for (size_t i = 0; i < table->message_count; i++) {
        if (table->messages[i].is_obd_reply) {
            return &table->messages[i];
        }
    }
    return NULL;
}

void obd_listener_start(struct obd_listener *listener, const struct com_message *reply, bool alone)
{
    memset(listener, 0, sizeof *listener);
    listener->usual = reply->filter;
    listener->heard = obd_reply_filter(reply, alone);
}

static struct isotp_link *link_of(struct obd_listener *listener, uint32_t id)
{
    for (size_t i = 0; i < OBD_RESPONDERS_MAX; i++) {
        if (listener->responders[i].id == id) {
            return &listener->responders[i].link;
        }
    }
    size_t oldest = listener->next_responder++ % OBD_RESPONDERS_MAX;

    listener->responders[oldest].id = id;
    isotp_start(&listener->responders[oldest].link, listener->responders[oldest].reply,
                MESSAGE_BYTES_MAX);
    return &listener->responders[oldest].link;
}

/* 0 for a PID that is not in the table. */
static size_t length_of_pid(uint8_t pid)
{
    return pid < sizeof pid_lengths - 1 ? (size_t)(pid_lengths[pid] - '0') : 0;
}

/* Where the PIDs that can be told apart end; 0 if there are none, or their lengths do not add up.
 */
static size_t readable_end(struct payload reply, bool *has_coolant)
{
    size_t at = 1;

    while (at < reply.length && length_of_pid(reply.bytes[at]) > 0) {
        *has_coolant |= reply.bytes[at] == COOLANT_PID;
        at += 1 + length_of_pid(reply.bytes[at]);
    }
    return at > 1 && at <= reply.length ? at : 0;
}

/* The engine is the usual address; failing that, the lowest that knows the coolant temperature. */
static bool is_engine(struct obd_listener *listener, uint32_t id, bool has_coolant, int64_t now_us)
{
    bool is_usual = id == listener->usual.id;
    uint32_t rank =
        is_usual ? RANK_USUAL : (has_coolant ? RANK_HAS_COOLANT : 0U) + 0x100 - (id & 0xFF);

    if (listener->engine_rank == 0 || is_usual) {
        listener->held_until_us = is_usual ? now_us : now_us + HOLD_US;
    }
    if (rank > listener->engine_rank) {
        listener->reading_count = id == listener->engine_id ? listener->reading_count : 0;
        listener->engine_id = id;
        listener->engine_rank = rank;
    }
    return id == listener->engine_id;
}

static void queue_readings(struct obd_listener *listener, struct payload reply, size_t start,
                           size_t end)
{
    for (size_t at = start; at < end && listener->reading_count < OBD_READINGS_MAX;) {
        uint8_t *data = listener->readings[listener->reading_count++];
        size_t length = 1 + length_of_pid(reply.bytes[at]);

        memset(data, 0, FRAME_CLASSIC_BYTES);
        data[0] = (uint8_t)(1 + length);
        data[1] = CURRENT_DATA_REPLY;
        memcpy(data + PID_BYTE, reply.bytes + at, length);
        at += length;
    }
    if (end < reply.length && !listener->met_unknown_pid) {
        listener->met_unknown_pid = true;
        listener->notice = (struct rx_notice){NOTICE_UNKNOWN_PID, .taken = reply.bytes[end]};
    }
}

bool obd_listener_receive(struct obd_listener *listener, const struct frame *frame, int64_t now_us)
{
    if (!id_filter_matches(&listener->heard, frame) || frame->length == 0) {
        return false;
    }
    struct payload reply = isotp_receive(link_of(listener, frame->id), frame, now_us);
    bool is_usual = frame->id == listener->usual.id;
    bool has_coolant = false;
    size_t end = reply.length != 0 && reply.bytes[0] == CURRENT_DATA_REPLY
                     ? readable_end(reply, &has_coolant)
                     : 0;

    if ((is_usual || end != 0) && is_engine(listener, frame->id, has_coolant, now_us) && end != 0) {
        bool first_is_read = is_usual && reply.length < FRAME_CLASSIC_BYTES;

        queue_readings(listener, reply, first_is_read ? 2 + length_of_pid(reply.bytes[1]) : 1, end);
    }
    return listener->reading_count > 0 || listener->notice.kind != NOTICE_NONE;
}

bool obd_listener_take_notice(struct obd_listener *listener, struct instant *instant,
                              struct rx_notice *notice)
{
    *notice = listener->notice;
    listener->notice.kind = NOTICE_NONE;
    if (notice->kind == NOTICE_NONE && listener->next_reading != listener->reading_count &&
        listener->engine_id != listener->announced_id && listener->engine_rank != RANK_USUAL &&
        has_come(instant, listener->held_until_us)) {
        listener->announced_id = listener->engine_id;
        *notice = (struct rx_notice){NOTICE_OTHER_ADDRESS, .taken = listener->engine_id,
                                     .other = listener->usual.id};
    }
    return notice->kind != NOTICE_NONE;
}

bool obd_listener_poll(struct obd_listener *listener, struct instant *instant, struct frame *frame)
{
    if (listener->next_reading == listener->reading_count) {
        listener->next_reading = listener->reading_count = 0;
        return false;
    }
    if (!has_come(instant, listener->held_until_us)) {
        return false;
    }
    *frame = (struct frame){.id = listener->usual.id,
                            .extended = listener->usual.extended,
                            .length = FRAME_CLASSIC_BYTES};
    memcpy(frame->data, listener->readings[listener->next_reading++], FRAME_CLASSIC_BYTES);
    return true;
}
