/* The whole log reader: gzip, encodings, telling the format, and the shortcut. */
#include "log_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_file("", data, size);
}
