/* CRC-8 SAE J1850: polynomial 1D, initial value and final XOR FF, not reflected. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Covers `length` bytes, except the one at `skipped_byte`, where a frame keeps the CRC itself. */
uint8_t crc8_j1850(const uint8_t *data, size_t length, size_t skipped_byte);
