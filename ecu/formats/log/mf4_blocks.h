/* The blocks of an MDF 4 file, and the data that they hold as one stream of bytes.
 *
 * A block is "##XX", 4 spare bytes, its length (8), its count of links (8), the links (8 each) and
 * its fields. No length or link is trusted. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/problem.h"

enum {
    MF4_LINKS_SHOWN = 6,
    MF4_FIELD_BYTES_SHOWN = 64,
    MF4_PEEK_BYTES_MAX = 16 * 1024,
    MF4_OVERREAD_BYTES = 8, /* may be read past what a stream shows */
};

struct mf4_file {
    int descriptor;
    uint64_t size;
    bool lacks_data_length;   /* unfinalised: the last DT block runs to the end of the file */
    bool lacks_data_offsets;  /* unfinalised: variable data can only be taken in order */
    const char *flaw_of_rest; /* why some data ended early, or NULL */
};

/* Links and fields that the block does not have read as zeroes. */
struct mf4_block {
    char kind[3];
    uint64_t address;
    uint64_t link_count;
    uint64_t links[MF4_LINKS_SHOWN];
    uint64_t fields_at;
    uint64_t field_bytes;
    uint8_t fields[MF4_FIELD_BYTES_SHOWN + 1];
};

/* `kinds` lists those that may be there: "DT DZ". */
bool mf4_read_block(const struct mf4_file *file, uint64_t address, const char *kinds,
                    struct mf4_block *block, struct problem *problem);

/* Returns false. */
bool mf4_fail_at(struct problem *problem, uint64_t address, const char *cause);

struct mf4_stream {
    const uint8_t *next;
    const uint8_t *end;
    struct mf4_supply *supply;
};

/* The data of the DT, SD or DZ block at that address, or of all that an HL or DL block lists. */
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
