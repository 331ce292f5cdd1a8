/* The XCP on CAN slave (ASAM MCD-1 XCP), as frames and time in, frames out. */
#pragma once

#include "core/xcp/command.h"

struct xcp_slave {
    const struct xcp_setup *setup;
    struct xcp_session session;
    struct frame reply; /* with a length of 0, none is due */
    bool master_uses_fd;
};

static inline struct id_filter xcp_id_filter(uint32_t id)
{
    return id_filter_exact(id, id > FRAME_STANDARD_ID_MAX);
}

/* The commands, one by one from 0. NULL after the last. */
const struct xcp_command *xcp_command_at(size_t index);

/* The setup must outlive the slave. */
void xcp_start(struct xcp_slave *slave, const struct xcp_setup *setup);

/* Takes any frame. Returns whether it was a command, which acts at once and has a reply. */
bool xcp_receive(struct xcp_slave *slave, struct control *control, const struct frame *frame,
                 int64_t now_us);

enum xcp_event {
    XCP_IDLE, /* nothing more before instant->wake_us */
    XCP_REPLY,
    XCP_SAMPLE,
};

/* Says what *frame is, to be sent. Call it until it is idle. */
enum xcp_event xcp_poll(struct xcp_slave *slave, const struct control *control,
                        struct instant *instant, struct frame *frame);
