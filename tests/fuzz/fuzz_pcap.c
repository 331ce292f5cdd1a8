/* pcap and pcapng: their blocks, options and packets. */
#include "log_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_file(size > 0 && data[0] == 0x0A ? "\n\r\r\n" : "\xD4\xC3\xB2\xA1", data, size);
}
