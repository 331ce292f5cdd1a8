#include "scenario/lexer.h"

#include <stdio.h>
#include <string.h>

#include "base/quotes.h"

#define SPACES " \t\f\v"
#define OPERATOR_LETTERS "=<>!"

char *lexeme_text(const struct lexeme *word)
{
    return word->quoted ? unquote(word->start, word->length) : g_strndup(word->start, word->length);
}

static bool scan_word(const char *text, struct lexeme *word, struct problem *problem)
{
    size_t opening = quote_length(text);
    const char *end = text + opening;

    if (opening > 0) {
        end = closing_quote(end);
        if (*end == '\0') {
            return fail(problem, "a quote is never closed; add \" after %s", text);
        }
    } else if (strchr(OPERATOR_LETTERS, *text) != NULL) {
        end += strspn(text, OPERATOR_LETTERS);
    } else {
        end += strcspn(text, SPACES OPERATOR_LETTERS);
    }
    *word = (struct lexeme){
        .start = text + opening,
        .length = (size_t)(end - text) - opening,
        .outer_start = text,
        .outer_end = opening > 0 ? end + quote_length(end) : end,
        .quoted = opening > 0,
    };
    return true;
}

static bool split(const char *line, GArray *words, struct problem *problem)
{
    struct lexeme word = {.outer_end = line};

    g_array_set_size(words, 0);
    for (line += strspn(line, SPACES); *line != '\0' && *line != '#';
         line = word.outer_end + strspn(word.outer_end, SPACES)) {
        if (!scan_word(line, &word, problem)) {
            return false;
        }
        g_array_append_val(words, word);
    }
    return true;
}

bool lexer_read_lines(const char *text, bool (*read)(void *context, struct lexer *lexer),
                      void *context, long *line, struct problem *problem)
{
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(struct lexeme));
    g_autofree char *copy = g_strdup(text);
    char *rest = copy;

    for (*line = 1; rest != NULL; ++*line) {
        if (!split(strsep(&rest, "\n"), words, problem)) {
            return false;
        }
        struct lexer lexer = {*line, (void *)words->data, words->len, .form = "",
                              .problem = problem};

        if (lexer.count > 0 && !read(context, &lexer)) {
            return false;
        }
    }
    return true;
}

bool lexer_is_at(const struct lexer *lexer, const char *keywords)
{
    if (lexer->next == lexer->count || lexer->words[lexer->next].quoted) {
        return false;
    }
    const struct lexeme *word = &lexer->words[lexer->next];

    while (*keywords != '\0') {
        size_t length = strcspn(keywords, " ");

        if (length == word->length && strncasecmp(keywords, word->start, length) == 0) {
            return true;
        }
        keywords += length + strspn(keywords + length, " ");
    }
    return false;
}

bool lexer_take(struct lexer *lexer, const char *keyword)
{
    bool found = lexer_is_at(lexer, keyword);

    lexer->next += found;
    return found;
}

bool lexer_lacks(struct lexer *lexer, const char *what)
{
    if (lexer->next == lexer->count) {
        return fail(lexer->problem, "the line ends where %s should come; write: %s", what,
                    lexer->form);
    }
    const struct lexeme *word = &lexer->words[lexer->next];

    return fail(lexer->problem, "\"%.*s\" stands where %s should come; write: %s",
                word->length < 80 ? (int)word->length : 80, word->start, what, lexer->form);
}

bool lexer_need(struct lexer *lexer, const char *keyword)
{
    char quoted[32];

    snprintf(quoted, sizeof quoted, "\"%s\"", keyword);
    return lexer_take(lexer, keyword) || lexer_lacks(lexer, quoted);
}

bool lexer_need_end(struct lexer *lexer)
{
    return lexer->next == lexer->count || lexer_lacks(lexer, "the end of the line");
}

static bool text_since(struct lexer *lexer, size_t first, const char *what, struct lexer_text *text)
{
    if (lexer->next == first) {
        return lexer_lacks(lexer, what);
    }
    const struct lexeme *last = &lexer->words[lexer->next - 1];
    g_autofree char *whole =
        lexer->next == first + 1 ? lexeme_text(last) : lexer_copy(lexer, first, lexer->next);

    return g_strlcpy(text->text, whole, sizeof text->text) < sizeof text->text ||
           fail(lexer->problem, "\"%.40s...\" is too long to be %s", whole, what);
}

bool lexer_take_word(struct lexer *lexer, const char *what, struct lexer_text *word)
{
    size_t first = lexer->next;

    lexer->next += first < lexer->count;
    return text_since(lexer, first, what, word);
}

static bool is_operator(const struct lexeme *word)
{
    return strchr(OPERATOR_LETTERS, *word->outer_start) != NULL;
}

bool lexer_take_text(struct lexer *lexer, const char *what, const char *stops,
                     struct lexer_text *text)
{
    size_t first = lexer->next;

    while (lexer->next < lexer->count && !is_operator(&lexer->words[lexer->next]) &&
           !lexer_is_at(lexer, stops)) {
        lexer->next++;
    }
    return text_since(lexer, first, what, text);
}

char *lexer_copy(const struct lexer *lexer, size_t first, size_t end)
{
    const char *start = lexer->words[first].outer_start;

    return g_strndup(start, (size_t)(lexer->words[end - 1].outer_end - start));
}
