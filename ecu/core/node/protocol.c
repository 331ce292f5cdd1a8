#include "core/node/protocol.h"

#include "core/diag/obd_listener.h"
#include "core/j1939/long_messages.h"

static size_t server_bytes(const struct node_setup *setup)
{
    return setup->diag.enabled ? sizeof(struct diag_server) : 0;
}

static void start_server(void *server, const struct node_setup *setup, int64_t now_us)
{
    (void)now_us;
    diag_start(server, &setup->diag);
}

static bool give_to_server(void *server, struct control *control, const struct frame *frame,
                           int64_t now_us)
{
    return diag_receive(server, control, frame, now_us);
}

static void poll_server(void *server, struct control *control, struct instant *instant,
                        struct protocol_event *event)
{
    static const enum protocol_action actions[] = {
        [DIAG_IDLE] = ACTION_NONE, [DIAG_FRAME] = ACTION_SEND, [DIAG_RESET] = ACTION_RESET};

    event->action = actions[diag_poll(server, control, instant, &event->frame)];
}

static size_t list_server_ids(const void *server, const struct node_setup *setup,
                              enum transmitter from, struct id_filter ids[PROTOCOL_IDS_MAX])
{
    size_t count = 0;

    (void)server;
    for (size_t i = 0; i < ADDRESSING_COUNT; i++) {
        const struct diag_ids *diag = &setup->diag.ids[i];
        bool extended = i == ADDRESSING_29_BIT;

        ids[count++] =
            id_filter_exact(from == SENT_BY_NODE ? diag->reply : diag->functional, extended);
        if (from != SENT_BY_NODE) {
            ids[count++] = id_filter_exact(diag->request, extended);
        }
    }
    return count;
}

/* OBD-II and UDS share their IDs and their transport, so they are one row. */
static const struct node_protocol diagnostics = {.state_bytes = server_bytes,
                                                 .start = start_server,
                                                 .receive = give_to_server,
                                                 .poll = poll_server,
                                                 .list_ids = list_server_ids};

static size_t listener_bytes(const struct node_setup *setup)
{
    return first_obd_reply(&setup->table) != NULL ? sizeof(struct obd_listener) : 0;
}

static void start_listener(void *listener, const struct node_setup *setup, int64_t now_us)
{
    (void)now_us;
    obd_listener_start(listener, first_obd_reply(&setup->table), !setup->diag.enabled);
}

static bool give_to_listener(void *listener, struct control *control, const struct frame *frame,
                             int64_t now_us)
{
    (void)control;
    return obd_listener_receive(listener, frame, now_us);
}

static void poll_listener(void *state, struct control *control, struct instant *instant,
                          struct protocol_event *event)
{
    (void)control;
    if (obd_listener_take_notice(state, instant, &event->notice)) {
        event->action = ACTION_TELL;
    } else {
        event->action =
            obd_listener_poll(state, instant, &event->frame) ? ACTION_INPUT : ACTION_NONE;
    }
}

static const struct node_protocol obd_listener = {.state_bytes = listener_bytes,
                                                  .start = start_listener,
                                                  .receive = give_to_listener,
                                                  .poll = poll_listener,
                                                  .feeds_the_car = true};

static size_t slave_bytes(const struct node_setup *setup)
{
    return setup->xcp.enabled ? sizeof(struct xcp_slave) : 0;
}

static void start_slave(void *slave, const struct node_setup *setup, int64_t now_us)
{
    (void)now_us;
    xcp_start(slave, &setup->xcp);
}

static bool give_to_slave(void *slave, struct control *control, const struct frame *frame,
                          int64_t now_us)
{
    return xcp_receive(slave, control, frame, now_us);
}

static void poll_slave(void *slave, struct control *control, struct instant *instant,
                       struct protocol_event *event)
{
    static const enum protocol_action actions[] = {
        [XCP_IDLE] = ACTION_NONE, [XCP_REPLY] = ACTION_SEND, [XCP_SAMPLE] = ACTION_SAMPLE};

    event->action = actions[xcp_poll(slave, control, instant, &event->frame)];
}

static size_t list_slave_ids(const void *slave, const struct node_setup *setup,
                             enum transmitter from, struct id_filter ids[PROTOCOL_IDS_MAX])
{
    (void)slave;
    ids[0] = xcp_id_filter(from == SENT_BY_NODE ? setup->xcp.reply_id : setup->xcp.request_id);
    return 1;
}

static const struct node_protocol xcp = {.state_bytes = slave_bytes,
                                         .start = start_slave,
                                         .receive = give_to_slave,
                                         .poll = poll_slave,
                                         .list_ids = list_slave_ids};

static size_t controller_bytes(const struct node_setup *setup)
{
    struct arena arena = {0};

    if (setup->j1939.enabled || count_long_pages(&setup->table, SENT_BY_NODE) > 0) {
        j1939_lay_out(&arena, &setup->table);
    }
    return arena.used_bytes;
}

static void start_controller(void *controller, const struct node_setup *setup, int64_t now_us)
{
    j1939_start(controller, &setup->j1939, &setup->diag, &setup->table, now_us);
}

static bool give_to_controller(void *controller, struct control *control, const struct frame *frame,
                               int64_t now_us)
{
    return j1939_receive(controller, control, frame, now_us);
}

static void poll_controller(void *controller, struct control *control, struct instant *instant,
                            struct protocol_event *event)
{
    static const enum protocol_action actions[] = {
        [J1939_IDLE] = ACTION_NONE, [J1939_FRAME] = ACTION_SEND, [J1939_REPEAT] = ACTION_REPEAT};

    event->action =
        actions[j1939_poll(controller, control, instant, &event->frame, &event->message)];
}

static size_t list_controller_ids(const void *controller, const struct node_setup *setup,
                                  enum transmitter from, struct id_filter ids[PROTOCOL_IDS_MAX])
{
    (void)controller;
    return (from == SENT_BY_NODE ? j1939_list_sent_ids : j1939_list_received_ids)(&setup->j1939,
                                                                                  ids);
}

static bool pass_controller(void *controller, struct frame *frame, int64_t now_us)
{
    return j1939_let_out(controller, frame, now_us);
}

static const struct node_protocol j1939 = {.state_bytes = controller_bytes,
                                           .start = start_controller,
                                           .receive = give_to_controller,
                                           .poll = poll_controller,
                                           .list_ids = list_controller_ids,
                                           .lets_out = pass_controller,
                                           .only_sends = true};

static size_t long_listener_bytes(const struct node_setup *setup)
{
    struct arena arena = {0};

    if (count_long_pages(&setup->table, SENT_BY_RESTBUS) > 0) {
        long_listener_lay_out(&arena);
    }
    return arena.used_bytes;
}

static void start_long_listener(void *listener, const struct node_setup *setup, int64_t now_us)
{
    (void)setup;
    (void)now_us;
    long_listener_lay_out(&(struct arena){.storage = listener});
}

static bool give_to_long_listener(void *listener, struct control *control,
                                  const struct frame *frame, int64_t now_us)
{
    (void)control;
    return long_listener_receive(listener, frame, now_us);
}

static void poll_long_listener(void *state, struct control *control, struct instant *instant,
                               struct protocol_event *event)
{
    (void)control;
    (void)instant;
    event->action = long_listener_take(state, &event->frame) ? ACTION_INPUT : ACTION_NONE;
}

static size_t list_long_listener_ids(const void *listener, const struct node_setup *setup,
                                     enum transmitter from, struct id_filter ids[PROTOCOL_IDS_MAX])
{
    (void)listener;
    (void)setup;
    return from == SENT_BY_NODE ? 0 : list_transport_ids(ids);
}

static const struct node_protocol long_listener = {.state_bytes = long_listener_bytes,
                                                   .start = start_long_listener,
                                                   .receive = give_to_long_listener,
                                                   .poll = poll_long_listener,
                                                   .list_ids = list_long_listener_ids,
                                                   .feeds_the_car = true};

const struct node_protocol *const protocols[PROTOCOL_COUNT] = {
    [PROTOCOL_DIAGNOSTICS] = &diagnostics,
    [PROTOCOL_OBD_LISTENER] = &obd_listener,
    [PROTOCOL_XCP] = &xcp,
    [PROTOCOL_J1939] = &j1939,
    [PROTOCOL_LONG_LISTENER] = &long_listener,
};
