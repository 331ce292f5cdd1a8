/* The CRC-32 of IEEE 802.3 and zlib, a byte at a time. That of no bytes is 0. */
#pragma once

#include <stdint.h>

static inline uint32_t crc32_add(uint32_t crc, uint8_t byte)
{
    crc = ~crc ^ byte;
    for (int bit = 0; bit < 8; bit++) {
        crc = crc >> 1 ^ ((crc & 1) != 0 ? UINT32_C(0xEDB88320) : 0);
    }
    return ~crc;
}
