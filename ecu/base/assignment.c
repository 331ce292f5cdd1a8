#include "base/assignment.h"

#include <glib.h>

static bool copy_trimmed(char *out, size_t size, char *text)
{
    return g_strlcpy(out, g_strstrip(text), size) < size && out[0] != '\0';
}

bool parse_assignment(const char *text, const char *form, struct assignment *assignment,
                      struct problem *problem)
{
    g_auto(GStrv) sides = g_strsplit(text, "=", 2);

    return (g_strv_length(sides) == 2 &&
            copy_trimmed(assignment->key, sizeof assignment->key, sides[0]) &&
            copy_trimmed(assignment->value, sizeof assignment->value, sides[1])) ||
           fail(problem, "\"%s\" does not have the form %s", text, form);
}
