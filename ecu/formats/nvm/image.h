/* The fault memory as the bytes of its file, alike on every machine. docs/diagnostics.md has the
 * layout. Records are keyed by their code, so a later release can add codes. */
#pragma once

#include <stddef.h>

#include "base/problem.h"
#include "core/dtc/memory.h"

#define IMAGE_RECORDS 12 /* the built-in DTCs */

enum {
    IMAGE_HEADER_BYTES = 12,
    IMAGE_RECORD_BYTES = 48,
    IMAGE_CHECKSUM_BYTES = 4,
    IMAGE_BYTES = IMAGE_HEADER_BYTES + IMAGE_RECORDS * IMAGE_RECORD_BYTES + IMAGE_CHECKSUM_BYTES,
};

struct image {
    uint8_t bytes[IMAGE_BYTES];
};

/* The memory as the next launch is to find it, with the present operation cycle ended. So a cycle
 * in which nothing sets or ages leaves the bytes as they were. */
void image_encode(const struct fault_memory *memory, struct image *image);

bool image_decode(const uint8_t *bytes, size_t size, struct fault_memory *memory,
                  struct problem *problem);
