/* One line of a scenario, split into words and read from left to right.
 * Operators need no spaces around them. A word in double quotes is never a keyword. */
#pragma once

#include <stddef.h>

#include "host/text/problem.h"

enum {
    PHRASE_TEXT_BYTES = 1024,
};

struct word {
    const char *start; /* in the line; inside the quotes, if it has any */
    size_t length;
    const char *outer_start;
    const char *outer_end;
    bool quoted;
};

struct phrase {
    struct word *words;
    size_t count;
    size_t next;
    const char *form; /* how such a line is written, for errors */
    struct problem *problem;
};

struct phrase_text {
    char text[PHRASE_TEXT_BYTES];
};

/* The line must outlive the phrase. Free the phrase after a problem too. */
bool phrase_split(const char *line, struct phrase *phrase, struct problem *problem);
void phrase_free(struct phrase *phrase);

/* Whether the next word is one of `keywords`, which are separated by spaces. */
bool phrase_is_at(const struct phrase *phrase, const char *keywords);

/* Steps over the keyword if it is next. Without it, phrase_need fails. */
bool phrase_take(struct phrase *phrase, const char *keyword);
bool phrase_need(struct phrase *phrase, const char *keyword);

/* One word; or the words up to an operator, one of the `stops`, or the end. There must be some.
 * `what` names them for the error: "a part". */
bool phrase_take_word(struct phrase *phrase, const char *what, struct phrase_text *word);
bool phrase_take_text(struct phrase *phrase, const char *what, const char *stops,
                      struct phrase_text *text);

bool phrase_need_end(struct phrase *phrase);

/* Fails, saying what should have come next and how the line is written. */
bool phrase_lacks(struct phrase *phrase, const char *what);

/* The words from `first` up to but not including `end`, as typed. The caller frees it. */
char *phrase_copy(const struct phrase *phrase, size_t first, size_t end);
