/* Judges the words in DBC files, which follow no standard. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    WORDS_MAX = 24,
    WORD_BYTES = 24,
};

struct words {
    char items[WORDS_MAX][WORD_BYTES];
    size_t count;
};

/* In lower case: "EngClnt_Te2" gives eng, clnt and te. */
struct words words_of(const char *text);

/* `list` is words with spaces between them. */
int words_count_in(const struct words *words, const char *list);

/* Whether a value-table entry says "error" or "not available" of the signal itself. A measurement's
 * table lists little else, so there one such word is enough. A state's entry must say nothing
 * more: "On, torque not available" is a state like any other. */
bool means_no_value(const char *description, const char *signal_name, bool is_state);
