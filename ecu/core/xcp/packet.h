/* An XCP packet is the data of one CAN frame. Numbers in it are little-endian. */
#pragma once

#include <stddef.h>

#include "core/can/frame.h"

enum {
    XCP_PACKET_BYTES_MAX = FRAME_CLASSIC_BYTES,
    XCP_DATA_BYTES_MAX = XCP_PACKET_BYTES_MAX - 1, /* after a reply's or an ODT's first byte */
};

/* ASAM MCD-1 XCP, "Table of error codes". */
enum xcp_result {
    XCP_ERR_CMD_SYNCH = 0x00,
    XCP_ERR_DAQ_ACTIVE = 0x11,
    XCP_ERR_CMD_UNKNOWN = 0x20,
    XCP_ERR_CMD_SYNTAX = 0x21,
    XCP_ERR_OUT_OF_RANGE = 0x22,
    XCP_ERR_WRITE_PROTECTED = 0x23,
    XCP_ERR_ACCESS_DENIED = 0x24,
    XCP_ERR_PAGE_NOT_VALID = 0x26,
    XCP_ERR_MODE_NOT_VALID = 0x27,
    XCP_ERR_SEGMENT_NOT_VALID = 0x28,
    XCP_ERR_SEQUENCE = 0x29,
    XCP_ERR_DAQ_CONFIG = 0x2A,
    XCP_ERR_MEMORY_OVERFLOW = 0x30,
    XCP_OK = 0xFF,
};

/* The first `width` bytes, 4 at most. */
static inline uint32_t xcp_number(const uint8_t *bytes, size_t width)
{
    uint32_t number = 0;

    while (width-- > 0) {
        number = number << 8 | bytes[width];
    }
    return number;
}

static inline void xcp_put(struct frame *packet, uint32_t number, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        packet->data[packet->length++] = (uint8_t)(number >> (8 * i));
    }
}
