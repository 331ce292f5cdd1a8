#include "base/ini.h"

#include <ctype.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

#include "base/allocate.h"
#include "base/names.h"

/* inih gives no line numbers, splits a long line in two, joins an indented line to the one before
 * and drops what follows a heading. So it is handed one clean line at a time. */
struct stream {
    const char *name;
    const char *rest;
    long line;
    bool failed;
    struct ini_file *file;
    struct problem *problem;
};

/* Whether each word has a digit, as in "0xF0..0xFF" or "P0117, P0118". */
static bool looks_like_list(const char *text)
{
    static const char separators[] = " \t,;";

    text += strspn(text, separators);
    while (strcspn(text, "0123456789") < strcspn(text, separators)) {
        text += strcspn(text, separators);
        text += strspn(text, separators);
        if (*text == '\0') {
            return true;
        }
    }
    return false;
}

static void cut_comment(const struct stream *stream, char *line)
{
    bool quoted = false;

    for (char *next = line; *next != '\0'; next++) {
        bool starts_word = next == line || isspace((unsigned char)next[-1]);

        quoted ^= *next == '"';
        if (!quoted && starts_word && (*next == ';' || *next == '#')) {
            if (*next == ';' && memchr(line, '=', (size_t)(next - line)) && looks_like_list(next)) {
                tell_user("%s:%ld: notice: \"%s\" is read as a comment; if it is part of the list, "
                          "use commas",
                          stream->name, stream->line, next);
            }
            *next = '\0';
            return;
        }
    }
}

static char *cleaned(const struct stream *stream, char *line)
{
    cut_comment(stream, line);
    line = trim(line);
    /* A C programmer's habit, or a spreadsheet's empty columns. */
    for (size_t length = strlen(line); length > 0 && strchr(";,", line[length - 1]); length--) {
        line[length - 1] = '\0';
    }
    return line;
}

static bool check_line(const char *line, size_t room, struct problem *problem)
{
    size_t length = strlen(line);

    if (length >= room) {
        return fail(problem, "the line is over %zu characters long; shorten or split it", room - 1);
    }
    if (line[0] == '[' && strchr(line, ']') != &line[length - 1]) {
        return fail(problem, "a heading is a name in brackets, alone on its line: [name]");
    }
    if (length > 0 && line[0] != '[' && (strpbrk(line, "=:") == NULL || strchr("=:", line[0]))) {
        return fail(problem,
                    "\"%s\" is not KEY = VALUE or a [heading]; if it is a title or a note, "
                    "put \";\" before it",
                    line);
    }
    return true;
}

static char *next_line(char *buffer, int size, void *context)
{
    struct stream *stream = context;
    size_t length = strcspn(stream->rest, "\n");

    if (*stream->rest == '\0' || stream->failed) {
        return NULL;
    }
    char *copy = memcpy(g_malloc0(length + 1), stream->rest, length);

    stream->rest += length + (stream->rest[length] == '\n');
    stream->line++;
    const char *line = cleaned(stream, copy);

    stream->failed = !check_line(line, (size_t)size - 1, stream->problem);
    if (!stream->failed) {
        memcpy(buffer, line, strlen(line) + 1);
    }
    free(copy);
    return stream->failed ? NULL : buffer;
}

static char *copy_bare(const char *text)
{
    char *copy = g_strdup(text);
    char *bare = trim(copy);
    size_t length = strlen(bare);

    if (length >= 2 && strchr("\"'", bare[0]) && strchr(bare + 1, bare[0]) == &bare[length - 1]) {
        bare[length - 1] = '\0';
        bare = trim(bare + 1);
    }
    return memmove(copy, bare, strlen(bare) + 1);
}

static int take_entry(void *context, const char *section, const char *key, const char *value)
{
    struct stream *stream = context;
    struct ini_file *file = stream->file;

    file->entries = grow_array(file->entries, file->count, sizeof *file->entries);
    file->entries[file->count++] =
        (struct ini_entry){copy_bare(section), copy_bare(key), copy_bare(value), stream->line};
    return 1;
}

bool ini_read(const char *name, const char *text, struct ini_file *file, struct problem *problem)
{
    struct stream stream = {.name = name, .rest = text, .file = file, .problem = problem};

    *file = (struct ini_file){0};
    int bad_line = ini_parse_stream(next_line, &stream, take_entry, &stream);

    if (bad_line != 0) {
        return fail_at(problem, name, bad_line, "this is not KEY = VALUE or a [heading]");
    }
    return !stream.failed || fail_in(problem, name, stream.line);
}

void ini_free(struct ini_file *file)
{
    for (size_t i = 0; i < file->count; i++) {
        free(file->entries[i].section);
        free(file->entries[i].key);
        free(file->entries[i].value);
    }
    free(file->entries);
    *file = (struct ini_file){0};
}
