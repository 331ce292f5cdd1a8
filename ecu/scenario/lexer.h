/* One line of a scenario, split into words and read from left to right.
 * Operators need no spaces around them. A word in double quotes is never a keyword. */
#pragma once

#include <glib.h>

#include "base/problem.h"

enum {
    LEXER_TEXT_BYTES = 1024,
};

struct lexeme {
    const char *start; /* in the line; inside the quotes, if it has any */
    size_t length;
    const char *outer_start;
    const char *outer_end;
    bool quoted;
};

/* What it stands for, without its quotes. The caller frees it. */
char *lexeme_text(const struct lexeme *word);

struct lexer {
    long line;
    const struct lexeme *words;
    size_t count;
    size_t next;
    const char *form; /* how such a line is written, for errors */
    struct problem *problem;
    const struct keys *keys; /* what its values may name; NULL for nothing */
};

struct lexer_text {
    char text[LEXER_TEXT_BYTES];
};

/* Hands over each line that has words, until `read` returns false. *line is the one being read. */
bool lexer_read_lines(const char *text, bool (*read)(void *context, struct lexer *lexer),
                      void *context, long *line, struct problem *problem);

/* Whether the next word is one of `keywords`, which are separated by spaces. */
bool lexer_is_at(const struct lexer *lexer, const char *keywords);

/* Steps over the keyword if it is next. Without it, lexer_need fails. */
bool lexer_take(struct lexer *lexer, const char *keyword);
bool lexer_need(struct lexer *lexer, const char *keyword);

/* One word; or the words up to an operator, one of the `stops`, or the end. There must be some.
 * `what` names them for the error: "a part". */
bool lexer_take_word(struct lexer *lexer, const char *what, struct lexer_text *word);
bool lexer_take_text(struct lexer *lexer, const char *what, const char *stops,
                     struct lexer_text *text);

bool lexer_need_end(struct lexer *lexer);

/* Fails, saying what should have come next and how the line is written. */
bool lexer_lacks(struct lexer *lexer, const char *what);

/* The words from `first` up to but not including `end`, as typed. The caller frees it. */
char *lexer_copy(const struct lexer *lexer, size_t first, size_t end);
