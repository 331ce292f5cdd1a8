#include "core/xcp/slave.h"

enum {
    COMMAND_CONNECT = 0xFF,
    PACKET_ERROR = 0xFE,
};

const struct xcp_command *xcp_command_at(size_t index)
{
    static const struct xcp_command *const groups[] = {xcp_standard_commands,
                                                       xcp_calibration_commands, xcp_daq_commands};

    for (size_t i = 0; i < sizeof groups / sizeof groups[0]; i++) {
        for (const struct xcp_command *command = groups[i]; command->serve != NULL; command++) {
            if (index-- == 0) {
                return command;
            }
        }
    }
    return NULL;
}

void xcp_start(struct xcp_slave *slave, const struct xcp_setup *setup)
{
    *slave = (struct xcp_slave){.setup = setup};
}

static enum xcp_result serve(struct xcp_exchange *exchange)
{
    const struct xcp_command *command;

    for (size_t i = 0; (command = xcp_command_at(i)) != NULL; i++) {
        if (command->code == exchange->request[0]) {
            return exchange->request_bytes >= command->request_bytes ? command->serve(exchange)
                                                                     : XCP_ERR_CMD_SYNTAX;
        }
    }
    return XCP_ERR_CMD_UNKNOWN;
}

bool xcp_receive(struct xcp_slave *slave, struct control *control, const struct frame *frame,
                 int64_t now_us)
{
    struct id_filter requests = xcp_id_filter(slave->setup->request_id);
    struct xcp_session *session = &slave->session;
    struct calibration_pages *pages = control->setup.pages;

    if (!id_filter_matches(&requests, frame) || frame->length == 0 ||
        (!session->connected && frame->data[0] != COMMAND_CONNECT)) {
        return false;
    }
    struct xcp_exchange exchange = {
        .request = frame->data,
        .request_bytes = frame->length,
        .reply = &slave->reply,
        .setup = slave->setup,
        .session = session,
        .pages = pages,
        .view = {.control = control,
                 .now_us = now_us,
                 .page = session->shows_reference ? pages->profile->calibration : pages->working,
                 .text = session->text,
                 .text_bytes = session->text_bytes},
    };

    slave->master_uses_fd = frame->fd;
    slave->reply = (struct frame){.length = 1, .data = {XCP_OK}};
    enum xcp_result result = serve(&exchange);

    if (result != XCP_OK) {
        slave->reply = (struct frame){.length = 2, .data = {PACKET_ERROR, (uint8_t)result}};
    }
    return true;
}

enum xcp_event xcp_poll(struct xcp_slave *slave, const struct control *control,
                        struct instant *instant, struct frame *frame)
{
    struct id_filter replies = xcp_id_filter(slave->setup->reply_id);
    struct xcp_view view = {
        .control = control, .now_us = instant->now_us, .page = control->setup.pages->in_use};
    bool is_reply = slave->reply.length > 0;

    if (is_reply) {
        *frame = slave->reply;
        slave->reply.length = 0;
    } else if (!daq_poll(&slave->session.daq, &view, instant, frame)) {
        return XCP_IDLE;
    }
    frame->id = replies.id;
    frame->extended = replies.extended;
    frame->type = FRAME_DATA;
    frame->fd = slave->master_uses_fd;
    return is_reply ? XCP_REPLY : XCP_SAMPLE;
}
