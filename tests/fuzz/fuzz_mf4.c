/* MF4: links, layouts, lists of blocks and packed data. */
#include "log_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_file("MDF     4", data, size);
}
