/* Reads a map file: how a user's signals become the node's inputs. It knows no DBC file yet. */
#pragma once

#include "base/ini.h"
#include "core/com/com_signal.h"
#include "core/control/profile.h"

enum map_key {
    MAP_FROM,
    MAP_UNIT,
    MAP_SCALE,
    MAP_OFFSET,
    MAP_TRANSLATE,
    MAP_NOT_AVAILABLE,
    MAP_VALIDITY_SIGNAL,
    MAP_VALID_VALUES,
    MAP_J1939_SOURCE,
    MAP_TIMEOUT,
    MAP_KEY_COUNT,
};

enum {
    MAP_ANY_SOURCE = -1,
};

/* One input's section. All zeroes is an input that the map says nothing about. */
struct map_rule {
    const struct ini_entry *given[MAP_KEY_COUNT]; /* NULL for a key that is left out */
    double scale;
    double offset;
    struct translation translations[BINDING_TRANSLATIONS_MAX];
    uint8_t translation_count;
    struct raw_ranges not_available;
    struct raw_ranges valid_values;
    int j1939_source;
    int64_t timeout_us;
};

struct map {
    const struct profile *profile; /* names the inputs */
    const char *name;
    struct ini_file ini;
    const struct ini_entry *dbc; /* the file that it is written for; may be NULL */
    bool turns_diag_off;
    struct map_rule rules[INPUTS_MAX];
};

/* It borrows the name. Free the map after a problem too. */
bool map_parse(const char *name, const char *text, const struct profile *profile, struct map *map,
               struct problem *problem);
void map_free(struct map *map);

/* Joins a range to one that it touches. Returns false if there is no room. */
bool raw_ranges_add(struct raw_ranges *ranges, double low, double high);

/* A value for an input, with an optional unit. It must be in the input's valid range. */
bool parse_input_value(const char *text, const struct input_info *info, double *value,
                       struct problem *problem);
