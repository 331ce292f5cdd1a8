/* Reads a line word by word, for the formats that are laid out in columns. */
#pragma once

#include <stddef.h>

#include "formats/log/entry.h"

/* It points into the line, so no NUL ends it. Past the last word its length is 0. */
struct word {
    const char *text;
    size_t length;
};

struct word take_word(const char **at);

/* Letter case does not matter. `choices` has a "|" between any two: "Rx|Tx". */
bool word_is(struct word word, const char *choices);

/* Moves on only if the next word is one of the choices. */
bool take_word_if(const char **at, const char *choices);

/* The whole word, in base 2, 10 or 16. */
bool word_number(struct word word, unsigned base, uint32_t *number);
bool word_millionths(struct word word, int64_t *millionths);

/* Adds bytes to the frame for as long as the words are bytes: two hex digits, or in base 10 any
 * number to 255. */
void take_bytes(const char **at, unsigned base, size_t most_bytes, struct frame *frame);

/* Returns a flaw, or NULL. */
const char *set_iface(struct log_entry *entry, struct word word);
