#include "base/ini.h"

#include <glib.h>
#include <string.h>

#include "base/names.h"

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

static void cut_comment(char *line, const char *file_name, long number)
{
    bool quoted = false;

    for (char *next = line; *next != '\0'; next++) {
        bool starts_word = next == line || g_ascii_isspace(next[-1]);

        quoted ^= *next == '"';
        if (!quoted && starts_word && (*next == ';' || *next == '#')) {
            if (*next == ';' && memchr(line, '=', (size_t)(next - line)) && looks_like_list(next)) {
                tell_user("%s:%ld: notice: \"%s\" is read as a comment; if it is part of the list, "
                          "use commas",
                          file_name, number, next);
            }
            *next = '\0';
            return;
        }
    }
}

static char *unquoted(char *text)
{
    text = trim(text);
    size_t length = strlen(text);

    if (length >= 2 && strchr("\"'", text[0]) && strchr(text + 1, text[0]) == &text[length - 1]) {
        text[length - 1] = '\0';
        return trim(text + 1);
    }
    return text;
}

/* A heading sets the entry's section, and KEY = VALUE the rest. */
static bool read_line(char *line, struct ini_entry *entry, struct problem *problem)
{
    size_t length = strlen(line);

    /* A C programmer's habit, or a spreadsheet's empty columns. */
    while (length > 0 && strchr(";,", line[length - 1]) != NULL) {
        line[--length] = '\0';
    }
    char *equals = strpbrk(line, "=:");

    if (length > INI_LINE_BYTES_MAX) {
        return fail(problem, "the line is over %d characters long; shorten or split it",
                    INI_LINE_BYTES_MAX);
    }
    if (line[0] == '[') {
        if (strchr(line, ']') != &line[length - 1]) {
            return fail(problem, "a heading is a name in brackets, alone on its line: [name]");
        }
        line[length - 1] = '\0';
        entry->section = unquoted(line + 1);
    } else if (equals != NULL && equals != line) {
        *equals = '\0';
        entry->key = unquoted(line);
        entry->value = unquoted(equals + 1);
    } else if (length > 0) {
        return fail(problem,
                    "\"%s\" is not KEY = VALUE or a [heading]; if it is a title or a note, "
                    "put \";\" before it",
                    line);
    }
    return true;
}

bool ini_read(const char *name, const char *text, struct ini_file *file, struct problem *problem)
{
    GArray *entries = g_array_new(false, false, sizeof(struct ini_entry));
    struct ini_entry entry = {.section = ""};
    bool read = true;

    file->text = g_strdup(text);
    for (char *rest = file->text; rest != NULL && read; entry.key = NULL) {
        char *line = strsep(&rest, "\n");

        cut_comment(line, name, ++entry.line);
        read = read_line(trim(line), &entry, problem) || fail_in(problem, name, entry.line);
        if (entry.key != NULL) {
            g_array_append_val(entries, entry);
        }
    }
    file->count = entries->len;
    file->entries = (struct ini_entry *)g_array_free(entries, false);
    return read;
}

void ini_free(struct ini_file *file)
{
    g_free(file->entries);
    g_free(file->text);
    *file = (struct ini_file){0};
}
