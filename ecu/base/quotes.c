#include "base/quotes.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

size_t quote_length(const char *text)
{
    static const char *const quotes[] = {"\"", "\u201C", "\u201D", "\u201E"};

    for (size_t i = 0; i < G_N_ELEMENTS(quotes); i++) {
        if (strncmp(text, quotes[i], strlen(quotes[i])) == 0) {
            return strlen(quotes[i]);
        }
    }
    return 0;
}

const char *closing_quote(const char *inside)
{
    while (*inside != '\0') {
        size_t length = quote_length(inside);

        if (length > 0 && strncmp(inside, inside + length, length) != 0) {
            break;
        }
        inside += MAX(2 * length, 1);
    }
    return inside;
}

char *quote(const char *text)
{
    GString *quoted = g_string_new("\"");

    for (; *text != '\0'; text++) {
        g_string_append_len(quoted, text, (gssize)quote_length(text));
        g_string_append_c(quoted, *text);
    }
    return g_string_free(g_string_append_c(quoted, '"'), false);
}

char *unquote(const char *inside, size_t length)
{
    GString *text = g_string_sized_new(length);

    for (const char *next = inside; next < inside + length; next++) {
        next += quote_length(next);
        g_string_append_c(text, *next);
    }
    return g_string_free(text, false);
}
