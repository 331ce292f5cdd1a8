#include "formats/dbc/lexer.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\f\v"

static const struct {
    const char *word;
    enum keyword keyword;
} keywords[] = {
    {"SG_", KEYWORD_SIGNAL},
    {"BA_", KEYWORD_ATTRIBUTE},
    {"BO_", KEYWORD_MESSAGE},
    {"VAL_", KEYWORD_VALUES},
    {"CM_", KEYWORD_IGNORED},
    {"BU_", KEYWORD_NODES},
    {"BO_TX_BU_", KEYWORD_SENDERS},
    {"BA_DEF_", KEYWORD_DEFINITION},
    {"BA_DEF_DEF_", KEYWORD_DEFAULT},
    {"SIG_VALTYPE_", KEYWORD_VALUE_TYPE},
    {"SG_MUL_VAL_", KEYWORD_MULTIPLEX},
};

static const char *const ignored_words[] = {
    "VERSION",
    "NS_",
    "BS_",
    "VAL_TABLE_",
    "SIG_GROUP_",
    "BA_REL_",
    "BA_DEF_REL_",
    "BA_DEF_DEF_REL_",
    "BA_DEF_SGTYPE_",
    "BA_SGTYPE_",
    "BU_BO_REL_",
    "BU_EV_REL_",
    "BU_SG_REL_",
    "CAT_",
    "CAT_DEF_",
    "ENVVAR_DATA_",
    "EV_",
    "EV_DATA_",
    "FILTER",
    "NS_DESC_",
    "SGTYPE_",
    "SIG_TYPE_REF_",
    "SGTYPE_VAL_",
    "SIGTYPE_VALTYPE_",
};

bool span_is(struct span span, const char *word)
{
    return strlen(word) == span.length && strncasecmp(span.start, word, span.length) == 0;
}

/* More than the format allows: people also write dashes and letters of their own language. */
static size_t name_length(const char *text)
{
    size_t length = 0;

    while (g_ascii_isalnum(text[length]) || text[length] == '_' || (guchar)text[length] >= 0x80 ||
           (length > 0 && text[length] == '-')) {
        length++;
    }
    return length;
}

static enum keyword keyword_at(const char *text)
{
    struct span word = {text, name_length(text)};

    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++) {
        if (span_is(word, keywords[i].word)) {
            return keywords[i].keyword;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(ignored_words); i++) {
        if (span_is(word, ignored_words[i])) {
            return KEYWORD_IGNORED;
        }
    }
    return KEYWORD_NONE;
}

static const char *past_space(const char *text)
{
    return text + strspn(text, BLANKS "\n");
}

static bool starts_statement(const char *text)
{
    return *text == '\0' || keyword_at(text) != KEYWORD_NONE;
}

static bool is_escaped_quote(const char *text)
{
    if (text[0] != '\\' || text[1] != '"') {
        return false;
    }
    /* In "C:\"; the backslash is only the last letter. */
    return !(text[2] == ';' && (text[3] == '\n' || text[3] == '\0') &&
             starts_statement(past_space(text + 3)));
}

/* Returns NULL if the next quote plainly opens a text of a later statement. */
static const char *closing_quote(const char *opening)
{
    const char *last_line = NULL;
    const char *at = opening + 1;

    for (; *at != '"'; at += is_escaped_quote(at) ? 2 : 1) {
        if (*at == '\0') {
            return NULL;
        }
        last_line = *at == '\n' ? at : last_line;
    }
    char after = at[1 + strspn(at + 1, BLANKS)];
    bool ends_statement = after == ';' || after == '\n' || after == '\0';

    return last_line == NULL || ends_statement || !starts_statement(past_space(last_line)) ? at
                                                                                           : NULL;
}

/* Its semicolon or, where that is missing, the line before the next keyword. */
static const char *end_of_statement(const char *at)
{
    while (*at != '\0' && *at != ';') {
        if (*at == '\n') {
            const char *next = past_space(at);

            if (starts_statement(next)) {
                break;
            }
            at = next;
        } else if (*at == '"') {
            const char *closing = closing_quote(at);

            if (closing == NULL) {
                return strchrnul(at, '\n');
            }
            at = closing + 1;
        } else {
            at += is_escaped_quote(at) ? 2 : 1;
        }
    }
    return at;
}

/* A signal's line, and the next ones too if its unit has a line break in it. */
static const char *end_of_line(const char *at, enum keyword keyword)
{
    const char *end = strchrnul(at, '\n');
    const char *opening = keyword == KEYWORD_SIGNAL ? memchr(at, '"', (size_t)(end - at)) : NULL;

    if (opening != NULL && memrchr(at, '"', (size_t)(end - at)) == opening &&
        *past_space(end) == '"') {
        return strchrnul(past_space(end), '\n');
    }
    return end;
}

static void move_to(struct dbc_lexer *lexer, const char *target)
{
    for (; lexer->at < target; lexer->at++) {
        lexer->line += *lexer->at == '\n';
    }
}

/* The format has no comments of this kind, but people write them. */
static const char *past_comments(const char *at)
{
    at += strspn(at, BLANKS "\n;");
    while (*at == '#' || strncmp(at, "//", 2) == 0) {
        at = strchrnul(at, '\n');
        at += strspn(at, BLANKS "\n;");
    }
    return at;
}

bool dbc_next_statement(struct dbc_lexer *lexer, struct statement *statement)
{
    move_to(lexer, past_comments(lexer->at));
    if (*lexer->at == '\0') {
        return false;
    }
    enum keyword keyword = keyword_at(lexer->at);
    bool one_line =
        keyword == KEYWORD_NONE || keyword == KEYWORD_MESSAGE || keyword == KEYWORD_SIGNAL;
    const char *start = lexer->at + (keyword == KEYWORD_NONE ? 0 : name_length(lexer->at));

    *statement = (struct statement){
        .keyword = keyword,
        .at = start,
        .end = one_line ? end_of_line(start, keyword) : end_of_statement(start),
        .line = lexer->line,
    };
    move_to(lexer, statement->end);
    return true;
}

bool dbc_is_finished(struct statement *statement)
{
    while (statement->at < statement->end && g_ascii_isspace(*statement->at)) {
        statement->at++;
    }
    return statement->at >= statement->end;
}

bool dbc_take_mark(struct statement *statement, char mark)
{
    if (dbc_is_finished(statement) || *statement->at != mark) {
        return false;
    }
    statement->at++;
    return true;
}

bool dbc_take_name(struct statement *statement, struct span *name)
{
    if (dbc_is_finished(statement)) {
        return false;
    }
    *name = (struct span){statement->at, name_length(statement->at)};
    statement->at += name->length;
    return name->length > 0;
}

bool dbc_take_word(struct statement *statement, const char *word)
{
    struct statement ahead = *statement;
    struct span name;

    if (!dbc_take_name(&ahead, &name) || !span_is(name, word)) {
        return false;
    }
    *statement = ahead;
    return true;
}

bool dbc_take_quoted(struct statement *statement, struct span *text)
{
    if (dbc_is_finished(statement) || *statement->at != '"') {
        return false;
    }
    const char *start = statement->at + 1;

    for (const char *at = start; at < statement->end; at += is_escaped_quote(at) ? 2 : 1) {
        if (*at == '"') {
            *text = (struct span){start, (size_t)(at - start)};
            statement->at = at + 1;
            return true;
        }
    }
    return false;
}

bool dbc_take_whole(struct statement *statement, uint64_t *number)
{
    char *end;

    if (dbc_is_finished(statement) || !g_ascii_isdigit(*statement->at)) {
        return false;
    }
    *number = strtoull(statement->at, &end, strncasecmp(statement->at, "0x", 2) == 0 ? 16 : 10);
    if (g_ascii_isalpha(*end)) {
        return false;
    }
    statement->at = end;
    return true;
}

bool dbc_take_number(struct statement *statement, double *number)
{
    char *end;

    if (dbc_is_finished(statement)) {
        return false;
    }
    *number = strtod(statement->at, &end);
    if (end == statement->at || isnan(*number)) {
        return false;
    }
    statement->at = end;
    return true;
}

struct span dbc_take_rest(struct statement *statement)
{
    const char *start = dbc_is_finished(statement) ? statement->end : statement->at;

    statement->at = statement->end;
    return (struct span){start, (size_t)(statement->end - start)};
}
