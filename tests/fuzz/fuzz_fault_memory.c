/* The --nvm file. What opens must also age, save and open again. */
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "formats/nvm/image.h"
#include "fuzz.h"
#include "setup/profile/rows.h"

static void try_to_open(const uint8_t *bytes, size_t size)
{
    struct fault_memory memory;
    struct problem problem;
    struct image image;
    static struct vehicle vehicle;
    struct profile profile = {0};

    rows_start(&vehicle, &profile);
    if (image_decode(bytes, size, &profile, &memory, &problem)) {
        fault_memory_begin_cycle(&memory);
        fault_memory_pass(&memory, DTC_P0118);
        fault_memory_fail(&memory, &(struct dtc_failure){.dtc = DTC_P0500});
        image_encode(&profile, &memory, &image);
        if (!image_decode(image.bytes, image.size, &profile, &memory, &problem)) {
            abort();
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_to_open(data, size);

    /* Once more with a true checksum, or the fuzzer would never get past it. */
    if (size >= IMAGE_CHECKSUM_BYTES) {
        uint8_t *sealed = memcpy(g_malloc0(size), data, size);
        uLong checksum = crc32_z(0, sealed, size - IMAGE_CHECKSUM_BYTES);

        for (size_t i = 1; i <= IMAGE_CHECKSUM_BYTES; i++, checksum >>= 8) {
            sealed[size - i] = (uint8_t)checksum;
        }
        try_to_open(sealed, size);
        free(sealed);
    }
    return 0;
}
