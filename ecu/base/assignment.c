#include "base/assignment.h"

#include <string.h>

#include "base/names.h"

static bool copy_trimmed(char *out, size_t size, const char *text, size_t length)
{
    if (length >= size) {
        return false;
    }
    memcpy(out, text, length);
    out[length] = '\0';
    const char *trimmed = trim(out);

    memmove(out, trimmed, strlen(trimmed) + 1);
    return out[0] != '\0';
}

bool parse_assignment(const char *text, const char *form, struct assignment *assignment,
                      struct problem *problem)
{
    const char *equals = strchr(text, '=');

    if (equals == NULL ||
        !copy_trimmed(assignment->key, sizeof assignment->key, text, (size_t)(equals - text)) ||
        !copy_trimmed(assignment->value, sizeof assignment->value, equals + 1,
                      strlen(equals + 1))) {
        return fail(problem, "\"%s\" does not have the form %s", text, form);
    }
    return true;
}
