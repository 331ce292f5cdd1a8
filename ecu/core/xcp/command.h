/* An XCP command is a row. The slave serves the rows, and the A2L file lists them. */
#pragma once

#include "core/xcp/daq.h"

struct xcp_setup {
    bool enabled;
    uint32_t request_id; /* each is a 29-bit ID if it does not fit in 11 */
    uint32_t reply_id;
    const char *name; /* of the A2L file, with no ending */
    const char *a2l;
};

/* What lasts from one command to the next. All zeroes is a slave with no master. */
struct xcp_session {
    bool connected;
    bool shows_reference; /* the master's page, which need not be the ECU's */
    uint32_t mta;         /* the memory transfer address */
    const char *text;
    size_t text_bytes;
    uint8_t held[XCP_VALUE_BYTES]; /* the start of a value that the next DOWNLOAD completes */
    uint8_t held_bytes;
    struct daq daq;
};

/* One command being served: all that it may read, change and write. */
struct xcp_exchange {
    const uint8_t *request; /* starts with the command's code */
    size_t request_bytes;
    struct frame *reply; /* starts with its first byte, and counts only after XCP_OK */
    const struct xcp_setup *setup;
    struct xcp_session *session;
    struct calibration_pages *pages;
    struct xcp_view view; /* the master's */
};

struct xcp_command {
    uint8_t code;
    uint8_t request_bytes; /* at least: a master may pad */
    enum xcp_result (*serve)(struct xcp_exchange *exchange);
    const char *optional_name; /* NULL for a command that every slave has */
};

/* Each ends with a row of zeroes. */
extern const struct xcp_command xcp_standard_commands[];
extern const struct xcp_command xcp_calibration_commands[];
extern const struct xcp_command xcp_daq_commands[];

enum xcp_page {
    XCP_WORKING_PAGE,
    XCP_REFERENCE_PAGE,
    XCP_PAGE_COUNT,
};

/* Points the MTA at a text, for UPLOAD to read. Returns its length. */
uint32_t xcp_offer_text(struct xcp_session *session, const char *text);
