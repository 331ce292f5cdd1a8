/* The pieces that log lines are made of. Each take_ function moves *at past what it reads, and
 * never past the line's NUL. They are inline because a replay spends most of its time here. */
#pragma once

#include <stddef.h>
#include <string.h>

#include "core/can/instant.h"
#include "formats/hex.h"
#include "formats/log/common/entry.h"

enum {
    SECONDS_DIGITS_MAX = 11, /* beyond the year 5000 */
};

#define SOCKETCAN_ERROR_FLAG UINT32_C(0x20000000)

static inline bool is_digit(char character)
{
    return (unsigned)(character - '0') < 10;
}

static inline bool is_blank(char character)
{
    return character == ' ' || character == '\t' || character == '\r' || character == '\n';
}

static inline int in_lower_case(char character)
{
    return character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character;
}

static inline bool ends_word(char character)
{
    return (unsigned char)character <= ' ';
}

static inline const char *skip_blanks(const char *at)
{
    while (is_blank(*at)) {
        at++;
    }
    return at;
}

static inline bool take_character(const char **at, char character)
{
    if (**at != character) {
        return false;
    }
    ++*at;
    return true;
}

/* Returns how many digits there were. Up to 19 fit. */
static inline size_t take_decimal(const char **at, uint64_t *value)
{
    const char *start = *at;
    const char *next = start;
    uint64_t sum = 0;

    for (; is_digit(*next); next++) {
        sum = sum * 10 + (uint64_t)(*next - '0');
    }
    *value = sum;
    *at = next;
    return (size_t)(next - start);
}

/* A number with an optional decimal point or comma, in millionths; finer digits are dropped. */
static inline bool take_millionths(const char **at, int64_t *millionths)
{
    uint64_t whole;
    uint64_t fraction = 0;
    size_t digits = take_decimal(at, &whole);

    if (digits == 0 || digits > SECONDS_DIGITS_MAX) {
        return false;
    }
    if (take_character(at, '.') || take_character(at, ',')) {
        digits = take_decimal(at, &fraction);
        if (digits == 0 || digits > 19) {
            return false;
        }
        for (; digits < 6; digits++) {
            fraction *= 10;
        }
        for (; digits > 6; digits--) {
            fraction /= 10;
        }
    }
    *millionths = (int64_t)(whole * 1000000 + fraction);
    return true;
}

/* The same, with an optional minus sign. */
static inline bool take_stamp(const char **at, int64_t *millionths)
{
    bool negative = take_character(at, '-');

    if (!take_millionths(at, millionths)) {
        return false;
    }
    *millionths = negative ? -*millionths : *millionths;
    return true;
}

static inline bool take_iface(const char **at, char iface[LOG_IFACE_BYTES])
{
    const char *start = *at;
    size_t length = 0;

    for (; length < LOG_IFACE_BYTES - 1 && !ends_word(start[length]); length++) {
        iface[length] = start[length];
    }
    iface[length] = '\0';
    *at += length;
    return length > 0 && ends_word(start[length]);
}

/* The functions that return a text return a flaw in words, or NULL. */

/* Also makes it a classic data frame, or an error frame, with no data yet. */
static inline const char *take_candump_id(const char **at, struct frame *frame)
{
    uint32_t id;
    size_t digits = take_hex(at, &id);
    bool error = (id & SOCKETCAN_ERROR_FLAG) != 0;

    frame->id = id & FRAME_EXTENDED_ID_MAX;
    frame->type = error ? FRAME_ERROR : FRAME_DATA;
    frame->extended = digits == 8 && !error;
    frame->fd = false;
    frame->length = 0;
    if (digits == 3) {
        return id <= FRAME_STANDARD_ID_MAX ? NULL : "an ID of three digits ends at 7FF";
    }
    if (digits != 8) {
        return "the ID must have 3 hex digits, or 8 for a 29-bit one";
    }
    return id < 2 * SOCKETCAN_ERROR_FLAG ? NULL : "the ID has more than 29 bits";
}
