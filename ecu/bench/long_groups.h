/* The bench's part in J1939's transport: it carries the restbus's long messages, and puts together
 * everyone's for the monitor. It takes no memory before the first. */
#pragma once

#include "core/com/table.h"
#include "core/j1939/tp_receiver.h"
#include "core/j1939/tp_sender.h"

struct long_groups {
    void *storage;
    struct tp_sender sender;
    struct tp_receiver listener;
    int64_t deadline_us; /* when long_groups_poll next has work */
};

void long_groups_start(struct long_groups *groups);
void long_groups_free(struct long_groups *groups);

/* For a frame of the restbus that needs the transport. */
void long_groups_send(struct long_groups *groups, const struct message_table *table,
                      const struct frame *frame, int64_t now_us);

/* Takes each frame on the bench. Returns whether it completes a group, which is then in *whole. */
bool long_groups_see(struct long_groups *groups, const struct frame *frame, int64_t now_us,
                     struct frame *whole);

/* Returns whether *frame is to be sent now. Call it until it returns false. */
bool long_groups_poll(struct long_groups *groups, int64_t now_us, struct frame *frame);
