#include "core/com/crc8.h"

uint8_t crc8_j1850(const uint8_t *data, size_t length, size_t skipped_byte)
{
    uint8_t crc = 0xFF;

    for (size_t byte = 0; byte < length; byte++) {
        if (byte == skipped_byte) {
            continue;
        }
        crc ^= data[byte];
        for (int bit = 0; bit < 8; bit++) {
            crc = (uint8_t)(crc << 1 ^ (crc >> 7) * 0x1D);
        }
    }
    return (uint8_t)~crc;
}
