/* The data that MF4 blocks hold, as one stream of bytes. */
#pragma once

#include "formats/log/binary/mf4_blocks.h"

enum {
    MF4_PEEK_BYTES_MAX = 16 * 1024,
};

struct mf4_stream {
    const uint8_t *next;
    const uint8_t *end; /* MF4_MARGIN_BYTES past it may be read */
    struct mf4_supply *supply;
};

/* The data of the DT, DV, SD or DZ block at that address, or of all that an HL, DL or LD block
 * lists. */
struct mf4_stream mf4_stream_open(struct mf4_file *file, uint64_t address);
void mf4_stream_close(struct mf4_stream *stream); /* takes one of zeroes too */

/* For the two below. */
bool mf4_stream_refill(struct mf4_stream *stream, uint64_t skipped_bytes, struct problem *problem);

static inline size_t mf4_shown_bytes(const struct mf4_stream *stream)
{
    return (size_t)(stream->end - stream->next);
}

/* Shows `count` bytes or more; fewer only at the end. */
static inline bool mf4_peek(struct mf4_stream *stream, size_t count, struct problem *problem)
{
    return mf4_shown_bytes(stream) >= count || mf4_stream_refill(stream, 0, problem);
}

static inline bool mf4_skip(struct mf4_stream *stream, uint64_t count, struct problem *problem)
{
    if (count > mf4_shown_bytes(stream)) {
        return mf4_stream_refill(stream, count, problem);
    }
    stream->next += count;
    return true;
}
