/* The blocks of an MDF 4 file.
 *
 * A block is "##XX", 4 spare bytes, its length (8), its count of links (8), the links (8 each) and
 * its fields. No length or link is trusted. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/problem.h"

enum {
    MF4_HEADER_BYTES = 24,
    MF4_LINK_BYTES = 8,
    MF4_LINKS_SHOWN = 6,
    MF4_FIELD_BYTES_SHOWN = 72,
    MF4_MARGIN_BYTES = 8, /* after data in a buffer, which is read 8 bytes at a time */
};

struct mf4_file {
    int descriptor;
    uint64_t size;
    int64_t start_us;         /* Unix time, by its header */
    uint64_t unzipped_bytes;  /* in TMPDIR, of all its streams */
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

bool mf4_holds(const struct mf4_file *file, uint64_t address, uint64_t count);

/* All `count` bytes, or a problem. */
bool mf4_read_at(int descriptor, uint64_t address, void *bytes, size_t count,
                 struct problem *problem);

/* Returns false. */
bool mf4_fail_at(struct problem *problem, uint64_t address, const char *cause);
