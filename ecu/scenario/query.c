#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "scenario/values.h"

static bool add_byte(struct byte_pattern *pattern, long byte, struct problem *problem)
{
    if (pattern->count == MESSAGE_BYTES_MAX) {
        return fail(problem, "a diagnostic message holds at most %d bytes", MESSAGE_BYTES_MAX);
    }
    pattern->bytes[pattern->count++] = (int16_t)byte;
    return true;
}

static bool add_text(const struct lexeme *word, struct byte_pattern *pattern,
                     struct problem *problem)
{
    g_autofree char *text = lexeme_text(word);

    for (const char *next = text; *next != '\0'; next++) {
        if (!add_byte(pattern, (unsigned char)*next, problem)) {
            return false;
        }
    }
    return true;
}

static bool add_hex(const struct lexeme *word, bool is_reply, struct byte_pattern *pattern,
                    struct problem *problem)
{
    size_t prefix = word->length > 2 && strncasecmp(word->start, "0x", 2) == 0 ? 2 : 0;

    for (size_t at = prefix; at < word->length; at += 2) {
        char pair[] = {word->start[at], word->start[at + 1], '\0'};
        bool any = is_reply && strcmp(pair, "??") == 0;

        if (!any && !(isxdigit((unsigned char)pair[0]) && isxdigit((unsigned char)pair[1]))) {
            return fail(problem, "\"%.*s\" is not bytes; write two hexadecimal digits for each%s",
                        word->length < 80 ? (int)word->length : 80, word->start,
                        is_reply ? ", ?? for any byte, or ... at the end for any rest"
                                 : ", and then \"expecting\" and the reply");
        }
        if (!add_byte(pattern, any ? ANY_BYTE : strtol(pair, NULL, 16), problem)) {
            return false;
        }
    }
    return true;
}

/* Hexadecimal bytes and quoted text; in a reply, also "??" for any byte and "..." for any rest. */
static bool take_byte_pattern(struct lexer *lexer, bool is_reply, struct byte_pattern *pattern)
{
    while (lexer->next < lexer->count && !lexer_is_at(lexer, "to expecting ... \u2026")) {
        const struct lexeme *word = &lexer->words[lexer->next++];

        if (!(word->quoted ? add_text(word, pattern, lexer->problem)
                           : add_hex(word, is_reply, pattern, lexer->problem))) {
            return false;
        }
    }
    if (pattern->count == 0) {
        return lexer_lacks(lexer, "a byte");
    }
    pattern->open_ended = is_reply && lexer_take(lexer, "... \u2026");
    return true;
}

static bool read_address(const struct diag_setup *diag, struct lexer *lexer, struct query *query)
{
    const struct diag_ids *ids = diag->ids;
    struct lexer_text typed;
    char *end;

    if (!lexer_take_word(lexer, "an ID", &typed)) {
        return false;
    }
    unsigned long id = strtoul(typed.text, &end, 16);

    for (enum addressing addressing = 0; addressing < ADDRESSING_COUNT; addressing++) {
        if (*end == '\0' && (id == ids[addressing].request || id == ids[addressing].functional)) {
            query->addressing = addressing;
            query->functional = id != ids[addressing].request;
            return true;
        }
    }
    return fail(lexer->problem, "\"%s\" is not a request ID; write %03X, %03X, %08X or %08X",
                typed.text, ids[ADDRESSING_11_BIT].request, ids[ADDRESSING_11_BIT].functional,
                ids[ADDRESSING_29_BIT].request, ids[ADDRESSING_29_BIT].functional);
}

bool read_query(const struct diag_setup *diag, struct lexer *lexer, struct query *query)
{
    if (!take_byte_pattern(lexer, false, &query->request) ||
        (lexer_take(lexer, "to") && !read_address(diag, lexer, query)) ||
        !lexer_need(lexer, "expecting")) {
        return false;
    }
    if (query->functional && query->request.count >= FRAME_CLASSIC_BYTES) {
        return fail(lexer->problem, "a request to all ECUs holds at most 7 bytes; "
                                    "leave out \"to\" and its ID");
    }
    size_t first = lexer->next;

    if (!(lexer_take(lexer, "no") ? lexer_need(lexer, "reply")
                                  : take_byte_pattern(lexer, true, &query->reply))) {
        return false;
    }
    query->reply_text = lexer_copy(lexer, first, lexer->next);
    return true;
}
