/* The objects of a Vector BLF file, one after the other, out of the containers that they straddle.
 *
 * Each starts "LOBJ", its header's size (2 bytes), a version (2), its size (4) and its type (4). */
#pragma once

#include <zlib.h>

#include "formats/log/common/source.h"

enum {
    BLF_SHOWN_BYTES = 256, /* of a longer object only so many are shown */
};

struct blf_object {
    const uint8_t *bytes;
    size_t size;
};

/* Starts as zeroes. */
struct blf_objects {
    struct source *source;
    int64_t start_us;      /* Unix time; 0 if the file has no date */
    int64_t missing_bytes; /* of the size that the file gives itself */
    bool cut_off;

    uint32_t container_left; /* bytes in the file */
    bool packed;
    z_stream zlib;

    uint8_t *buffer;
    size_t next; /* may lie past the end, when an object does */
    size_t end;
};

bool blf_objects_open(struct blf_objects *objects, struct source *source, struct problem *problem);
void blf_objects_close(struct blf_objects *objects);

/* An object lasts until the next call. At the end its size is 0, and `cut_off` is settled. */
bool blf_next_object(struct blf_objects *objects, struct blf_object *object,
                     struct problem *problem);
