#include "host/scenario/phrase.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/text/allocate.h"

#define SPACES " \t\f\v"
#define OPERATOR_LETTERS "=<>!"

/* Word processors curl quotes as they are typed. */
static size_t quote_length(const char *text)
{
    static const char *const quotes[] = {"\"", "\u201C", "\u201D", "\u201E"};

    for (size_t i = 0; i < COUNT_OF(quotes); i++) {
        if (strncmp(text, quotes[i], strlen(quotes[i])) == 0) {
            return strlen(quotes[i]);
        }
    }
    return 0;
}

static bool scan_word(const char *text, struct word *word, struct problem *problem)
{
    size_t opening = quote_length(text);
    const char *end = text + opening;

    if (opening > 0) {
        while (*end != '\0' && quote_length(end) == 0) {
            end++;
        }
        if (*end == '\0') {
            return fail(problem, "a quote is never closed; add \" after %s", text);
        }
    } else if (strchr(OPERATOR_LETTERS, *text) != NULL) {
        end += strspn(text, OPERATOR_LETTERS);
    } else {
        end += strcspn(text, SPACES OPERATOR_LETTERS);
    }
    *word = (struct word){
        .start = text + opening,
        .length = (size_t)(end - text) - opening,
        .outer_start = text,
        .outer_end = opening > 0 ? end + quote_length(end) : end,
        .quoted = opening > 0,
    };
    return true;
}

bool phrase_split(const char *line, struct phrase *phrase, struct problem *problem)
{
    *phrase = (struct phrase){.form = "", .problem = problem};
    for (line += strspn(line, SPACES); *line != '\0' && *line != '#';
         line += strspn(line, SPACES)) {
        phrase->words = grow_array(phrase->words, phrase->count, sizeof *phrase->words);
        if (!scan_word(line, &phrase->words[phrase->count], problem)) {
            return false;
        }
        line = phrase->words[phrase->count++].outer_end;
    }
    return true;
}

void phrase_free(struct phrase *phrase)
{
    free(phrase->words);
}

bool phrase_is_at(const struct phrase *phrase, const char *keywords)
{
    if (phrase->next == phrase->count || phrase->words[phrase->next].quoted) {
        return false;
    }
    const struct word *word = &phrase->words[phrase->next];

    while (*keywords != '\0') {
        size_t length = strcspn(keywords, " ");

        if (length == word->length && strncasecmp(keywords, word->start, length) == 0) {
            return true;
        }
        keywords += length + strspn(keywords + length, " ");
    }
    return false;
}

bool phrase_take(struct phrase *phrase, const char *keyword)
{
    bool found = phrase_is_at(phrase, keyword);

    phrase->next += found;
    return found;
}

bool phrase_lacks(struct phrase *phrase, const char *what)
{
    if (phrase->next == phrase->count) {
        return fail(phrase->problem, "the line ends where %s should come; write: %s", what,
                    phrase->form);
    }
    const struct word *word = &phrase->words[phrase->next];

    return fail(phrase->problem, "\"%.*s\" stands where %s should come; write: %s",
                word->length < 80 ? (int)word->length : 80, word->start, what, phrase->form);
}

bool phrase_need(struct phrase *phrase, const char *keyword)
{
    char quoted[32];

    snprintf(quoted, sizeof quoted, "\"%s\"", keyword);
    return phrase_take(phrase, keyword) || phrase_lacks(phrase, quoted);
}

bool phrase_need_end(struct phrase *phrase)
{
    return phrase->next == phrase->count || phrase_lacks(phrase, "the end of the line");
}

static bool text_since(struct phrase *phrase, size_t first, const char *what,
                       struct phrase_text *text)
{
    if (phrase->next == first) {
        return phrase_lacks(phrase, what);
    }
    const struct word *last = &phrase->words[phrase->next - 1];
    bool lone = phrase->next == first + 1;
    const char *start = lone ? last->start : phrase->words[first].outer_start;
    size_t length = lone ? last->length : (size_t)(last->outer_end - start);

    if (length >= sizeof text->text) {
        return fail(phrase->problem, "\"%.40s...\" is too long to be %s", start, what);
    }
    memcpy(text->text, start, length);
    text->text[length] = '\0';
    return true;
}

bool phrase_take_word(struct phrase *phrase, const char *what, struct phrase_text *word)
{
    size_t first = phrase->next;

    phrase->next += first < phrase->count;
    return text_since(phrase, first, what, word);
}

static bool is_operator(const struct word *word)
{
    return strchr(OPERATOR_LETTERS, *word->outer_start) != NULL;
}

bool phrase_take_text(struct phrase *phrase, const char *what, const char *stops,
                      struct phrase_text *text)
{
    size_t first = phrase->next;

    while (phrase->next < phrase->count && !is_operator(&phrase->words[phrase->next]) &&
           !phrase_is_at(phrase, stops)) {
        phrase->next++;
    }
    return text_since(phrase, first, what, text);
}

char *phrase_copy(const struct phrase *phrase, size_t first, size_t end)
{
    const char *start = phrase->words[first].outer_start;
    size_t length = (size_t)(phrase->words[end - 1].outer_end - start);

    return memcpy(allocate(length + 1), start, length);
}
