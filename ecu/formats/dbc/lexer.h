/* Cuts DBC text into statements, and a statement into tokens. Private to formats/dbc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum keyword {
    KEYWORD_NONE,    /* a line that starts no statement */
    KEYWORD_IGNORED, /* a statement that has no bearing on decoding */
    KEYWORD_NODES,
    KEYWORD_MESSAGE,
    KEYWORD_SENDERS,
    KEYWORD_SIGNAL,
    KEYWORD_VALUES,
    KEYWORD_VALUE_TYPE,
    KEYWORD_MULTIPLEX,
    KEYWORD_DEFINITION,
    KEYWORD_DEFAULT,
    KEYWORD_ATTRIBUTE,
};

struct span {
    const char *start;
    size_t length;
};

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

/* What is left of one statement, after its keyword and before its semicolon. */
struct statement {
    enum keyword keyword;
    const char *at;
    const char *end;
    long line;
};

struct dbc_lexer {
    const char *at;
    long line;
};

/* Returns false at the end of the text. */
bool dbc_next_statement(struct dbc_lexer *lexer, struct statement *statement);

/* Each takes the next token if it is of that kind, and otherwise leaves it. */
bool dbc_take_mark(struct statement *statement, char mark);
bool dbc_take_name(struct statement *statement, struct span *name);
bool dbc_take_word(struct statement *statement, const char *word);
bool dbc_take_quoted(struct statement *statement, struct span *text);
bool dbc_take_whole(struct statement *statement, uint64_t *number);
bool dbc_take_number(struct statement *statement, double *number);

struct span dbc_take_rest(struct statement *statement);
bool dbc_is_finished(struct statement *statement);

/* Letter case does not matter. */
bool span_is(struct span span, const char *word);
