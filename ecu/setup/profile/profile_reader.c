#include "setup/profile/profile_reader.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/units.h"
#include "setup/profile/rows.h"

static const char *const relation_signs[] = {
    [ABOVE] = ">", [AT_OR_ABOVE] = ">=", [BELOW] = "<", [AT_OR_BELOW] = "<="};

struct token {
    char text[200];
};

/* Signs end a word, so "a>=b" needs no spaces. The text is "" at the end. */
static struct token next_token(char **rest)
{
    struct token token;

    *rest += strspn(*rest, " \t,");
    size_t length = **rest == '!' ? 1 : strspn(*rest, "<>=");

    length = length > 0 ? length : strcspn(*rest, " \t,!<>=");
    snprintf(token.text, sizeof token.text, "%.*s", (int)length, *rest);
    *rest += length;
    return token;
}

void name_builtin_flags(struct profile_reader *reader)
{
    static const char *const names[FLAG_FIRST_OWN] = {
        [FLAG_KEY_ON] = "key_on",         [FLAG_ENGINE_RUNNING] = "engine_running",
        [FLAG_AC_REQUEST] = "ac_request", [FLAG_CLUTCH_ON] = "clutch_on",
        [FLAG_BLOWER_ON] = "blower_on",   [FLAG_ALDL_GROUNDED] = "aldl_grounded",
        [FLAG_FAILSAFE] = "failsafe",     [FLAG_FAN_ON] = "fan_on",
        [FLAG_FAN_HIGH] = "fan_high",     [FLAG_FAN_FORCED] = "fan_forced",
    };

    for (size_t flag = 0; flag < FLAG_FIRST_OWN; flag++) {
        snprintf(reader->vehicle->flag_names[flag], CIRCUIT_NAME_BYTES, "%s", names[flag]);
    }
    reader->flag_count = FLAG_FIRST_OWN;
}

/* Returns flag_count if there is none. */
static uint8_t find_flag(const struct profile_reader *reader, struct nearest *nearest)
{
    uint8_t flag = 0;

    while (flag < reader->flag_count &&
           !nearest_matches(nearest, reader->vehicle->flag_names[flag])) {
        flag++;
    }
    return flag;
}

bool define_flag(struct profile_reader *reader, const char *name, uint8_t *flag)
{
    struct nearest nearest = nearest_to(name);

    *flag = find_flag(reader, &nearest);
    if (*flag < reader->flag_count || names_match(name, "always")) {
        return fail(reader->problem, "there is already a flag %s; choose another name", name);
    }
    if (strlen(name) >= CIRCUIT_NAME_BYTES || strpbrk(name, " \t,!<>") != NULL) {
        return fail(reader->problem, "\"%s\" cannot name a flag; use one short word", name);
    }
    snprintf(reader->vehicle->flag_names[reader->flag_count++], CIRCUIT_NAME_BYTES, "%s", name);
    return true;
}

static bool read_term(struct profile_reader *reader, char **rest, flag_set allowed,
                      struct condition *condition)
{
    struct token token = next_token(rest);
    bool negated = strcmp(token.text, "!") == 0;

    if (negated) {
        token = next_token(rest);
    }
    struct nearest nearest = nearest_to(token.text);
    uint8_t flag = find_flag(reader, &nearest);

    if (flag == reader->flag_count) {
        return fail(reader->problem, "no flag \"%s\"%s", token.text, nearest_hint(&nearest));
    }
    if (!has_flag(allowed, flag)) {
        return fail(reader->problem, "%s is itself a result of this section; use another flag",
                    token.text);
    }
    *(negated ? &condition->none_of : &condition->all_of) |= flag_bit(flag);
    return (condition->all_of & condition->none_of) == 0 ||
           fail(reader->problem, "%s cannot be both set and not set; keep one", token.text);
}

bool read_condition(struct profile_reader *reader, char *text, flag_set allowed,
                    struct condition *condition)
{
    *condition = (struct condition){0};
    text = trim(text);
    if (*text == '\0') {
        return fail(reader->problem, "the condition is missing; give flags, or \"always\"");
    }
    if (names_match(text, "always")) {
        return true;
    }
    while (*text != '\0') {
        if (!read_term(reader, &text, allowed, condition)) {
            return false;
        }
    }
    return true;
}

struct calibration *use_calibration(struct profile_reader *reader, const char *key)
{
    struct nearest nearest = nearest_to(key);
    struct calibration *calibration = calibration_find(&reader->vehicle->calibrations, &nearest);

    if (calibration == NULL) {
        fail(reader->problem, "no key \"%s\" in [calibration]%s", key, nearest_hint(&nearest));
        return NULL;
    }
    calibration->used = true;
    return calibration;
}

bool blame_calibration(struct profile_reader *reader, const struct calibration *calibration)
{
    reader->line = calibration->overridden ? NOT_IN_FILE : calibration->line;
    return calibration->overridden && fail(reader->problem, "--set: %s", reader->problem->text);
}

static const struct calibration *read_comparison(struct profile_reader *reader, char **rest,
                                                 enum input input, struct comparison *comparison)
{
    const struct input_info *info = &reader->profile->inputs[input];
    struct token sign = next_token(rest);
    size_t relation = 0;

    while (relation < G_N_ELEMENTS(relation_signs) &&
           strcmp(sign.text, relation_signs[relation]) != 0) {
        relation++;
    }
    if (relation == G_N_ELEMENTS(relation_signs)) {
        fail(reader->problem, "expected >, >=, < or <=, not \"%s\"", sign.text);
        return NULL;
    }
    const struct calibration *calibration = use_calibration(reader, next_token(rest).text);

    if (calibration == NULL) {
        return NULL;
    }
    if (calibration->quantity != info->quantity || calibration->value < info->valid_min ||
        calibration->value > info->valid_max) {
        fail(reader->problem, "%s (%s) %s %s, %g to %g %s", calibration->key, calibration->written,
             calibration->quantity != info->quantity ? "has the wrong kind of unit for"
                                                     : "must lie in the range of",
             info->name, info->valid_min, info->valid_max, unit_symbol(info->quantity));
        blame_calibration(reader, calibration);
        return NULL;
    }
    *comparison = (struct comparison){(enum relation)relation, calibration->value};
    return calibration;
}

static bool is_rising(struct comparison comparison)
{
    return comparison.relation == ABOVE || comparison.relation == AT_OR_ABOVE;
}

static bool check_band(struct profile_reader *reader, const struct threshold_switch *parsed,
                       const struct calibration *on, const struct calibration *off)
{
    bool rising = is_rising(parsed->sets);

    if (rising == is_rising(parsed->clears)) {
        return fail(reader->problem,
                    "the two signs must point opposite ways, as in \"> %s until <= %s\"", on->key,
                    off->key);
    }
    if (rising ? off->value < on->value : off->value > on->value) {
        return true;
    }
    fail(reader->problem, "%s (%s) must be %s %s (%s)", off->key, off->written,
         rising ? "below" : "above", on->key, on->written);
    return blame_calibration(reader,
                             on->overridden || (off->line == 0 && !off->overridden) ? on : off);
}

bool read_switch(struct profile_reader *reader, char *text, struct threshold_switch *parsed)
{
    static const enum relation opposites[] = {
        [ABOVE] = AT_OR_BELOW, [AT_OR_ABOVE] = BELOW, [BELOW] = AT_OR_ABOVE, [AT_OR_BELOW] = ABOVE};

    if (!find_input(reader->profile, next_token(&text).text, &parsed->input, reader->problem)) {
        return false;
    }
    if (reader->profile->inputs[parsed->input].quantity == QUANTITY_STATE ||
        reader->profile->inputs[parsed->input].role == INPUT_IS_CONTROL_WIRE) {
        return fail(reader->problem, "%s has no threshold; use a built-in flag or [senses]",
                    reader->profile->inputs[parsed->input].name);
    }
    const struct calibration *on = read_comparison(reader, &text, parsed->input, &parsed->sets);
    struct token word = next_token(&text);

    if (on == NULL) {
        return false;
    }
    parsed->clears = (struct comparison){opposites[parsed->sets.relation], parsed->sets.threshold};
    if (names_match(word.text, "until")) {
        const struct calibration *off =
            read_comparison(reader, &text, parsed->input, &parsed->clears);

        if (off == NULL || !check_band(reader, parsed, on, off)) {
            return false;
        }
        word = next_token(&text);
    }
    return word.text[0] == '\0' ||
           fail(reader->problem, "unexpected \"%s\"; write INPUT > KEY until <= KEY", word.text);
}
