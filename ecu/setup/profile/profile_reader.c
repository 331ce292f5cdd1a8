#include "setup/profile/profile_reader.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/units.h"
#include "setup/profile/rows.h"

struct token next_token(char **rest)
{
    struct token token;

    *rest += strspn(*rest, " \t,");
    size_t length = **rest == '!' ? 1 : strspn(*rest, "<>=");

    length = length > 0 ? length : strcspn(*rest, " \t,!<>=");
    snprintf(token.text, sizeof token.text, "%.*s", (int)length, *rest);
    *rest += length;
    return token;
}

char *cut_at(char *text, const char *keyword)
{
    for (char *rest = text; *rest != '\0';) {
        char *start = rest;

        if (strcasecmp(next_token(&rest).text, keyword) == 0) {
            *start = '\0';
            return rest;
        }
    }
    return NULL;
}

char *next_item(char **rest)
{
    char *item = *rest;

    for (char *end = item; end != NULL && (end = strpbrk(end, ",;")) != NULL; end++) {
        if (*end == ';' || end == item || !g_ascii_isdigit(end[-1]) || !g_ascii_isdigit(end[1])) {
            *end = '\0';
            *rest = end + 1;
            return trim(item);
        }
    }
    *rest = NULL;
    return item != NULL ? trim(item) : NULL;
}

bool choose(struct profile_reader *reader, const char *typed, const char *const *choices,
            const char *what, size_t *choice)
{
    struct nearest nearest = nearest_to(typed);

    for (*choice = 0; choices[*choice] != NULL; ++*choice) {
        if (nearest_matches(&nearest, choices[*choice])) {
            return true;
        }
    }
    return fail(reader->problem, "\"%s\" is not %s%s", typed, what, nearest_hint(&nearest));
}

bool has_room(struct profile_reader *reader, size_t count, size_t limit)
{
    return count < limit ||
           fail(reader->problem, "the limit is %zu such lines; remove some", limit);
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

bool is_flag(const struct profile_reader *reader, const char *name)
{
    struct nearest nearest = nearest_to(name);

    return find_flag(reader, &nearest) < reader->flag_count;
}

bool define_flag(struct profile_reader *reader, const char *name, uint8_t *flag)
{
    *flag = reader->flag_count;
    if (is_flag(reader, name) || names_match(name, "always")) {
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
    reader->read_flags |= flag_bit(flag);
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

bool use_calibration(struct profile_reader *reader, const char *key, calibration_index *index)
{
    struct nearest nearest = nearest_to(key);

    if (!calibration_find(reader->calibrations, &nearest, index)) {
        return fail(reader->problem, "no key \"%s\" in [calibration]%s", key,
                    nearest_hint(&nearest));
    }
    reader->calibrations->items[*index].used = true;
    return true;
}

bool blame_calibration(struct profile_reader *reader, calibration_index index)
{
    const struct calibration *calibration = &reader->calibrations->items[index];

    reader->line = calibration->overridden ? NOT_IN_FILE : calibration->line;
    return calibration->overridden && fail(reader->problem, "--set: %s", reader->problem->text);
}

static bool is_number(struct profile_reader *reader, char *text)
{
    struct token first = next_token(&text);
    struct nearest nearest = nearest_to(first.text);
    calibration_index key;

    return strspn(first.text, "+-.0123456789") > 0 &&
           !calibration_find(reader->calibrations, &nearest, &key);
}

static bool read_key(struct profile_reader *reader, char *text, calibration_index *key)
{
    if (!use_calibration(reader, next_token(&text).text, key)) {
        return false;
    }
    struct token more = next_token(&text);

    return more.text[0] == '\0' || fail(reader->problem, "unexpected \"%s\" after %s; remove it",
                                        more.text, reader->calibrations->items[*key].key);
}

static bool read_literal(struct profile_reader *reader, const char *text, bool is_state,
                         calibration_index *index)
{
    *index = calibration_add(reader->calibrations, is_state ? QUANTITY_STATE : QUANTITY_COUNT, 0);

    struct calibration *number = &reader->calibrations->items[*index];

    number->line = reader->line;
    g_strlcpy(number->written, text, sizeof number->written);
    return parse_quantity(text, &number->quantity, &reader->calibrations->values[*index],
                          reader->problem);
}

bool limit_number(struct profile_reader *reader, calibration_index index,
                  const struct input_info *range)
{
    struct calibration *number = &reader->calibrations->items[index];
    struct calibration_limits *limits = &reader->calibrations->limits[index];
    double value = reader->calibrations->values[index];

    if (number->quantity == range->quantity && value >= range->valid_min &&
        value <= range->valid_max) {
        if (range->valid_min > limits->min || range->valid_max < limits->max) {
            number->limited_by = range->name;
        }
        *limits = (struct calibration_limits){fmax(limits->min, range->valid_min),
                                              fmin(limits->max, range->valid_max)};
        return true;
    }
    fail(reader->problem, "%s (%s) %s %s, %.7g to %.7g %s", calibration_name(number),
         number->written,
         number->quantity != range->quantity ? "has the wrong kind of unit for"
                                             : "must lie in the range of",
         range->name, range->valid_min, range->valid_max, unit_symbol(range->quantity));
    return blame_calibration(reader, index);
}

bool read_number(struct profile_reader *reader, char *text, const struct input_info *range,
                 calibration_index *index)
{
    text = trim(text);
    if (*text == '\0') {
        return fail(reader->problem, "a number is missing, for %s", range->name);
    }
    return (is_number(reader, text)
                ? read_literal(reader, text, range->quantity == QUANTITY_STATE, index)
                : read_key(reader, text, index)) &&
           limit_number(reader, *index, range);
}

bool read_delay(struct profile_reader *reader, char *text, calibration_index *delay)
{
    static const struct input_info delays = {
        .name = "a delay", .quantity = QUANTITY_SECONDS, .valid_min = 0.001, .valid_max = 86400};

    return read_number(reader, text, &delays, delay);
}

bool read_input_name(struct profile_reader *reader, char **rest, enum input *input)
{
    if (!find_input(reader->profile, next_token(rest).text, input, reader->problem)) {
        return false;
    }
    const struct input_info *info = &reader->profile->inputs[*input];

    return info->role != INPUT_IS_CONTROL_WIRE ||
           fail(reader->problem, "%s has no threshold; use [senses]", info->name);
}
