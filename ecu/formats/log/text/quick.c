#include "formats/log/text/quick.h"

#include <endian.h>

#include "formats/log/text/scan.h"

enum {
    MICROS_DIGITS = 6,
};

/* The vectors of GCC and Clang: SSE2 or NEON where there is one, and plain code elsewhere.
 * Comparing two gives "marks": FF in each place where it holds, else 0. */
typedef uint8_t bytes_16 __attribute__((vector_size(16)));
typedef uint8_t bytes_8 __attribute__((vector_size(8)));
typedef uint16_t pairs_8 __attribute__((vector_size(16)));
typedef uint64_t halves_2 __attribute__((vector_size(16)));

static inline bytes_16 load_16(const void *at)
{
    bytes_16 bytes;

    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

static inline size_t leading_marks(bytes_16 marks)
{
    uint64_t first = ~le64toh(((halves_2)marks)[0]);
    uint64_t second = ~le64toh(((halves_2)marks)[1]);

    if (first != 0) {
        return (size_t)__builtin_ctzll(first) / 8;
    }
    return second != 0 ? 8 + (size_t)__builtin_ctzll(second) / 8 : 16;
}

/* Returns how many of 16 characters are hex digits from the start, and the bytes that they encode.
 */
static inline size_t read_hex_16(const char *at, uint8_t bytes[8])
{
    bytes_16 text = load_16(at);
    bytes_16 digit_marks = (bytes_16)(text - '0' <= 9);
    bytes_16 letter_marks = (bytes_16)((text | ('a' - 'A')) - 'a' <= 5);
    pairs_8 digits = (pairs_8)((text + (letter_marks & 9)) & 0x0F);
    pairs_8 joined = BYTE_ORDER == LITTLE_ENDIAN ? digits << 4 | digits >> 8 : digits >> 4 | digits;
    bytes_8 packed = __builtin_convertvector(joined, bytes_8);

    memcpy(bytes, &packed, sizeof packed);
    return leading_marks(digit_marks | letter_marks);
}

/* Joins neighbours, all at once: six digits into pairs, those into fours, and those into one. */
static inline int64_t read_micros(const char *at)
{
    uint64_t text;

    memcpy(&text, at, sizeof text);

    uint64_t digits = le64toh(text) << 16 & UINT64_C(0x0F0F0F0F0F0F0F0F);
    uint64_t pairs = (digits * (10 << 8 | 1)) >> 8 & UINT64_C(0x00FF00FF00FF00FF);
    uint64_t fours = (pairs * (100 << 16 | 1)) >> 16 & UINT64_C(0x0000FFFF0000FFFF);

    return (int64_t)((fours * (UINT64_C(10000) << 32 | 1)) >> 32);
}

static inline bytes_16 marks_of_fit(const struct quick_head *head, const char *text, size_t from)
{
    return (bytes_16)(load_16(text + from) - load_16(head->lowest + from) <=
                      load_16(head->spread + from));
}

static inline bool head_fits(const struct quick_head *head, const char *text)
{
    halves_2 marks = (halves_2)(marks_of_fit(head, text, 0) & marks_of_fit(head, text, 16) &
                                marks_of_fit(head, text, 32));

    return (marks[0] & marks[1]) == UINT64_MAX && head->length > 0;
}

static bool is_graphic(const char *text)
{
    while (*text > ' ' && *text <= '~') {
        text++;
    }
    return *text == '\0';
}

__attribute__((noinline)) static bool learn_head(struct quick_head *head, const char *text)
{
    const char *at = text;
    uint64_t seconds;
    uint64_t micros;
    size_t digits = take_character(&at, '(') ? take_decimal(&at, &seconds) : 0;

    head->length = 0;
    if (digits == 0 || digits > SECONDS_DIGITS_MAX || !take_character(&at, '.') ||
        take_decimal(&at, &micros) != MICROS_DIGITS || !take_character(&at, ')')) {
        return false;
    }
    at += strspn(at, " ");
    if (!take_iface(&at, head->iface) || !take_character(&at, ' ') ||
        at - text > QUICK_HEAD_BYTES || !is_graphic(head->iface)) {
        return false;
    }
    head->length = (size_t)(at - text);
    head->micros_at = digits + strlen("(.");
    head->seconds_us = (int64_t)seconds * US_PER_S;
    memcpy(head->lowest, text, QUICK_HEAD_BYTES);
    memset(head->spread, UINT8_MAX, QUICK_HEAD_BYTES);
    memset(head->spread, 0, head->length);
    memset(head->lowest + head->micros_at, '0', MICROS_DIGITS);
    memset(head->spread + head->micros_at, 9, MICROS_DIGITS);
    return true;
}

/* "123#" or "12345678#" */
static inline bool take_id(const char **at, struct frame *frame)
{
    const char *text = *at;

    frame->extended = text[3] != '#';
    if (frame->extended) {
        uint8_t bytes[8];
        size_t digits = read_hex_16(text, bytes);

        memcpy(&frame->id, bytes, sizeof frame->id);
        frame->id = be32toh(frame->id);
        *at += strlen("12345678#");
        return digits == 8 && text[8] == '#' && frame->id <= FRAME_EXTENDED_ID_MAX;
    }
    frame->id = hex_value(text[0]) << 8 | hex_value(text[1]) << 4 | hex_value(text[2]);
    *at += strlen("123#");
    return frame->id <= FRAME_STANDARD_ID_MAX;
}

size_t quick_read_line(struct quick_head *head, const char *text, struct log_entry *entry)
{
    struct frame *frame = &entry->frame;

    if (!head_fits(head, text) && !learn_head(head, text)) {
        return 0;
    }
    const char *at = text + head->length;

    if (!take_id(&at, frame)) {
        return 0;
    }
    size_t digits = read_hex_16(at, frame->data);

    entry->time_us = head->seconds_us + read_micros(text + head->micros_at);
    memcpy(entry->iface, head->iface, QUICK_HEAD_BYTES);
    frame->type = FRAME_DATA;
    frame->fd = false;
    frame->length = (uint8_t)(digits / 2);
    at += digits;
    if (*at != '\n') {
        at += at[0] == ' ' && (at[1] == 'R' || at[1] == 'T') ? 2 : 0;
        take_character(&at, '\r');
    }
    return *at == '\n' && digits % 2 == 0 ? (size_t)(at + 1 - text) : 0;
}
