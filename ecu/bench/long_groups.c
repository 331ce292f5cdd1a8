#include "bench/long_groups.h"

#include <glib.h>

#include "core/j1939/long_messages.h"

enum {
    TRANSFERS_AT_ONCE = 128,
};

void long_groups_start(struct long_groups *groups)
{
    *groups = (struct long_groups){.deadline_us = NEVER_US};
}

void long_groups_free(struct long_groups *groups)
{
    g_clear_pointer(&groups->storage, g_free);
}

static size_t lay_out(struct long_groups *groups)
{
    struct arena arena = {.storage = groups->storage};

    groups->sender = tp_sender_in(&arena, TRANSFERS_AT_ONCE, FRAME_FD_BYTES);
    groups->listener = tp_receiver_in(&arena, TRANSFERS_AT_ONCE, FRAME_FD_BYTES);
    return arena.used_bytes;
}

static void provide_storage(struct long_groups *groups)
{
    if (groups->storage == NULL) {
        groups->storage = g_malloc(lay_out(groups));
        lay_out(groups);
        tp_sender_clear(&groups->sender);
        tp_receiver_start(&groups->listener, J1939_NULL_ADDRESS);
    }
}

void long_groups_send(struct long_groups *groups, const struct message_table *table,
                      const struct frame *frame, int64_t now_us)
{
    struct group group = group_in(frame);

    provide_storage(groups);
    tp_send(&groups->sender, &group,
            page_in(&table->messages[table_match(table, SENT_BY_RESTBUS, frame, 0)], frame));
    groups->deadline_us = now_us;
}

bool long_groups_see(struct long_groups *groups, const struct frame *frame, int64_t now_us,
                     struct frame *whole)
{
    struct group group;

    if (!is_transport_frame(frame)) {
        return false;
    }
    provide_storage(groups);
    if (tp_sender_receive(&groups->sender, frame, now_us)) {
        groups->deadline_us = now_us;
    }
    if (!tp_receive(&groups->listener, frame, now_us, &group)) {
        return false;
    }
    *whole = frame_of_group(&group);
    return true;
}

bool long_groups_poll(struct long_groups *groups, int64_t now_us, struct frame *frame)
{
    struct instant instant = instant_at(now_us);

    if (now_us < groups->deadline_us) {
        return false;
    }
    if (tp_sender_poll(&groups->sender, &instant, frame)) {
        return true;
    }
    groups->deadline_us = instant.wake_us;
    return false;
}
