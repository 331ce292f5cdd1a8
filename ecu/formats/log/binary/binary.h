/* What the binary formats share. */
#pragma once

#include <endian.h>
#include <string.h>

#include "formats/hex.h"
#include "formats/log/common/reading.h"

extern const struct log_format blf_format;
extern const struct log_format mf4_format;
extern const struct log_format pcap_format;

#define CUT_OFF "the file is cut off here"

static inline uint16_t le16_at(const uint8_t *at)
{
    return (uint16_t)(at[0] | at[1] << 8);
}

static inline uint32_t le32_at(const uint8_t *at)
{
    uint32_t value;

    memcpy(&value, at, sizeof value);
    return le32toh(value);
}

static inline uint64_t le64_at(const uint8_t *at)
{
    uint64_t value;

    memcpy(&value, at, sizeof value);
    return le64toh(value);
}

static inline uint16_t be16_at(const uint8_t *at)
{
    return GUINT16_SWAP_LE_BE(le16_at(at));
}

static inline uint32_t be32_at(const uint8_t *at)
{
    return GUINT32_SWAP_LE_BE(le32_at(at));
}

static inline void name_channel(char iface[LOG_IFACE_BYTES], uint32_t number)
{
    if (number < 10) {
        iface[0] = (char)('0' + number);
        iface[1] = '\0';
    } else {
        *put_decimal(iface, number, 1) = '\0';
    }
}

/* For a frame whose type and `fd` are set. Returns a flaw, or NULL. */
static inline const char *set_frame_data(struct frame *frame, size_t length, const uint8_t *bytes,
                                         size_t held_bytes)
{
    if (frame->type == FRAME_REMOTE) {
        frame->fd = false;
        frame->length = (uint8_t)MIN(length, FRAME_CLASSIC_BYTES);
        return NULL;
    }
    if (length > MIN(held_bytes, FRAME_FD_BYTES)) {
        return length > FRAME_FD_BYTES ? "it has more than 64 data bytes" : too_few_bytes;
    }
    frame->fd = frame->fd || length > FRAME_CLASSIC_BYTES;
    frame->length = (uint8_t)length;
    if (length <= FRAME_CLASSIC_BYTES && held_bytes >= FRAME_CLASSIC_BYTES) {
        memcpy(frame->data, bytes, FRAME_CLASSIC_BYTES); /* one instruction, not a call */
    } else if (length > 0) {
        memcpy(frame->data, bytes, length);
    }
    return NULL;
}

/* Ends a log, whose rest has that flaw unless it is NULL. */
static inline enum log_step end_binary_log(struct log_reading *reading, const char *flaw,
                                           struct problem *problem)
{
    flaw = flaw == NULL && source_was_cut_off(reading->source) ? CUT_OFF : flaw;
    if (flaw != NULL && !log_skip_rest(reading, flaw, problem)) {
        return LOG_FAILED;
    }
    log_sum_up_skipped(reading);
    return LOG_END;
}
