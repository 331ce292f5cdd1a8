#include "core/j1939/long_messages.h"

enum {
    TRANSFERS_AT_ONCE = 32, /* J1939-11 allows a bus 30 nodes */
    FNV_PRIME = 0x01000193,
};

size_t count_long_pages(const struct message_table *table, enum transmitter transmitter)
{
    size_t count = 0;

    for (size_t i = 0; i < table->message_count; i++) {
        const struct com_message *message = &table->messages[i];

        if (message->transmitter != transmitter || !is_long_message(message)) {
            continue;
        }
        count++;
        for (size_t row = 0; row < message->signal_count; row++) {
            count += message->signals[row].multiplexor_count > 0;
        }
    }
    return count;
}

/* A hash of which rows it selects. No single row will do, since one may be on several pages. */
uint32_t page_in(const struct com_message *message, const struct frame *frame)
{
    uint32_t page = 0;

    for (size_t row = 0; row < message->signal_count; row++) {
        page = page * FNV_PRIME + com_signal_is_selected(&message->signals[row], frame);
    }
    return page;
}

void long_listener_lay_out(struct arena *arena)
{
    struct long_listener *listener = arena_take(arena, 1, sizeof *listener);
    struct tp_receiver receiver = tp_receiver_in(arena, TRANSFERS_AT_ONCE, FRAME_FD_BYTES);

    if (listener != NULL) {
        *listener = (struct long_listener){.receiver = receiver};
        tp_receiver_start(&listener->receiver, J1939_NULL_ADDRESS);
    }
}

bool long_listener_receive(struct long_listener *listener, const struct frame *frame,
                           int64_t now_us)
{
    struct group group;

    listener->has_whole = tp_receive(&listener->receiver, frame, now_us, &group);
    if (listener->has_whole) {
        listener->whole = frame_of_group(&group);
    }
    return listener->has_whole;
}

bool long_listener_take(struct long_listener *listener, struct frame *frame)
{
    if (!listener->has_whole) {
        return false;
    }
    listener->has_whole = false;
    *frame = listener->whole;
    return true;
}
