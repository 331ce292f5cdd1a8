/* BLF: containers, and the objects that straddle them. */
#include "log_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_file("LOGG", data, size);
}
