/* The fault memory as the bytes of its file, alike on every machine. docs/reference/diagnostics.md
 * has the layout. Records are keyed by their code, so one file serves any profile. */
#pragma once

#include <stddef.h>

#include "base/problem.h"
#include "core/control/profile.h"
#include "core/dtc/memory.h"

enum {
    IMAGE_HEADER_BYTES = 12,
    IMAGE_RECORD_BYTES = 48,
    IMAGE_CHECKSUM_BYTES = 4,
    IMAGE_BYTES_MAX = IMAGE_HEADER_BYTES + DTCS_MAX * IMAGE_RECORD_BYTES + IMAGE_CHECKSUM_BYTES,
};

struct image {
    size_t size;
    uint8_t bytes[IMAGE_BYTES_MAX];
};

/* The memory as the next launch is to find it, with the present operation cycle ended. So a cycle
 * in which nothing sets or ages leaves the bytes as they were. */
void image_encode(const struct profile *profile, const struct fault_memory *memory,
                  struct image *image);

/* A code that another profile stored becomes a row of this one, with no monitor: it can be read
 * and cleared, and is saved again. */
bool image_decode(const uint8_t *bytes, size_t size, struct profile *profile,
                  struct fault_memory *memory, struct problem *problem);
