#include "base/escape.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

static bool is_printable(gunichar character)
{
    /* XML forbids U+FFFE and U+FFFF. */
    return character == '\n' || character == '\t' ||
           (g_unichar_validate(character) && !g_unichar_iscntrl(character) && character != 0xFFFE &&
            character != 0xFFFF);
}

void defuse_for_terminal(char *text)
{
    while (*text != '\0') {
        if (is_printable(g_utf8_get_char_validated(text, -1))) {
            text = g_utf8_next_char(text);
        } else {
            *text++ = '?';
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
    g_autofree char *safe = defused_copy(text);

    fputs(safe, stream);
}

void printf_for_terminal(FILE *stream, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);

    va_end(arguments);
    print_for_terminal(stream, text);
}

void print_for_markup(FILE *stream, const char *text)
{
    g_autofree char *safe = defused_copy(text);

    /* XML reads a plain tab in an attribute as a space. */
    for (const char *next = safe; *next != '\0'; next++) {
        fprintf(stream, strchr("<>&\"'\t", *next) != NULL ? "&#%d;" : "%c", *next);
    }
}

void print_attribute(FILE *stream, const char *name, const char *value)
{
    fprintf(stream, " %s=\"", name);
    print_for_markup(stream, value);
    fputc('"', stream);
}

void print_for_spreadsheet(FILE *stream, const char *text)
{
    g_autofree char *safe = defused_copy(text);
    g_autoptr(GString) cell = g_string_new(safe);
    char first = safe[strspn(safe, " \t\n")];

    if (first != '\0' && strchr("=+-@", first) != NULL) {
        g_string_prepend_c(cell, '\'');
    }
    g_string_replace(cell, "\"", "\"\"", 0);
    fprintf(stream, strpbrk(safe, ",;\"\t\n") != NULL ? "\"%s\"" : "%s", cell->str);
}

json_t *json_text(const char *text)
{
    g_autofree char *safe = defused_copy(text);

    return json_string(safe);
}

json_t *json_real_or_null(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

void print_json_line(FILE *stream, json_t *value)
{
    /* Sixteen digits hold a Unix time to the microsecond. */
    json_dumpf(value, stream, JSON_REAL_PRECISION(16));
    fputc('\n', stream);
    json_decref(value);
}
