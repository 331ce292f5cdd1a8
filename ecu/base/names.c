#include "base/names.h"

#include <ctype.h>
#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
    COMPARED_LENGTH_MAX = 96,
    LISTED_MAX = 8,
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

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b) ||
           (strchr(" _-", a) != NULL && strchr(" _-", b) != NULL);
}

/* Two neighbours that are swapped count as one edit. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, COMPARED_LENGTH_MAX);
    size_t b_length = strnlen(b, COMPARED_LENGTH_MAX);
    uint8_t edits[COMPARED_LENGTH_MAX + 1][COMPARED_LENGTH_MAX + 1];

    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int least = (int)(i + j);

            if (i > 0 && j > 0) {
                least = MIN(edits[i - 1][j], edits[i][j - 1]) + 1;
                least = MIN(least, edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1])) {
                least = MIN(least, edits[i - 2][j - 2] + 1);
            }
            edits[i][j] = (uint8_t)least;
        }
    }
    return edits[a_length][b_length];
}

/* SIZE_MAX if more than a third of the letters are wrong. */
static size_t distance_between(const char *typed, const char *name)
{
    size_t typed_length = strnlen(typed, COMPARED_LENGTH_MAX);
    size_t name_length = strnlen(name, COMPARED_LENGTH_MAX);
    size_t edits = edit_distance(typed, name);

    /* A name that was cut short or spelt out is nearer than its many edits suggest. */
    if (typed_length >= 3 && strcasestr(name, typed) != NULL) {
        return edits;
    }
    bool spelt_out = name_length >= 4 && strncasecmp(typed, name, name_length) == 0;

    return spelt_out || edits * 3 <= MAX(typed_length, name_length) ? edits * NEAREST_ONE_LETTER
                                                                    : SIZE_MAX;
}

struct nearest nearest_to(const char *typed)
{
    return (struct nearest){.typed = typed, .distance = SIZE_MAX};
}

void nearest_offer(struct nearest *nearest, const char *name)
{
    size_t distance = distance_between(nearest->typed, name);
    size_t index = nearest->offered_count++;

    if (distance < nearest->distance) {
        nearest->distance = distance;
        snprintf(nearest->hint, sizeof nearest->hint, "; did you mean %.128s?", name);
    } else if (nearest->distance == SIZE_MAX && index <= LISTED_MAX) {
        g_strlcat(nearest->hint, index == 0 ? "; choose from " : ", ", sizeof nearest->hint);
        if (g_strlcat(nearest->hint, name, sizeof nearest->hint) >= sizeof nearest->hint ||
            index == LISTED_MAX) {
            nearest->hint[0] = '\0';
            nearest->offered_count = LISTED_MAX + 1;
        }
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
