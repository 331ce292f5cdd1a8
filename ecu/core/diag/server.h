/* The diagnostic server: OBD-II and UDS over ISO-TP, as frames and time in, frames out. */
#pragma once

#include "core/can/frame.h"
#include "core/control/control.h"
#include "core/diag/isotp.h"
#include "core/diag/uds.h"

enum addressing {
    ADDRESSING_11_BIT,
    ADDRESSING_29_BIT,
    ADDRESSING_COUNT,
};

struct diag_ids {
    uint32_t functional;
    uint32_t request;
    uint32_t reply;
};

struct diag_setup {
    bool enabled;
    struct diag_ids ids[ADDRESSING_COUNT];
    char vin[VIN_LENGTH + 1];
    char calibration_id[CALIBRATION_ID_LENGTH + 1];
    char identities[IDENTITY_COUNT][IDENTITY_LENGTH_MAX + 1];
};

struct diag_connection {
    struct isotp_link link;
    uint8_t request[MESSAGE_BYTES_MAX];
    struct message reply;
    bool tester_uses_fd; /* if so, it hears no classic frame */
};

struct diag_server {
    const struct diag_setup *setup;
    struct diag_connection connections[ADDRESSING_COUNT];
    struct uds_state uds;
    int64_t last_active_us;
};

/* The setup must outlive the server, which must not move. */
void diag_start(struct diag_server *server, const struct diag_setup *setup);

/* Takes any frame. Returns whether it was addressed to the server; a request acts at once. */
bool diag_receive(struct diag_server *server, struct control *control, const struct frame *frame,
                  int64_t now_us);

enum diag_event {
    DIAG_IDLE,  /* nothing more before instant->wake_us */
    DIAG_FRAME, /* send *frame */
    DIAG_RESET, /* restart the node, this server included */
};

/* Runs the timers, which may release the fan. Call it until it is idle. */
enum diag_event diag_poll(struct diag_server *server, struct control *control,
                          struct instant *instant, struct frame *frame);
