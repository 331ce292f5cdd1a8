/* XCP's standard commands: the session, and reading memory. */
#include <string.h>

#include "core/xcp/command.h"

enum {
    RESOURCES_CAL_PAG_AND_DAQ = 0x05,
    COMM_MODE_OPTIONAL = 0x80, /* and little-endian, in bytes, with no block mode */
    VERSION_MAJOR = 1,
    STATUS_DAQ_RUNNING = 0x40,
    CHECKSUM_CRC_32 = 0x09,
};

enum id_type {
    ID_ASCII = 0,
    ID_A2L_NAME = 1,
    ID_A2L_TEXT = 4,
};

static void move_mta(struct xcp_session *session, uint32_t address)
{
    if (address != session->mta) {
        session->held_bytes = 0;
    }
    session->mta = address;
}

uint32_t xcp_offer_text(struct xcp_session *session, const char *text)
{
    move_mta(session, XCP_TEXT);
    session->text = text;
    session->text_bytes = strlen(text);
    return (uint32_t)session->text_bytes;
}

/* A new master finds the ECU on the page that it runs on, and sees that page. */
static enum xcp_result connect(struct xcp_exchange *exchange)
{
    *exchange->session =
        (struct xcp_session){.connected = true, .shows_reference = exchange->pages->uses_reference};
    xcp_put(exchange->reply, RESOURCES_CAL_PAG_AND_DAQ, 1);
    xcp_put(exchange->reply, COMM_MODE_OPTIONAL, 1);
    xcp_put(exchange->reply, XCP_PACKET_BYTES_MAX, 1); /* MAX_CTO */
    xcp_put(exchange->reply, XCP_PACKET_BYTES_MAX, 2); /* MAX_DTO */
    xcp_put(exchange->reply, VERSION_MAJOR, 1);        /* of the protocol layer */
    xcp_put(exchange->reply, VERSION_MAJOR, 1);        /* of the transport layer */
    return XCP_OK;
}

static enum xcp_result disconnect(struct xcp_exchange *exchange)
{
    exchange->session->connected = false;
    daq_stop(&exchange->session->daq);
    return XCP_OK;
}

static enum xcp_result get_status(struct xcp_exchange *exchange)
{
    xcp_put(exchange->reply, daq_is_running(&exchange->session->daq) ? STATUS_DAQ_RUNNING : 0, 1);
    xcp_put(exchange->reply, 0, 4); /* nothing is locked, and no configuration is stored */
    return XCP_OK;
}

static enum xcp_result synch(struct xcp_exchange *exchange)
{
    (void)exchange;
    return XCP_ERR_CMD_SYNCH;
}

static enum xcp_result get_comm_mode_info(struct xcp_exchange *exchange)
{
    xcp_put(exchange->reply, 0, 3); /* no block mode, and no interleaved mode */
    xcp_put(exchange->reply, 0, 4);
    return XCP_OK;
}

/* A length of 0 says that there is no text of that type. */
static enum xcp_result get_id(struct xcp_exchange *exchange)
{
    uint8_t type = exchange->request[1];
    const char *text = type == ID_A2L_TEXT ? exchange->setup->a2l : "";

    if (type == ID_ASCII || type == ID_A2L_NAME) {
        text = exchange->setup->name;
    }
    xcp_put(exchange->reply, 0, 3);
    xcp_put(exchange->reply, xcp_offer_text(exchange->session, text), 4);
    return XCP_OK;
}

static enum xcp_result set_mta(struct xcp_exchange *exchange)
{
    if (exchange->request[3] != 0) { /* the address extension */
        return XCP_ERR_OUT_OF_RANGE;
    }
    move_mta(exchange->session, xcp_number(exchange->request + 4, 4));
    return XCP_OK;
}

static enum xcp_result upload_from(struct xcp_exchange *exchange, uint32_t address)
{
    uint8_t bytes = exchange->request[1];

    if (bytes == 0 || bytes > XCP_DATA_BYTES_MAX) {
        return XCP_ERR_OUT_OF_RANGE;
    }
    if (!xcp_can_read(&exchange->view, address, bytes)) {
        return XCP_ERR_ACCESS_DENIED;
    }
    xcp_read(&exchange->view, address, bytes, exchange->reply);
    move_mta(exchange->session, address + bytes);
    return XCP_OK;
}

static enum xcp_result upload(struct xcp_exchange *exchange)
{
    return upload_from(exchange, exchange->session->mta);
}

static enum xcp_result short_upload(struct xcp_exchange *exchange)
{
    return exchange->request[3] != 0 ? XCP_ERR_OUT_OF_RANGE
                                     : upload_from(exchange, xcp_number(exchange->request + 4, 4));
}

static enum xcp_result build_checksum(struct xcp_exchange *exchange)
{
    uint32_t address = exchange->session->mta;
    uint32_t bytes = xcp_number(exchange->request + 4, 4);

    if (!xcp_can_read(&exchange->view, address, bytes)) {
        return XCP_ERR_ACCESS_DENIED;
    }
    xcp_put(exchange->reply, CHECKSUM_CRC_32, 3);
    xcp_put(exchange->reply, xcp_checksum(&exchange->view, address, bytes), 4);
    move_mta(exchange->session, address + bytes);
    return XCP_OK;
}

const struct xcp_command xcp_standard_commands[] = {
    {0xFF, 2, connect, NULL},
    {0xFE, 1, disconnect, NULL},
    {0xFD, 1, get_status, NULL},
    {0xFC, 1, synch, NULL},
    {0xFB, 1, get_comm_mode_info, "GET_COMM_MODE_INFO"},
    {0xFA, 2, get_id, "GET_ID"},
    {0xF6, 8, set_mta, "SET_MTA"},
    {0xF5, 2, upload, "UPLOAD"},
    {0xF4, 8, short_upload, "SHORT_UPLOAD"},
    {0xF3, 8, build_checksum, "BUILD_CHECKSUM"},
    {0},
};
