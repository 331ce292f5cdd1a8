/* The message table's J1939 messages of over 8 bytes, which travel by the transport. */
#pragma once

#include "core/com/table.h"
#include "core/j1939/tp_receiver.h"

static inline bool is_long_message(const struct com_message *message)
{
    return message->j1939 && frame_needs_transport(&message->start);
}

/* At most how many different frames that side's long messages have. */
size_t count_long_pages(const struct message_table *table, enum transmitter transmitter);

/* Tells a frame of that message from those of its other pages. */
uint32_t page_in(const struct com_message *message, const struct frame *frame);

/* Puts together the groups that feed the node's inputs, whoever answers their RTS. */
struct long_listener {
    struct tp_receiver receiver;
    struct frame whole;
    bool has_whole;
};

/* It lies at the start of the arena. */
void long_listener_lay_out(struct arena *arena);

/* Takes any frame. Returns whether it has a whole group now. */
bool long_listener_receive(struct long_listener *listener, const struct frame *frame,
                           int64_t now_us);

/* Gives that group once, as a frame. */
bool long_listener_take(struct long_listener *listener, struct frame *frame);
