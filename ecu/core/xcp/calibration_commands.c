/* XCP's calibration and page switching commands. There is one segment, of two pages. */
#include <string.h>

#include "core/xcp/command.h"

enum {
    DOWNLOAD_HEADER_BYTES = 2,
    SEGMENT_COUNT = 1,
};

enum page_mode {
    PAGE_OF_ECU = 0x01,
    PAGE_OF_MASTER = 0x02,
    PAGE_IN_ALL_SEGMENTS = 0x80,
};

/* The fan must never run on half of a new value. So each DOWNLOAD has to complete a value, and what
 * is left of it waits for the next, as when a master writes a page six bytes at a time. */
static enum xcp_result download(struct xcp_exchange *exchange)
{
    struct xcp_session *session = exchange->session;
    uint8_t bytes = exchange->request[1];
    uint32_t address = session->mta - session->held_bytes;
    size_t total_bytes = (size_t)session->held_bytes + bytes;
    size_t whole_bytes = total_bytes - total_bytes % XCP_VALUE_BYTES;
    uint8_t values[XCP_VALUE_BYTES + XCP_PACKET_BYTES_MAX];

    if (bytes > XCP_PACKET_BYTES_MAX - DOWNLOAD_HEADER_BYTES) {
        return XCP_ERR_OUT_OF_RANGE;
    }
    if (exchange->request_bytes < (size_t)DOWNLOAD_HEADER_BYTES + bytes) {
        return XCP_ERR_CMD_SYNTAX;
    }
    if (!xcp_can_read(&exchange->view, session->mta, bytes)) {
        return XCP_ERR_ACCESS_DENIED;
    }
    if (address >= XCP_INPUTS || session->shows_reference) {
        return XCP_ERR_WRITE_PROTECTED;
    }
    memcpy(values, session->held, session->held_bytes);
    memcpy(values + session->held_bytes, exchange->request + DOWNLOAD_HEADER_BYTES, bytes);
    if (address % XCP_VALUE_BYTES != 0 || whole_bytes == 0 ||
        !xcp_write(exchange->pages, address, values, whole_bytes / XCP_VALUE_BYTES)) {
        return XCP_ERR_OUT_OF_RANGE;
    }
    session->held_bytes = (uint8_t)(total_bytes - whole_bytes);
    memcpy(session->held, values + whole_bytes, session->held_bytes);
    session->mta += bytes;
    return XCP_OK;
}

static enum xcp_result check_page(uint8_t segment, uint8_t page)
{
    if (segment >= SEGMENT_COUNT) {
        return XCP_ERR_SEGMENT_NOT_VALID;
    }
    return page < XCP_PAGE_COUNT ? XCP_OK : XCP_ERR_PAGE_NOT_VALID;
}

static enum xcp_result set_cal_page(struct xcp_exchange *exchange)
{
    uint8_t mode = exchange->request[1];
    uint8_t page = exchange->request[3];
    enum xcp_result result =
        check_page((mode & PAGE_IN_ALL_SEGMENTS) != 0 ? 0 : exchange->request[2], page);

    if ((mode & (PAGE_OF_ECU | PAGE_OF_MASTER)) == 0) {
        return XCP_ERR_MODE_NOT_VALID;
    }
    if (result == XCP_OK && (mode & PAGE_OF_ECU) != 0) {
        calibration_pages_use(exchange->pages, page == XCP_REFERENCE_PAGE);
    }
    if (result == XCP_OK && (mode & PAGE_OF_MASTER) != 0) {
        exchange->session->shows_reference = page == XCP_REFERENCE_PAGE;
    }
    return result;
}

static enum xcp_result get_cal_page(struct xcp_exchange *exchange)
{
    uint8_t mode = exchange->request[1];
    bool is_reference =
        mode == PAGE_OF_ECU ? exchange->pages->uses_reference : exchange->session->shows_reference;

    if (mode != PAGE_OF_ECU && mode != PAGE_OF_MASTER) {
        return XCP_ERR_MODE_NOT_VALID;
    }
    xcp_put(exchange->reply, 0, 2);
    xcp_put(exchange->reply, is_reference ? XCP_REFERENCE_PAGE : XCP_WORKING_PAGE, 1);
    return check_page(exchange->request[2], XCP_WORKING_PAGE);
}

static enum xcp_result get_pag_processor_info(struct xcp_exchange *exchange)
{
    xcp_put(exchange->reply, SEGMENT_COUNT, 1);
    xcp_put(exchange->reply, 0, 1); /* a page cannot be frozen */
    return XCP_OK;
}

static enum xcp_result copy_cal_page(struct xcp_exchange *exchange)
{
    const uint8_t *request = exchange->request;
    enum xcp_result from = check_page(request[1], request[2]);
    enum xcp_result to = check_page(request[3], request[4]);

    if (from != XCP_OK || to != XCP_OK) {
        return from != XCP_OK ? from : to;
    }
    if (request[4] == XCP_REFERENCE_PAGE) {
        return XCP_ERR_WRITE_PROTECTED;
    }
    if (request[2] == XCP_REFERENCE_PAGE) {
        calibration_pages_revert(exchange->pages);
    }
    return XCP_OK;
}

const struct xcp_command xcp_calibration_commands[] = {
    {0xF0, DOWNLOAD_HEADER_BYTES, download, NULL},
    {0xEB, 4, set_cal_page, "SET_CAL_PAGE"},
    {0xEA, 3, get_cal_page, "GET_CAL_PAGE"},
    {0xE9, 1, get_pag_processor_info, "GET_PAG_PROCESSOR_INFO"},
    {0xE4, 5, copy_cal_page, "COPY_CAL_PAGE"},
    {0},
};
