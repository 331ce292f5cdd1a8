/* Digits and DLCs, both ways, for every text form of a frame. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    NOT_HEX = 0x1000, /* above any ID of three digits */
    DLC_MAX = 15,
};

/* Each digit's value with NOT_HEX flipped, so that every other character can be left at zero. */
extern const uint16_t flipped_hex_values[256];

static inline unsigned hex_value(char character)
{
    return flipped_hex_values[(unsigned char)character] ^ (unsigned)NOT_HEX;
}

/* Returns how many digits there were. With more than eight, *value is meaningless. */
static inline size_t take_hex(const char **at, uint32_t *value)
{
    const char *start = *at;
    const char *next = start;
    uint32_t sum = 0;

    for (unsigned digit; (digit = hex_value(*next)) != NOT_HEX; next++) {
        sum = sum << 4 | digit;
    }
    *value = sum;
    *at = next;
    return (size_t)(next - start);
}

/* These write capitals and no NUL, and return the end. */
char *put_hex(char *out, uint32_t value, unsigned digits);
char *put_hex_bytes(char *out, const uint8_t *bytes, size_t count);
char *put_decimal(char *out, uint64_t value, unsigned least_digits);

/* value / 10^decimals, with all its decimals and at least `whole_digits` before them. */
char *put_fixed_point(char *out, int64_t value, unsigned whole_digits, unsigned decimals);

/* As CAN FD has them. A length between two steps gets the DLC of the longer. */
uint8_t length_of_dlc(uint32_t dlc);
unsigned dlc_of_length(size_t length);
