/* The data of an MF4 file's DZ block: deflated, and perhaps transposed before that.
 *
 * It is unpacked into a temporary file, so that its checksum is seen before any of it is used. In
 * memory, the blocks of a few groups would take 4 MB each. */
#pragma once

#include "formats/log/binary/mf4_blocks.h"

struct mf4_unzipped {
    int descriptor; /* starts as -1, and serves block after block; its owner closes it */
    uint64_t size;
    uint64_t largest_size;
    uint64_t columns; /* of a transposed block; else 0 */
};

/* The file has `held_bytes` of the block's fields. One that is cut off gives what can be used. */
bool mf4_unzip(struct mf4_unzipped *unzipped, struct mf4_file *file, const struct mf4_block *block,
               uint64_t held_bytes, struct problem *problem);

/* May lower *count, but not to 0. */
bool mf4_read_unzipped(const struct mf4_unzipped *unzipped, uint64_t from, uint8_t *out,
                       size_t *count, struct problem *problem);
