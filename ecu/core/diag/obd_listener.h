/* Listens to the replies that a scan tool gets from the car's engine ECU. The message table reads
 * one PID from one frame, so this hands it all others as if each had come alone: the further PIDs
 * of a reply, those in replies of several frames, and those of an engine at an unusual address. */
#pragma once

#include "core/com/table.h"
#include "core/diag/isotp.h"

enum {
    OBD_RESPONDERS_MAX = 4, /* whose replies may be under way at once */
    OBD_READINGS_MAX = 24,
};

struct obd_listener {
    struct id_filter usual;
    struct id_filter heard; /* the usual address, and any that may stand in for it */

    uint32_t engine_id;
    uint32_t engine_rank; /* 0 before any reply */
    uint32_t announced_id;
    int64_t held_until_us; /* the usual address may still answer the same request */
    bool met_unknown_pid;
    struct rx_notice notice;

    struct {
        uint32_t id;
        struct isotp_link link;
        uint8_t reply[MESSAGE_BYTES_MAX];
    } responders[OBD_RESPONDERS_MAX];
    uint8_t next_responder;

    uint8_t readings[OBD_READINGS_MAX][FRAME_CLASSIC_BYTES];
    uint8_t reading_count;
    uint8_t next_reading;
};

/* Whether the row reads a PID: its message has an OBD reply ID, and byte 2 selects it. */
bool is_obd_reading(const struct id_filter *filter, const struct com_signal *row);

/* The IDs to listen to for a message with such rows. Other addresses stand in only for the first of
 * the range, and only if `alone`: the node does not reply on one of them itself. */
struct id_filter obd_reply_filter(const struct com_message *message, bool alone);

/* NULL if the table has none, and so no use for a listener. */
const struct com_message *first_obd_reply(const struct message_table *table);

void obd_listener_start(struct obd_listener *listener, const struct com_message *reply, bool alone);

/* Takes any frame. Returns whether obd_listener_poll has work, now or later. */
bool obd_listener_receive(struct obd_listener *listener, const struct frame *frame, int64_t now_us);

/* Returns whether *notice is something to tell the user, before the next reading. */
bool obd_listener_take_notice(struct obd_listener *listener, struct instant *instant,
                              struct rx_notice *notice);

/* Returns whether *frame is a reply with one PID, on the usual ID. Call it until it returns false.
 */
bool obd_listener_poll(struct obd_listener *listener, struct instant *instant, struct frame *frame);
