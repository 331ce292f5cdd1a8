#include "formats/hex.h"

#define IS(value) (NOT_HEX ^ (value))

const uint16_t flipped_hex_values[256] = {
    ['0'] = IS(0),  ['1'] = IS(1),  ['2'] = IS(2),  ['3'] = IS(3),  ['4'] = IS(4),  ['5'] = IS(5),
    ['6'] = IS(6),  ['7'] = IS(7),  ['8'] = IS(8),  ['9'] = IS(9),  ['A'] = IS(10), ['B'] = IS(11),
    ['C'] = IS(12), ['D'] = IS(13), ['E'] = IS(14), ['F'] = IS(15), ['a'] = IS(10), ['b'] = IS(11),
    ['c'] = IS(12), ['d'] = IS(13), ['e'] = IS(14), ['f'] = IS(15),
};

char *put_hex(char *out, uint32_t value, unsigned digits)
{
    while (digits-- > 0) {
        *out++ = "0123456789ABCDEF"[value >> (4 * digits) & 0xF];
    }
    return out;
}

char *put_hex_bytes(char *out, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        out = put_hex(out, bytes[i], 2);
    }
    return out;
}

/* Backwards from the end, since the last digit is the first to be known. */
static char *put_digits(char *out, uint64_t value, unsigned least_digits, unsigned decimals)
{
    char digits[32];
    char *at = digits + sizeof digits;

    for (unsigned count = 1; value > 0 || count <= least_digits; count++, value /= 10) {
        *--at = (char)('0' + value % 10);
        if (count == decimals) {
            *--at = '.';
        }
    }
    while (at < digits + sizeof digits) {
        *out++ = *at++;
    }
    return out;
}

char *put_decimal(char *out, uint64_t value, unsigned least_digits)
{
    return put_digits(out, value, least_digits, 0);
}

char *put_fixed_point(char *out, int64_t value, unsigned whole_digits, unsigned decimals)
{
    *out = '-';
    return put_digits(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value,
                      whole_digits + decimals, decimals);
}

uint8_t length_of_dlc(uint32_t dlc)
{
    static const uint8_t lengths[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 48, 64};

    return lengths[dlc & DLC_MAX];
}

unsigned dlc_of_length(size_t length)
{
    unsigned dlc = 0;

    while (dlc < DLC_MAX && length_of_dlc(dlc) < length) {
        dlc++;
    }
    return dlc;
}
