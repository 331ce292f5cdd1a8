#include "core/diag/server.h"

#include "core/diag/obd.h"

#define SESSION_TIMEOUT_US (5 * US_PER_S) /* S3 */

void diag_start(struct diag_server *server, const struct diag_setup *setup)
{
    *server = (struct diag_server){.setup = setup, .uds.session = SESSION_DEFAULT};
    for (size_t i = 0; i < ADDRESSING_COUNT; i++) {
        isotp_start(&server->connections[i].link, server->connections[i].request,
                    MESSAGE_BYTES_MAX);
    }
}

static void answer(struct diag_server *server, struct diag_connection *connection,
                   struct payload request, bool functional, struct control *control, int64_t now_us)
{
    struct message reply = {0};
    struct exchange exchange = {
        .request = request.bytes,
        .request_bytes = request.length,
        .functional = functional,
        .reply = &reply,
        .control = control,
        .uds = &server->uds,
        .vin = server->setup->vin,
        .calibration_id = server->setup->calibration_id,
        .identities = server->setup->identities,
        .instant = instant_at(now_us),
    };

    if (request.bytes[0] <= OBD_MODE_MAX) {
        obd_answer(&exchange);
    } else {
        uds_answer(&exchange);
    }
    if (reply.length != 0) {
        connection->reply = reply;
        isotp_send(&connection->link, (struct payload){connection->reply.bytes, reply.length});
    }
    server->last_active_us = now_us;
}

bool diag_receive(struct diag_server *server, struct control *control, const struct frame *frame,
                  int64_t now_us)
{
    enum addressing addressing = frame->extended ? ADDRESSING_29_BIT : ADDRESSING_11_BIT;
    const struct diag_ids *ids = &server->setup->ids[addressing];
    struct diag_connection *connection = &server->connections[addressing];
    bool functional = frame->id == ids->functional;

    if (frame->type != FRAME_DATA || frame->length == 0 ||
        (!functional && frame->id != ids->request)) {
        return false;
    }
    struct payload request =
        functional ? isotp_read_single(frame) : isotp_receive(&connection->link, frame, now_us);

    if (request.length != 0) {
        answer(server, connection, request, functional, control, now_us);
    }
    connection->tester_uses_fd = frame->fd;
    return true;
}

enum diag_event diag_poll(struct diag_server *server, struct control *control,
                          struct instant *instant, struct frame *frame)
{
    for (enum addressing addressing = 0; addressing < ADDRESSING_COUNT; addressing++) {
        struct isotp_link *link = &server->connections[addressing].link;

        if (isotp_is_busy(link)) {
            server->last_active_us = instant->now_us;
        }
        if (isotp_poll(link, instant, frame)) {
            frame->id = server->setup->ids[addressing].reply;
            frame->type = FRAME_DATA;
            frame->extended = addressing == ADDRESSING_29_BIT;
            frame->fd = server->connections[addressing].tester_uses_fd;
            return DIAG_FRAME;
        }
    }
    if (server->uds.reset_due) {
        return DIAG_RESET;
    }
    if (server->uds.session != SESSION_DEFAULT &&
        has_come(instant, server->last_active_us + SESSION_TIMEOUT_US)) {
        uds_end_session(&server->uds, control);
    }
    return DIAG_IDLE;
}
