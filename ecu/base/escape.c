#include "base/escape.h"

#include <glib.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"

static bool is_control(const char *character)
{
    const unsigned char *bytes = (const unsigned char *)character;

    if (bytes[0] == '\n' || bytes[0] == '\t') {
        return false;
    }
    /* U+0080 to U+009F are controls too, and XML forbids U+FFFE and U+FFFF. */
    return bytes[0] < 0x20 || bytes[0] == 0x7F || (bytes[0] == 0xC2 && bytes[1] < 0xA0) ||
           (bytes[0] == 0xEF && bytes[1] == 0xBF && bytes[2] >= 0xBE);
}

void defuse_for_terminal(char *text)
{
    const char *end = text + strlen(text);

    while (text < end) {
        size_t length = utf8_character_length(text, (size_t)(end - text));

        if (length == 0 || is_control(text)) {
            *text++ = '?';
        } else {
            text += length;
        }
    }
}

static char *defused_copy(const char *text)
{
    char *copy = g_strdup(text);

    defuse_for_terminal(copy);
    return copy;
}

void print_for_terminal(FILE *stream, const char *text)
{
    char *safe = defused_copy(text);

    fputs(safe, stream);
    free(safe);
}

void printf_for_terminal(FILE *stream, const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) >= 0) {
        print_for_terminal(stream, text);
        free(text);
    }
    va_end(arguments);
}

void print_for_markup(FILE *stream, const char *text)
{
    char *safe = defused_copy(text);

    for (const char *next = safe; *next != '\0'; next++) {
        if (strchr("<>&\"'", *next) != NULL) {
            fprintf(stream, "&#%d;", *next);
        } else {
            fputc(*next, stream);
        }
    }
    free(safe);
}

json_t *json_text(const char *text)
{
    char *safe = defused_copy(text);
    json_t *value = json_string(safe);

    free(safe);
    return value;
}

void print_json_line(FILE *stream, json_t *value)
{
    /* Sixteen digits hold a Unix time to the microsecond. */
    json_dumpf(value, stream, JSON_REAL_PRECISION(16));
    fputc('\n', stream);
    json_decref(value);
}
