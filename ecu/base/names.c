#include "base/names.h"

#include <ctype.h>
#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
    COMPARED_LENGTH_MAX = 96,
};

static const char spaces[] = " \t\n\r\f\v";

static int next_letter(const char **text)
{
    size_t gap = strspn(*text, " \t_-");

    if (gap > 0) {
        *text += gap;
        return ' ';
    }
    return **text == '\0' ? 0 : tolower((unsigned char)*(*text)++);
}

bool names_match(const char *typed, const char *name)
{
    int letter;

    do {
        letter = next_letter(&typed);
        if (letter != next_letter(&name)) {
            return false;
        }
    } while (letter != 0);
    return true;
}

static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, COMPARED_LENGTH_MAX);
    size_t b_length = strnlen(b, COMPARED_LENGTH_MAX);
    size_t row[COMPARED_LENGTH_MAX + 1];

    for (size_t j = 0; j <= b_length; j++) {
        row[j] = j;
    }
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;

        for (size_t j = 0; j < b_length; j++) {
            bool differs = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]);
            size_t above = row[j + 1];

            row[j + 1] = MIN(diagonal + differs, MIN(above, row[j]) + 1);
            diagonal = above;
        }
    }
    return row[b_length];
}

struct nearest nearest_to(const char *typed)
{
    return (struct nearest){.typed = typed, .distance = SIZE_MAX};
}

void nearest_offer(struct nearest *nearest, const char *name)
{
    /* A name that was cut short is nearer than its many missing letters suggest. */
    bool cut_short = strlen(nearest->typed) >= 3 && strcasestr(name, nearest->typed) != NULL;
    size_t distance = edit_distance(nearest->typed, name) * (cut_short ? 1 : NEAREST_ONE_LETTER);

    if (distance < nearest->distance) {
        nearest->distance = distance;
        snprintf(nearest->hint, sizeof nearest->hint, "; did you mean %.128s?", name);
    }
}

const char *nearest_hint(const struct nearest *nearest)
{
    return nearest->hint;
}

bool nearest_matches(struct nearest *nearest, const char *name)
{
    if (names_match(nearest->typed, name)) {
        return true;
    }
    nearest_offer(nearest, name);
    return false;
}

char *trim(char *text)
{
    return g_strchomp(text + strspn(text, spaces));
}

char *next_word(char **rest)
{
    char *word = *rest + strspn(*rest, spaces);

    *rest = word + strcspn(word, spaces);
    if (**rest != '\0') {
        *(*rest)++ = '\0';
    }
    return *word == '\0' ? NULL : word;
}
