#include "setup/map/map.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "base/names.h"
#include "base/units.h"
#include "setup/profile/rows.h"

static const char *const key_names[MAP_KEY_COUNT] = {
    [MAP_FROM] = "from",
    [MAP_UNIT] = "unit",
    [MAP_SCALE] = "scale",
    [MAP_OFFSET] = "offset",
    [MAP_TRANSLATE] = "translate",
    [MAP_NOT_AVAILABLE] = "not_available",
    [MAP_VALIDITY_SIGNAL] = "validity_signal",
    [MAP_VALID_VALUES] = "valid_values",
    [MAP_J1939_SOURCE] = "j1939_source",
    [MAP_TIMEOUT] = "timeout",
};

bool raw_ranges_add(struct raw_ranges *ranges, double low, double high)
{
    for (size_t i = 0; i < ranges->count; i++) {
        if (low <= ranges->ranges[i].high + 1 && high >= ranges->ranges[i].low - 1) {
            ranges->ranges[i].low = fmin(ranges->ranges[i].low, low);
            ranges->ranges[i].high = fmax(ranges->ranges[i].high, high);
            return true;
        }
    }
    if (ranges->count == BINDING_RANGES_MAX) {
        return false;
    }
    ranges->ranges[ranges->count].low = low;
    ranges->ranges[ranges->count++].high = high;
    return true;
}

static bool parse_raw(const char *text, double *raw, struct problem *problem)
{
    if (!parse_number(text, raw, problem) || *raw != rint(*raw)) {
        return fail(problem,
                    "\"%s\" is not a raw value; write whole numbers like 3, 0xFF or 250..255",
                    text + strspn(text, " \t"));
    }
    return true;
}

/* "3, 0xFF, 250..255". It cuts the text up. */
static bool parse_ranges(char *text, struct raw_ranges *ranges, struct problem *problem)
{
    for (char *item = strsep(&text, ",;"); item != NULL; item = strsep(&text, ",;")) {
        char *dots = strstr(item, "..");
        double low = 0;
        double high = 0;

        if (dots != NULL) {
            *dots = '\0';
        }
        if (!parse_raw(item, &low, problem) || !parse_raw(dots ? dots + 2 : item, &high, problem)) {
            return false;
        }
        if (!raw_ranges_add(ranges, fmin(low, high), fmax(low, high))) {
            return fail(problem,
                        "this is over the limit of %d separate values; use ranges like 4..7",
                        BINDING_RANGES_MAX);
        }
    }
    return true;
}

static bool add_translation(struct map_rule *rule, double raw, double value,
                            struct problem *problem)
{
    for (size_t i = 0; i < rule->translation_count; i++) {
        if (rule->translations[i].raw == raw) {
            return fail(problem, "%g is translated twice; keep one", raw);
        }
    }
    if (rule->translation_count == BINDING_TRANSLATIONS_MAX) {
        return fail(problem, "this is over the limit of %d translated values",
                    BINDING_TRANSLATIONS_MAX);
    }
    rule->translations[rule->translation_count++] = (struct translation){raw, value, 0};
    return true;
}

static bool parse_translation(char *text, const struct input_info *info, struct map_rule *rule,
                              struct problem *problem)
{
    char *arrow = strstr(text, "->");
    struct raw_ranges theirs = {0};
    double ours = 0;

    if (arrow == NULL || strstr(arrow + 2, "->") != NULL) {
        return fail(problem, "write one translation a line, like \"translate = 4, 5 -> 2\"");
    }
    *arrow = '\0';
    if (!parse_ranges(text, &theirs, problem) ||
        !parse_input_value(trim(arrow + 2), info, &ours, problem)) {
        return false;
    }
    for (size_t i = 0; i < theirs.count; i++) {
        for (int step = 0; step <= theirs.ranges[i].high - theirs.ranges[i].low; step++) {
            if (!add_translation(rule, theirs.ranges[i].low + step, ours, problem)) {
                return false;
            }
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
    if (sample_checked(info, (struct sample){SAMPLE_VALID, *value}).quality != SAMPLE_VALID) {
        return fail(problem, "%s is not a valid %s; give %s from %g to %g%s%s", text, info->name,
                    quantity == QUANTITY_STATE ? "a whole number" : "a value", info->valid_min,
                    info->valid_max, quantity == QUANTITY_STATE ? "" : " ", unit_symbol(quantity));
    }
    return true;
}

static bool parse_source(const char *text, int *source, struct problem *problem)
{
    double address = 0;

    if (names_match(text, "any")) {
        *source = MAP_ANY_SOURCE;
        return true;
    }
    if (!parse_raw(text, &address, problem) || address < 0 || address > 0xFF) {
        return fail(problem, "\"%s\" is not a source address; write 0 to 255, 0x0B, or any", text);
    }
    *source = (int)address;
    return true;
}

/* Names and the unit are left for when the DBC files are known. */
static bool parse_value(enum map_key key, char *text, const struct input_info *info,
                        struct map_rule *rule, struct problem *problem)
{
    switch (key) {
    case MAP_SCALE:
        return parse_number(text, &rule->scale, problem) &&
               (rule->scale != 0 || fail(problem, "a scale of 0 leaves nothing; correct it"));
    case MAP_OFFSET:
        return parse_number(text, &rule->offset, problem);
    case MAP_TRANSLATE:
        return parse_translation(text, info, rule, problem);
    case MAP_NOT_AVAILABLE:
        return parse_ranges(text, &rule->not_available, problem);
    case MAP_VALID_VALUES:
        return parse_ranges(text, &rule->valid_values, problem);
    case MAP_J1939_SOURCE:
        return parse_source(text, &rule->j1939_source, problem);
    case MAP_TIMEOUT:
        return parse_timeout(text, &rule->timeout_us, problem);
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

static bool read_rule_entry(struct map_rule *rule, const struct input_info *info,
                            const struct ini_entry *entry, struct problem *problem)
{
    struct nearest nearest = nearest_to(entry->key);
    enum map_key key = 0;

    while (key < MAP_KEY_COUNT && !nearest_matches(&nearest, key_names[key])) {
        key++;
    }
    if (key == MAP_KEY_COUNT) {
        return fail(problem, "no key \"%s\" in [%s]%s", entry->key, entry->section,
                    nearest_hint(&nearest));
    }
    if (key == MAP_TRANSLATE || key == MAP_NOT_AVAILABLE) {
        rule->given[key] = NULL; /* these add up */
    }
    g_autofree char *text = g_strdup(entry->value);

    return keep_once(&rule->given[key], entry, problem) &&
           parse_value(key, text, info, rule, problem);
}

static bool read_general_entry(struct map *map, const struct ini_entry *entry,
                               struct problem *problem)
{
    struct nearest nearest = nearest_to(entry->key);

    if (nearest_matches(&nearest, "dbc")) {
        return keep_once(&map->dbc, entry, problem);
    }
    if (!nearest_matches(&nearest, "diagnostics")) {
        return fail(problem, "no key \"%s\" in [map]%s", entry->key, nearest_hint(&nearest));
    }
    map->turns_diag_off = names_match(entry->value, "off");
    return map->turns_diag_off || names_match(entry->value, "on") ||
           fail(problem, "diagnostics is on or off, not \"%s\"", entry->value);
}

static bool read_entry(struct map *map, const struct ini_entry *entry, struct problem *problem)
{
    enum input input;

    if (entry->section[0] == '\0') {
        return fail(problem, "\"%s\" needs a heading above it, such as [CoolantTemp]", entry->key);
    }
    if (entry->value[0] == '\0') {
        return fail(problem, "%s has no value; give one, or remove the line", entry->key);
    }
    if (names_match(entry->section, "map")) {
        return read_general_entry(map, entry, problem);
    }
    if (!find_input(map->profile, entry->section, &input, problem)) {
        return fail(problem, "in the heading above: %s", problem->text);
    }
    return read_rule_entry(&map->rules[input], &map->profile->inputs[input], entry, problem);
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
    };

    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        const struct ini_entry *entry = rule->given[pairs[i].key];

        if (entry != NULL && (rule->given[pairs[i].other] != NULL) != pairs[i].needs) {
            return fail_at(problem, map->name, entry->line, "%s %s %s in the same section",
                           entry->key, pairs[i].needs ? "needs" : "cannot go with",
                           key_names[pairs[i].other]);
        }
    }
    return true;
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
    return true;
}

void map_free(struct map *map)
{
    ini_free(&map->ini);
}
