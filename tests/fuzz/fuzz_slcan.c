#include "bus/slcan.h"
#include "tcp_protocol.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_protocol(&protocol_slcan, data, size);
}
