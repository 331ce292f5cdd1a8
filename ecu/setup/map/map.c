#include "setup/map/map.h"

#include <glib.h>
#include <string.h>

#include "base/names.h"
#include "base/units.h"
#include "formats/hex.h"
#include "setup/profile/rows.h"

enum section_kind {
    OF_INPUT = 1,
    OF_OUTPUT = 2,
    OF_MESSAGE = 4,
};

static const struct {
    const char *name;
    unsigned kinds;
    bool adds_up; /* over several lines */
} keys[MAP_KEY_COUNT] = {
    [MAP_FROM] = {"from", OF_INPUT | OF_OUTPUT, false},
    [MAP_UNIT] = {"unit", OF_INPUT | OF_OUTPUT, false},
    [MAP_SCALE] = {"scale", OF_INPUT | OF_OUTPUT, false},
    [MAP_OFFSET] = {"offset", OF_INPUT | OF_OUTPUT, false},
    [MAP_TRANSLATE] = {"translate", OF_INPUT | OF_OUTPUT, true},
    [MAP_RANGE] = {"range", OF_INPUT | OF_OUTPUT, false},
    [MAP_SIGNED] = {"signed", OF_INPUT | OF_OUTPUT, false},
    [MAP_NOT_AVAILABLE] = {"not_available", OF_INPUT | OF_OUTPUT, true},
    [MAP_AVAILABLE] = {"available", OF_INPUT | OF_OUTPUT, true},
    [MAP_VALIDITY_SIGNAL] = {"validity_signal", OF_INPUT, false},
    [MAP_VALID_VALUES] = {"valid_values", OF_INPUT, false},
    [MAP_J1939_SOURCE] = {"j1939_source", OF_INPUT | OF_MESSAGE, false},
    [MAP_J1939_DESTINATION] = {"j1939_destination", OF_INPUT | OF_MESSAGE, false},
    [MAP_TIMEOUT] = {"timeout", OF_INPUT, false},
    [MAP_SEND] = {"send", OF_MESSAGE, false},
    [MAP_PAYLOAD] = {"payload", OF_MESSAGE, false},
    [MAP_LENGTH] = {"length", OF_MESSAGE, false},
    [MAP_CYCLE] = {"cycle", OF_MESSAGE, false},
    [MAP_FD] = {"fd", OF_MESSAGE, false},
    [MAP_BRS] = {"brs", OF_MESSAGE, false},
    [MAP_ON_CHANGE] = {"on_change", OF_MESSAGE, false},
    [MAP_COUNTER] = {"counter", OF_MESSAGE, false},
    [MAP_COUNTER_STEP] = {"counter_step", OF_MESSAGE, false},
    [MAP_COUNTER_LAST] = {"counter_last", OF_MESSAGE, false},
    [MAP_CHECKSUM] = {"checksum", OF_MESSAGE, false},
    [MAP_SCHEME] = {"scheme", OF_MESSAGE, false},
    [MAP_DATA_ID] = {"data_id", OF_MESSAGE, true},
    [MAP_DATA_ID_MODE] = {"data_id_mode", OF_MESSAGE, false},
    [MAP_COVERS] = {"covers", OF_MESSAGE, false},
};

const char *const data_id_mode_names[DATA_ID_MODE_COUNT] = {"both", "alt", "low", "nibble"};

static bool add_translation(struct map_rule *rule, struct number_range raw, double value,
                            struct problem *problem)
{
    double count = exact_minus(raw.high, raw.low) + 1;

    for (size_t i = 0; i < rule->translation_count; i++) {
        const struct number_range *other = &rule->translations[i].raw;

        if (number_range_holds(other, raw.low) || number_range_holds(&raw, other->low)) {
            return fail(problem, "%g is translated twice; keep one",
                        MAX(raw.low.rounded, other->low.rounded));
        }
        count += exact_minus(other->high, other->low) + 1;
    }
    if (count > BINDING_TRANSLATIONS_MAX) {
        return fail(problem, "this is over the limit of %d translated values",
                    BINDING_TRANSLATIONS_MAX);
    }
    rule->translations[rule->translation_count++] = (struct map_translation){raw, value};
    return true;
}

static bool parse_translation(char *text, const struct input_info *info, struct map_rule *rule,
                              struct problem *problem)
{
    const char *value = split_translation(text, problem);
    struct number_ranges theirs = {0};
    double ours = 0;

    if (value == NULL || !parse_raw_ranges(text, &theirs, problem) ||
        !parse_input_value(value, info, &ours, problem)) {
        return false;
    }
    for (size_t i = 0; i < theirs.count; i++) {
        if (!add_translation(rule, theirs.ranges[i], ours, problem)) {
            return false;
        }
    }
    return true;
}

bool parse_input_value(const char *text, const struct input_info *info, double *value,
                       struct problem *problem)
{
    enum quantity quantity = info->quantity;

    if (!parse_quantity(text, &quantity, value, problem)) {
        return false;
    }
    if (quality_of_value(info, *value) != SAMPLE_VALID) {
        return fail(problem, "%s is not a valid %s; give %s from %g to %g%s%s", text, info->name,
                    quantity == QUANTITY_STATE ? "a whole number" : "a value", info->valid_min,
                    info->valid_max, quantity == QUANTITY_STATE ? "" : " ", unit_symbol(quantity));
    }
    return true;
}

static bool parse_source(const char *text, int *source, struct problem *problem)
{
    struct exact_number address = {0};

    if (names_match(text, "any") || names_match(text, "first")) {
        *source = names_match(text, "any") ? MAP_ANY_ADDRESS : MAP_FIRST_SOURCE;
        return true;
    }
    if (!parse_raw(text, &address, problem) || address.rounded < 0 || address.rounded > 0xFF) {
        return fail(problem, "\"%s\" is not a source address; write 0 to 255, 0x0B, first, or any",
                    text);
    }
    *source = (int)address.rounded;
    return true;
}

static bool parse_destination(const char *text, int *destination, struct problem *problem)
{
    return (parse_source(text, destination, problem) && *destination != MAP_FIRST_SOURCE &&
            *destination != J1939_NULL_ADDRESS) ||
           fail(problem, "\"%s\" is not a destination; write 0 to 253, 0x4E, 0xFF for all, or any",
                text);
}

static bool parse_yes_or_no(const struct ini_entry *entry, double *number, struct problem *problem)
{
    *number = names_match(entry->value, "yes") || names_match(entry->value, "on");
    return *number != 0 || names_match(entry->value, "no") || names_match(entry->value, "off") ||
           fail(problem, "%s is on or off (or yes or no), not \"%s\"", entry->key, entry->value);
}

static bool parse_range(char *text, double range[2], struct problem *problem)
{
    char *dots = strstr(text, "..");

    if (dots == NULL) {
        return names_match(text, "none") ||
               fail(problem, "write a range in the signal's own unit, like -40..215, or none");
    }
    *dots = '\0';
    return parse_number(text, &range[0], problem) && parse_number(dots + 2, &range[1], problem) &&
           (range[0] < range[1] || fail(problem, "a range must rise; put its lower end first"));
}

static bool parse_cycle(const char *text, int64_t *cycle_us, struct problem *problem)
{
    double ignored;

    /* DBC files count in milliseconds, and the rest of a map in seconds. */
    if (parse_number(text, &ignored, problem)) {
        return fail(problem, "a cycle needs its unit, like %s ms", text);
    }
    return parse_duration(text, cycle_us, problem) &&
           (*cycle_us >= US_PER_MS || fail(problem, "a cycle must be at least 1 ms"));
}

/* Whole bytes, which spaces, dots, commas or dashes may part. */
static bool parse_payload(char *text, struct map_rule *rule, struct problem *problem)
{
    g_strdelimit(text, ".,-:", ' ');
    for (const char *word = next_word(&text); word != NULL; word = next_word(&text)) {
        const char *at = word + (g_ascii_strncasecmp(word, "0x", 2) == 0 ? 2 : 0);

        do {
            if (!g_ascii_isxdigit(at[0]) || !g_ascii_isxdigit(at[1])) {
                return fail(problem,
                            "\"%s\" is not bytes in hex; write two digits for each, like 00 1A FF",
                            word);
            }
            if (rule->payload_length == FRAME_FD_BYTES) {
                return fail(problem, "no frame has more than %d bytes", FRAME_FD_BYTES);
            }
            rule->payload[rule->payload_length++] =
                (uint8_t)(hex_value(at[0]) << 4 | hex_value(at[1]));
            at += 2;
        } while (*at != '\0');
    }
    return true;
}

static bool parse_length(const char *text, double *length, struct problem *problem)
{
    return (parse_number(text, length, problem) && *length >= 0 && *length <= FRAME_FD_BYTES &&
            (double)(size_t)*length == *length) ||
           fail(problem, "no frame has the length %s; give 0 to 8, 12, 16, 20, 24, 32, 48 or 64",
                text);
}

static bool parse_scheme(const char *text, const struct scheme **scheme, struct problem *problem)
{
    struct nearest nearest = nearest_to(text);
    g_autoptr(GString) names = g_string_new("");

    for (*scheme = schemes; *scheme < schemes + scheme_count; ++*scheme) {
        if (nearest_matches(&nearest, (*scheme)->name)) {
            return true;
        }
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", (*scheme)->name);
    }
    return fail(problem, "no scheme \"%s\" (%s)%s", text, names->str, nearest_hint(&nearest));
}

static bool parse_data_ids(char *text, struct map_rule *rule, struct problem *problem)
{
    g_strdelimit(text, ",;", ' ');
    for (char *word = next_word(&text); word != NULL; word = next_word(&text)) {
        struct exact_number id = {0};

        if (!parse_raw(word, &id, problem) || id.rounded < 0 || id.rounded > UINT16_MAX) {
            return fail(problem, "\"%s\" is not a data ID; write 0 to 65535, or 0xE9 in hex", word);
        }
        if (rule->data_id_count == DATA_IDS_MAX) {
            return fail(problem, "this is more than %d data IDs; give one, or a list of %d",
                        DATA_IDS_MAX, DATA_IDS_MAX);
        }
        rule->data_ids[rule->data_id_count++] = (uint16_t)id.rounded;
    }
    return true;
}

static bool parse_data_id_mode(const char *text, enum data_id_mode *mode, struct problem *problem)
{
    for (*mode = 0; *mode < DATA_ID_MODE_COUNT; ++*mode) {
        if (names_match(text, data_id_mode_names[*mode])) {
            return true;
        }
    }
    return fail(problem, "data_id_mode is both, alt, low or nibble, not \"%s\"", text);
}

static bool keep_translate_line(struct map_rule *rule, struct problem *problem)
{
    if (rule->translate_line_count == BINDING_TRANSLATIONS_MAX) {
        return fail(problem, "this is over the limit of %d translations", BINDING_TRANSLATIONS_MAX);
    }
    rule->translate_lines[rule->translate_line_count++] = rule->given[MAP_TRANSLATE];
    return true;
}

/* Names and the unit are left for when the DBC files are known. `info` is an input's, or NULL. */
static bool parse_value(enum map_key key, const struct input_info *info, struct map_rule *rule,
                        struct problem *problem)
{
    g_autofree char *text = g_strdup(rule->given[key]->value);
    double *number = &rule->numbers[key];

    switch (key) {
    case MAP_SCALE:
        return parse_number(text, number, problem) &&
               (*number != 0 || fail(problem, "a scale of 0 leaves nothing; correct it"));
    case MAP_OFFSET:
    case MAP_COUNTER_STEP:
    case MAP_COUNTER_LAST:
        return parse_number(text, number, problem);
    case MAP_SIGNED:
    case MAP_SEND:
    case MAP_FD:
    case MAP_BRS:
    case MAP_ON_CHANGE:
        return parse_yes_or_no(rule->given[key], number, problem);
    case MAP_TRANSLATE:
        return info != NULL ? parse_translation(text, info, rule, problem)
                            : keep_translate_line(rule, problem);
    case MAP_RANGE:
        return parse_range(text, rule->range, problem);
    case MAP_NOT_AVAILABLE:
        return parse_raw_ranges(text, &rule->not_available, problem);
    case MAP_AVAILABLE:
        return parse_raw_ranges(text, &rule->available, problem);
    case MAP_VALID_VALUES:
        return parse_raw_ranges(text, &rule->valid_values, problem);
    case MAP_J1939_SOURCE:
        return parse_source(text, &rule->j1939_source, problem);
    case MAP_J1939_DESTINATION:
        return parse_destination(text, &rule->j1939_destination, problem);
    case MAP_TIMEOUT:
        return parse_timeout(text, &rule->timeout_us, problem);
    case MAP_PAYLOAD:
        return parse_payload(text, rule, problem);
    case MAP_LENGTH:
        return parse_length(text, number, problem);
    case MAP_CYCLE:
        return parse_cycle(text, &rule->cycle_us, problem);
    case MAP_SCHEME:
        return parse_scheme(text, &rule->scheme, problem);
    case MAP_DATA_ID:
        return parse_data_ids(text, rule, problem);
    case MAP_DATA_ID_MODE:
        return parse_data_id_mode(text, &rule->data_id_mode, problem);
    default:
        return true;
    }
}

static bool keep_once(const struct ini_entry **kept, const struct ini_entry *entry,
                      struct problem *problem)
{
    if (*kept != NULL) {
        return fail(problem, "%s is already set on line %ld; keep one", entry->key, (*kept)->line);
    }
    *kept = entry;
    return true;
}

static struct map_rule *rule_named(struct map_sections *sections, const char *name,
                                   struct problem *problem)
{
    sections->by_name = sections->by_name != NULL ? sections->by_name : name_table_new(NULL);
    struct map_rule *rule = g_hash_table_lookup(sections->by_name, name);

    if (rule == NULL && sections->rules.length == MAP_SECTIONS_MAX) {
        fail(problem, "this is over the limit of %d such sections", MAP_SECTIONS_MAX);
    } else if (rule == NULL) {
        rule = g_new0(struct map_rule, 1);
        g_queue_push_tail(&sections->rules, rule);
        g_hash_table_insert(sections->by_name, (gpointer)name, rule);
    }
    return rule;
}

static bool find_key(const struct ini_entry *entry, unsigned kinds, enum map_key *key,
                     struct problem *problem)
{
    struct nearest nearest = nearest_to(entry->key);

    for (*key = 0; *key < MAP_KEY_COUNT; ++*key) {
        if (names_match(entry->key, keys[*key].name)) {
            return (keys[*key].kinds & kinds) != 0 ||
                   fail(problem, "%s belongs in the section of %s", entry->key,
                        keys[*key].kinds & OF_MESSAGE ? "a message: [MESSAGE]" : "an input");
        }
        if ((keys[*key].kinds & kinds) != 0) {
            nearest_offer(&nearest, keys[*key].name);
        }
    }
    return fail(problem, "no key \"%s\" in [%s]%s", entry->key, entry->section,
                nearest_hint(&nearest));
}

/* A message may have an input's name, so the key decides which of the two is meant. */
static bool read_rule_entry(struct map *map, const struct ini_entry *entry, struct problem *problem)
{
    bool of_output = strchr(entry->section, '.') != NULL;
    const struct input_info *info = NULL;
    struct map_rule *rule;
    enum map_key key;
    enum input input;

    if (!find_key(entry, of_output ? OF_OUTPUT : OF_INPUT | OF_MESSAGE, &key, problem)) {
        return false;
    }
    if (of_output) {
        rule = rule_named(&map->outputs, entry->section, problem);
    } else if ((keys[key].kinds & OF_INPUT) != 0 &&
               find_input(map->profile, entry->section, &input, problem)) {
        rule = &map->rules[input];
        info = &map->profile->inputs[input];
    } else if ((keys[key].kinds & OF_MESSAGE) != 0) {
        rule = rule_named(&map->messages, entry->section, problem);
    } else {
        return fail(problem, "in the heading above: %s To send a signal, head it [MESSAGE.SIGNAL]",
                    problem->text);
    }
    if (rule == NULL) {
        return false;
    }
    rule->first = rule->first != NULL ? rule->first : entry;
    rule->given[key] = keys[key].adds_up ? NULL : rule->given[key];
    return keep_once(&rule->given[key], entry, problem) && parse_value(key, info, rule, problem);
}

static bool read_setting(struct map *map, const struct ini_entry *entry, struct problem *problem)
{
    static const char *const names[MAP_SETTING_COUNT] = {[MAP_DBC] = "dbc",
                                                         [MAP_DIAGNOSTICS] = "diagnostics",
                                                         [MAP_BUILTIN_FRAMES] = "builtin_frames",
                                                         [MAP_J1939] = "j1939",
                                                         [MAP_COMPARE] = "compare",
                                                         [MAP_NODE] = "node",
                                                         [MAP_SLEEP_AFTER] = "sleep_after"};
    struct nearest nearest = nearest_to(entry->key);
    enum map_setting setting = 0;
    double on = 0;

    while (setting < MAP_SETTING_COUNT && !nearest_matches(&nearest, names[setting])) {
        setting++;
    }
    if (setting == MAP_SETTING_COUNT) {
        return fail(problem, "no key \"%s\" in [map]%s", entry->key, nearest_hint(&nearest));
    }
    if (setting == MAP_DBC) {
        map->settings[setting] = entry;
        map->dbc_entries = g_slist_append(map->dbc_entries, (gpointer)entry);
        return g_slist_length(map->dbc_entries) <= MAP_DBC_FILES_MAX ||
               fail(problem, "this is over the limit of %d DBC files", MAP_DBC_FILES_MAX);
    }
    if (setting == MAP_COMPARE || setting == MAP_NODE) {
        return keep_once(&map->settings[setting], entry, problem);
    }
    if (setting == MAP_SLEEP_AFTER) {
        return keep_once(&map->settings[setting], entry, problem) &&
               parse_duration(entry->value, &map->sleep_after_us, problem);
    }
    if (!parse_yes_or_no(entry, &on, problem)) {
        return false;
    }
    map->settings[setting] = entry;
    if (setting == MAP_DIAGNOSTICS) {
        map->turns_diag_off = on == 0;
    } else if (setting == MAP_J1939) {
        map->turns_j1939_on = on != 0;
    } else {
        map->keeps_builtin_frames = on != 0;
    }
    return true;
}

static bool read_entry(struct map *map, const struct ini_entry *entry, struct problem *problem)
{
    if (entry->section[0] == '\0') {
        return fail(problem, "\"%s\" needs a heading above it, such as [CoolantTemp]", entry->key);
    }
    if (entry->value[0] == '\0') {
        return fail(problem, "%s has no value; give one, or remove the line", entry->key);
    }
    return names_match(entry->section, "map") ? read_setting(map, entry, problem)
                                              : read_rule_entry(map, entry, problem);
}

static bool check_rule(const struct map *map, const struct map_rule *rule, struct problem *problem)
{
    static const struct {
        enum map_key key;
        enum map_key other;
        bool needs; /* else it excludes the other */
    } pairs[] = {
        {MAP_VALIDITY_SIGNAL, MAP_VALID_VALUES, true},
        {MAP_VALID_VALUES, MAP_VALIDITY_SIGNAL, true},
        {MAP_SCALE, MAP_TRANSLATE, false},
        {MAP_OFFSET, MAP_TRANSLATE, false},
        {MAP_UNIT, MAP_TRANSLATE, false},
        {MAP_COUNTER_STEP, MAP_COUNTER, true},
        {MAP_COUNTER_LAST, MAP_COUNTER, true},
        {MAP_CHECKSUM, MAP_SCHEME, true},
        {MAP_SCHEME, MAP_CHECKSUM, true},
        {MAP_DATA_ID, MAP_SCHEME, true},
        {MAP_DATA_ID_MODE, MAP_SCHEME, true},
        {MAP_COVERS, MAP_SCHEME, true},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        const struct ini_entry *entry = rule->given[pairs[i].key];

        if (entry != NULL && (rule->given[pairs[i].other] != NULL) != pairs[i].needs) {
            return fail_at(problem, map->name, entry->line, "%s %s %s in the same section",
                           entry->key, pairs[i].needs ? "needs" : "cannot go with",
                           keys[pairs[i].other].name);
        }
    }
    return true;
}

static bool check_rules(const struct map *map, const GList *rules, struct problem *problem)
{
    while (rules != NULL && check_rule(map, rules->data, problem)) {
        rules = rules->next;
    }
    return rules == NULL;
}

bool map_parse(const char *name, const char *text, const struct profile *profile, struct map *map,
               struct problem *problem)
{
    *map = (struct map){.profile = profile, .name = name};
    if (!ini_read(name, text, &map->ini, problem)) {
        return false;
    }
    if (map->ini.count == 0) {
        return fail_at(problem, name, 0, "this map is empty; \"fanecu show obd2\" prints a sample");
    }
    for (size_t i = 0; i < map->ini.count; i++) {
        if (!read_entry(map, &map->ini.entries[i], problem)) {
            return fail_in(problem, name, map->ini.entries[i].line);
        }
    }
    for (size_t input = 0; input < INPUTS_MAX; input++) {
        if (!check_rule(map, &map->rules[input], problem)) {
            return false;
        }
    }
    return check_rules(map, map->outputs.rules.head, problem) &&
           check_rules(map, map->messages.rules.head, problem);
}

static void free_sections(struct map_sections *sections)
{
    g_queue_clear_full(&sections->rules, g_free);
    g_clear_pointer(&sections->by_name, g_hash_table_unref);
}

void map_free(struct map *map)
{
    free_sections(&map->outputs);
    free_sections(&map->messages);
    g_clear_pointer(&map->dbc_entries, g_slist_free);
    ini_free(&map->ini);
}
