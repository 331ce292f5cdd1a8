#include "base/names.h"

#include <ctype.h>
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

static guint hash_name(gconstpointer key)
{
    const char *name = key;
    guint hash = 0;

    for (int letter; (letter = next_letter(&name)) != 0;) {
        hash = hash * 33 + (guint)letter;
    }
    return hash;
}

static gboolean are_one_name(gconstpointer one, gconstpointer other)
{
    return names_match(one, other);
}

GHashTable *name_table_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(hash_name, are_one_name, NULL, free_value);
}

/* In lower case, with one spelling of a gap. */
struct folded {
    char letters[COMPARED_LENGTH_MAX + 1];
    size_t length;
    uint64_t letter_set; /* letters may share a bit */
};

static void fold(const char *text, struct folded *folded)
{
    folded->letter_set = 0;
    for (folded->length = 0; *text != '\0' && folded->length < COMPARED_LENGTH_MAX; text++) {
        int letter = *text == '_' || *text == '-' ? ' ' : tolower((unsigned char)*text);

        folded->letters[folded->length++] = (char)letter;
        folded->letter_set |= UINT64_C(1) << letter % 64;
    }
    folded->letters[folded->length] = '\0';
}

/* Two neighbours that are swapped count as one edit. */
static size_t edit_distance(const struct folded *one, const struct folded *other)
{
    const char *a = one->letters;
    const char *b = other->letters;
    uint8_t edits[COMPARED_LENGTH_MAX + 1][COMPARED_LENGTH_MAX + 1];

    for (size_t i = 0; i <= one->length; i++) {
        for (size_t j = 0; j <= other->length; j++) {
            int least = (int)(i + j);

            if (i > 0 && j > 0) {
                least = MIN(edits[i - 1][j], edits[i][j - 1]) + 1;
                least = MIN(least, edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                least = MIN(least, edits[i - 2][j - 2] + 1);
            }
            edits[i][j] = (uint8_t)least;
        }
    }
    return edits[one->length][other->length];
}

/* SIZE_MAX if more than a third of the letters are wrong. */
static size_t distance_between(const char *typed_text, const char *name_text)
{
    struct folded typed;
    struct folded name;

    fold(typed_text, &typed);
    fold(name_text, &name);
    /* A name that was cut short or spelt out is nearer than its many edits suggest. */
    if (typed.length >= 3 && strstr(name.letters, typed.letters) != NULL) {
        return name.length - typed.length;
    }
    if (name.length >= 4 && strncmp(typed.letters, name.letters, name.length) == 0) {
        return (typed.length - name.length) * NEAREST_ONE_LETTER;
    }
    size_t allowed = MAX(typed.length, name.length) / 3;

    /* Every look-up comes here for each name that it passes, and most are plainly far. */
    if (MAX(typed.length, name.length) - MIN(typed.length, name.length) > allowed ||
        (size_t)__builtin_popcountll(typed.letter_set & ~name.letter_set) > allowed) {
        return SIZE_MAX;
    }
    size_t edits = edit_distance(&typed, &name);

    return edits <= allowed ? edits * NEAREST_ONE_LETTER : SIZE_MAX;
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
