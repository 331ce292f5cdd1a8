/* Reads a map file: how a user's signals become the node's inputs, how its outputs become their
 * signals, and how their messages are sent and protected. It knows no DBC file yet. */
#pragma once

#include <glib.h>

#include "base/ini.h"
#include "core/com/protection.h"
#include "core/control/profile.h"
#include "setup/map/raw_values.h"

enum map_key {
    MAP_FROM,
    MAP_UNIT,
    MAP_SCALE,
    MAP_OFFSET,
    MAP_TRANSLATE,
    MAP_RANGE,
    MAP_SIGNED,
    MAP_NOT_AVAILABLE,
    MAP_AVAILABLE,
    MAP_VALIDITY_SIGNAL,
    MAP_VALID_VALUES,
    MAP_J1939_SOURCE,
    MAP_J1939_DESTINATION,
    MAP_TIMEOUT,
    MAP_SEND,
    MAP_PAYLOAD,
    MAP_LENGTH,
    MAP_CYCLE,
    MAP_FD,
    MAP_BRS,
    MAP_ON_CHANGE,
    MAP_COUNTER,
    MAP_COUNTER_STEP,
    MAP_COUNTER_LAST,
    MAP_CHECKSUM,
    MAP_SCHEME,
    MAP_DATA_ID,
    MAP_DATA_ID_MODE,
    MAP_COVERS,
    MAP_KEY_COUNT,
};

enum {
    MAP_ANY_ADDRESS = -1,
    MAP_FIRST_SOURCE = -2,
    MAP_DBC_FILES_MAX = 256,
    MAP_SECTIONS_MAX = 16384, /* for messages, and as many for outputs */
};

/* One section: an input's, an output signal's or a message's. All zeroes says nothing. */
/* Each raw value of the range stands for the input's value. */
struct map_translation {
    struct number_range raw;
    double value;
};

struct map_rule {
    const struct ini_entry *first;                /* it has the section's name */
    const struct ini_entry *given[MAP_KEY_COUNT]; /* NULL for a key that is left out */
    double numbers[MAP_KEY_COUNT];                /* of keys that hold one; yes is 1 */

    /* An output's lines wait for its signal and its source. */
    const struct ini_entry *translate_lines[BINDING_TRANSLATIONS_MAX];
    size_t translate_line_count;
    struct map_translation translations[BINDING_TRANSLATIONS_MAX];
    uint8_t translation_count;
    double range[2]; /* equal ends mean none */
    struct number_ranges not_available;
    struct number_ranges available;
    struct number_ranges valid_values;
    int j1939_source;
    int j1939_destination;
    int64_t timeout_us;

    int64_t cycle_us;
    uint8_t payload[FRAME_FD_BYTES];
    size_t payload_length;
    const struct scheme *scheme;
    uint16_t data_ids[DATA_IDS_MAX];
    size_t data_id_count;
    enum data_id_mode data_id_mode;
};

enum map_setting {
    MAP_DBC, /* a file that it is written for */
    MAP_DIAGNOSTICS,
    MAP_BUILTIN_FRAMES,
    MAP_J1939,
    MAP_COMPARE,
    MAP_NODE,
    MAP_SLEEP_AFTER,
    MAP_SETTING_COUNT,
};

struct map_sections {
    GQueue rules;        /* of struct map_rule, in the file's order */
    GHashTable *by_name; /* NULL while there is none */
};

/* All zeroes is no map. */
struct map {
    const struct profile *profile; /* names the inputs */
    const char *name;
    struct ini_file ini;
    const struct ini_entry *settings[MAP_SETTING_COUNT]; /* NULL for one that is left out */
    GSList *dbc_entries; /* each line of that one setting which may come again */
    bool turns_diag_off;
    bool keeps_builtin_frames;
    bool turns_j1939_on;
    int64_t sleep_after_us;
    struct map_rule rules[INPUTS_MAX];
    struct map_sections outputs;
    struct map_sections messages;
};

extern const char *const data_id_mode_names[DATA_ID_MODE_COUNT];

static inline double rule_scale(const struct map_rule *rule)
{
    return rule->given[MAP_SCALE] != NULL ? rule->numbers[MAP_SCALE] : 1;
}

/* It borrows the name. Free the map after a problem too. */
bool map_parse(const char *name, const char *text, const struct profile *profile, struct map *map,
               struct problem *problem);
void map_free(struct map *map);

/* A value for an input, with an optional unit. It must be in the input's valid range. */
bool parse_input_value(const char *text, const struct input_info *info, double *value,
                       struct problem *problem);
