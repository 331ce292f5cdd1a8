/* Reads a line word by word, for the formats that are laid out in columns. */
#pragma once

#include <stddef.h>

#include "formats/log/text/scan.h"

/* It points into the line, so no NUL ends it. Past the last word its length is 0. */
struct word {
    const char *text;
    size_t length;
};

static inline struct word take_word(const char **at)
{
    const char *start = skip_blanks(*at);
    const char *end = start;

    while (!ends_word(*end) || (*end != '\0' && !is_blank(*end))) {
        end++;
    }
    *at = end;
    return (struct word){.text = start, .length = (size_t)(end - start)};
}

/* Letter case does not matter. `choices` has a "|" between any two: "Rx|Tx". */
static inline bool word_is(struct word word, const char *choices)
{
    for (;;) {
        size_t length = 0;
        size_t same = 0;

        while (choices[length] != '|' && choices[length] != '\0') {
            length++;
        }
        while (length == word.length && same < length &&
               in_lower_case(word.text[same]) == in_lower_case(choices[same])) {
            same++;
        }
        if (length == word.length && same == length) {
            return true;
        }
        if (choices[length] == '\0') {
            return false;
        }
        choices += length + 1;
    }
}

/* Moves on only if the next word is one of the choices. */
static inline bool take_word_if(const char **at, const char *choices)
{
    const char *after = *at;

    if (!word_is(take_word(&after), choices)) {
        return false;
    }
    *at = after;
    return true;
}

/* The whole word, in base 2, 10 or 16. */
static inline bool word_number(struct word word, unsigned base, uint32_t *number)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < word.length; i++) {
        unsigned digit = hex_value(word.text[i]);

        sum = sum * base + digit;
        if (digit >= base || sum > UINT32_MAX) {
            return false;
        }
    }
    *number = (uint32_t)sum;
    return word.length > 0;
}

/* With "0x" or without. */
bool word_hex(struct word word, uint32_t *number);

/* A signed number with an optional decimal point or comma. */
bool word_stamp(struct word word, int64_t *millionths);

/* Adds bytes to the frame for as long as the words are bytes: two hex digits, or in base 10 any
 * number to 255. */
void take_bytes(const char **at, unsigned base, size_t most_bytes, struct frame *frame);

/* Returns a flaw, or NULL. */
const char *set_iface(struct log_entry *entry, struct word word);
