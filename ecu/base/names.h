/* Names as people type them, and the nearest valid one for an error message. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

/* Letter case does not matter, and any run of spaces, "_" and "-" counts as one gap. */
bool names_match(const char *typed, const char *name);

/* A hash table whose keys are names, which it borrows and compares in that way. */
GHashTable *name_table_new(GDestroyNotify free_value);

enum {
    NEAREST_ONE_LETTER = 8, /* as a distance */
};

struct nearest {
    const char *typed;
    size_t distance; /* SIZE_MAX until a name is near */
    size_t offered_count;
    char hint[160];
};

struct nearest nearest_to(const char *typed);
void nearest_offer(struct nearest *nearest, const char *name);

/* "; did you mean NAME?" if one is near; else "; choose from A, B" if there are few; else "". */
const char *nearest_hint(const struct nearest *nearest);

/* Offers the name, and returns whether it matches: one loop both finds and suggests. */
bool nearest_matches(struct nearest *nearest, const char *name);

/* Cuts the spaces off both ends, in place. */
char *trim(char *text);

/* Cuts the next word off *rest, in place. Returns NULL at the end. */
char *next_word(char **rest);
