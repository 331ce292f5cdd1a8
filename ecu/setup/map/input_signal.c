#include "setup/map/input_signal.h"

#include <math.h>
#include <string.h>

#include "base/units.h"
#include "formats/dbc/j1939.h"
#include "formats/dbc/meaning.h"
#include "setup/map/table_builder.h"

#define TIMEOUT_CYCLES 5
#define TIMEOUT_MIN_US US_PER_S
#define TIMEOUT_WITHOUT_CYCLE_US (3 * US_PER_S)

static bool fail_in_dbc(const struct signal_source *source, struct problem *problem)
{
    return fail_at(problem, source->place.message->file_name, source->place.signal->line,
                   "signal %s.%s: %s", source->place.message->name, source->place.signal->name,
                   problem->text);
}

static bool fail_in_map(const struct signal_source *source, enum map_key key,
                        struct problem *problem)
{
    return fail_in(problem, source->map_name, source->rule->given[key]->line);
}

static void notice(const struct signal_source *source, const char *what, const char *detail)
{
    tell_user("%s:%ld: notice: %s.%s %s%s", source->place.message->file_name,
              source->place.signal->line, source->place.message->name, source->place.signal->name,
              what, detail);
}

static bool is_state(const struct signal_source *source)
{
    return source->info->quantity == QUANTITY_STATE;
}

bool unit_is_empty(const char *unit)
{
    return unit[strspn(unit, " \t-")] == '\0';
}

static bool choose_unit(const struct signal_source *source, struct unit *unit,
                        struct problem *problem)
{
    const struct input_info *info = source->info;
    const struct ini_entry *stated = source->rule->given[MAP_UNIT];

    *unit = (struct unit){info->quantity, 1, 0};
    if (stated != NULL) {
        return parse_unit(stated->value, info->quantity, unit, problem) ||
               fail_in_map(source, MAP_UNIT, problem);
    }
    if (is_state(source) || source->rule->translation_count > 0) {
        return true;
    }
    if (unit_is_empty(source->place.signal->unit)) {
        notice(source, "has no unit; taking it as ", unit_symbol(info->quantity));
        return true;
    }
    if (!parse_unit(source->place.signal->unit, info->quantity, unit, problem)) {
        fail(problem, "%s If the signal is right for %s, state its unit in a map: [%s] unit = %s",
             problem->text, info->name, info->name, unit_symbol(info->quantity));
        return fail_in_dbc(source, problem);
    }
    return true;
}

/* Files round their ranges: 250.996 stands for the step at 250.99609375. */
static double converted_limit(const struct dbc_signal *signal, double limit,
                              const struct signal_layout *converted)
{
    double raw = (limit - signal->layout.offset) / signal->layout.factor;

    raw = signal->layout.type == SIGNAL_FLOAT ? raw : round(raw);
    return without_float_noise(raw * converted->factor + converted->offset);
}

static bool set_scaling(const struct signal_source *source, struct com_signal *row,
                        struct problem *problem)
{
    const struct dbc_signal *signal = source->place.signal;
    double scale = source->rule->given[MAP_SCALE] != NULL ? source->rule->scale : 1;
    struct unit unit;

    if (!choose_unit(source, &unit, problem)) {
        return false;
    }
    row->layout = signal->layout;
    row->layout.factor = signal->layout.factor * scale * unit.factor;
    row->layout.offset =
        (signal->layout.offset * scale + source->rule->offset) * unit.factor + unit.offset;
    row->min = -INFINITY;
    row->max = INFINITY;
    if (signal->range.low < signal->range.high) {
        double one_end = converted_limit(signal, signal->range.low, &row->layout);
        double other_end = converted_limit(signal, signal->range.high, &row->layout);

        row->min = fmin(one_end, other_end);
        row->max = fmax(one_end, other_end);
    }
    row->translation_count = source->rule->translation_count;
    memcpy(row->translations, source->rule->translations, sizeof row->translations);
    return true;
}

static bool set_multiplexors(const struct signal_source *source, struct com_signal *row,
                             struct problem *problem)
{
    for (const struct dbc_signal *signal = source->place.signal; signal->multiplexor != NULL;
         signal = signal->multiplexor) {
        if (row->multiplexor_count == BINDING_MULTIPLEXORS_MAX) {
            fail(problem, "an input's limit is %d nested multiplexors", BINDING_MULTIPLEXORS_MAX);
            return fail_in_dbc(source, problem);
        }
        struct signal_test *test = &row->multiplexors[row->multiplexor_count++];

        test->layout = signal->multiplexor->layout;
        for (size_t i = 0; i < signal->selector_count; i++) {
            if (!raw_ranges_add(&test->accepted, signal->selectors[i].low,
                                signal->selectors[i].high)) {
                fail(problem, "an input's limit is %d multiplexor ranges", BINDING_RANGES_MAX);
                return fail_in_dbc(source, problem);
            }
        }
    }
    return true;
}

static bool is_translated(const struct com_signal *row, double raw)
{
    return row->translation_count > 0 && !isnan(com_signal_value_of(row, raw));
}

static bool table_says_bad(const struct signal_source *source, const char *description)
{
    return means_no_value(description, source->place.signal->name, is_state(source));
}

static bool has_own_meaning(const struct signal_source *source, const struct com_signal *row,
                            double raw)
{
    const char *description = dbc_describe(source->place.signal, raw);

    return is_translated(row, raw) ||
           (is_state(source) && description != NULL && !table_says_bad(source, description));
}

/* J1939 keeps the top of each range: all ones in the top byte, or in a shorter field, is "not
 * available", and one less is an error. */
static bool mark_j1939_values(const struct signal_source *source, struct com_signal *row)
{
    int bits = row->layout.length_bits;
    double count = ldexp(1, bits);
    double step = bits > 8 ? ldexp(1, bits - 8) : 1;

    if (row->layout.type != SIGNAL_UNSIGNED || bits < 2) {
        return true;
    }
    if (!has_own_meaning(source, row, count - 1)) {
        raw_ranges_add(&row->no_reading, count - step, count - 1);
    }
    return has_own_meaning(source, row, count - 2) ||
           raw_ranges_add(&row->invalid, count - 2 * step, count - step - 1);
}

static bool mark_bad_values(const struct signal_source *source, struct com_signal *row,
                            struct problem *problem)
{
    const struct dbc_signal *signal = source->place.signal;
    bool j1939 = source->place.message->j1939 || source->rule->given[MAP_J1939_SOURCE] != NULL;

    row->invalid = source->rule->not_available;
    bool fits = !j1939 || mark_j1939_values(source, row);

    for (size_t i = 0; fits && i < signal->value_count; i++) {
        double raw = signal->values[i].raw;

        if (!is_translated(row, raw) && table_says_bad(source, signal->values[i].description)) {
            fits = raw_ranges_add(&row->invalid, raw, raw);
        }
    }
    if (!fits) {
        fail(problem, "an input's limit is %d separate ranges of bad values", BINDING_RANGES_MAX);
        return fail_in_dbc(source, problem);
    }
    return true;
}

static bool set_validity(const struct signal_source *source, struct com_signal *row,
                         struct problem *problem)
{
    const struct ini_entry *entry = source->rule->given[MAP_VALIDITY_SIGNAL];
    struct dbc_place place;

    if (entry == NULL) {
        return true;
    }
    const char *dot = strchr(entry->value, '.');

    if (dot != NULL ? !dbc_find_signal(source->dbcs, entry->value, &place, problem)
                    : !dbc_find_signal_in(source->place.message, entry->value, &place, problem)) {
        return fail_in_map(source, MAP_VALIDITY_SIGNAL, problem);
    }
    if (place.message != source->place.message ||
        (place.signal->multiplexor != NULL &&
         !dbc_selected_alike(place.signal, source->place.signal))) {
        fail(problem, "%s must come in the same frames as %s.%s", entry->value,
             source->place.message->name, source->place.signal->name);
        return fail_in_map(source, MAP_VALIDITY_SIGNAL, problem);
    }
    row->validity = (struct signal_test){place.signal->layout, source->rule->valid_values};
    return true;
}

static bool set_filter(const struct signal_source *source, struct id_filter *filter,
                       struct problem *problem)
{
    const struct dbc_message *message = source->place.message;

    *filter = dbc_message_filter(source->dbcs, message);
    if (source->rule->given[MAP_J1939_SOURCE] == NULL) {
        return true;
    }
    if (!message->extended) {
        fail(problem, "%s has an 11-bit ID, so it is not J1939; remove this line", message->name);
        return fail_in_map(source, MAP_J1939_SOURCE, problem);
    }
    filter->mask = j1939_pgn_mask(message->id);
    if (source->rule->j1939_source != MAP_ANY_SOURCE) {
        filter->mask |= J1939_SOURCE_MASK;
        filter->id = (message->id & ~J1939_SOURCE_MASK) | (uint32_t)source->rule->j1939_source;
    }
    return true;
}

/* A raw value that the signal cannot hold is usually a physical one, written by mistake. */
static bool check_raw(const struct signal_source *source, const struct signal_layout *layout,
                      enum map_key key, double raw, struct problem *problem)
{
    if (layout->type == SIGNAL_FLOAT || signal_nearest_raw(layout, raw) == raw) {
        return true;
    }
    fail(problem, "the signal's raw values run from %.0f to %.0f, so it never has %.0f",
         signal_nearest_raw(layout, -INFINITY), signal_nearest_raw(layout, INFINITY), raw);
    return fail_in_map(source, key, problem);
}

static bool check_ranges(const struct signal_source *source, const struct signal_layout *layout,
                         enum map_key key, const struct raw_ranges *ranges, struct problem *problem)
{
    for (size_t i = 0; i < ranges->count; i++) {
        if (!check_raw(source, layout, key, ranges->ranges[i].low, problem) ||
            !check_raw(source, layout, key, ranges->ranges[i].high, problem)) {
            return false;
        }
    }
    return true;
}

static bool check_raw_values(const struct signal_source *source, const struct com_signal *row,
                             struct problem *problem)
{
    const struct map_rule *rule = source->rule;

    for (size_t i = 0; i < rule->translation_count; i++) {
        if (!check_raw(source, &row->layout, MAP_TRANSLATE, rule->translations[i].raw, problem)) {
            return false;
        }
    }
    return check_ranges(source, &row->layout, MAP_NOT_AVAILABLE, &rule->not_available, problem) &&
           check_ranges(source, &row->validity.layout, MAP_VALID_VALUES, &rule->valid_values,
                        problem);
}

static int64_t timeout_for(const struct signal_source *source)
{
    int64_t cycles_us = TIMEOUT_CYCLES * source->place.message->cycle_us;

    if (source->rule->given[MAP_TIMEOUT] != NULL) {
        return source->rule->timeout_us;
    }
    return cycles_us == 0 ? TIMEOUT_WITHOUT_CYCLE_US : MAX(cycles_us, TIMEOUT_MIN_US);
}

static void notice_likely_mistakes(const struct signal_source *source)
{
    const struct dbc_signal *signal = source->place.signal;

    if (source->rule->translation_count > 0) {
        return;
    }
    if (!is_state(source) && signal->range.low == 0 && signal->range.high == 1) {
        notice(source, "has the range [0|1], so all else counts as invalid; ",
               "write [0|0] for no range");
    }
    for (size_t i = 0; is_state(source) && i < signal->value_count; i++) {
        if (signal->values[i].raw > source->info->valid_max &&
            !table_says_bad(source, signal->values[i].description)) {
            notice(source, "has more states than the input; a map can translate them for ",
                   source->info->name);
            return;
        }
    }
}

static bool is_out_of_range(const struct input_info *info, const struct com_signal *row, double raw)
{
    struct sample sample = {SAMPLE_VALID, com_signal_value_of(row, raw)};

    return sample_checked(info, sample).quality != SAMPLE_VALID;
}

/* The best way that the signal has to say "no value": not available, else marked as invalid, else
 * out of range, else the value that the node assumes without it. */
static void set_idle_value(const struct input_info *info, struct com_signal *row)
{
    const struct raw_ranges *marks = row->no_reading.count > 0 ? &row->no_reading : &row->invalid;
    double highest = signal_nearest_raw(&row->layout, INFINITY);
    double lowest = signal_nearest_raw(&row->layout, -INFINITY);

    if (marks->count > 0) {
        row->idle_raw = marks->ranges[0].high;
    } else if (is_out_of_range(info, row, highest)) {
        row->idle_raw = highest;
    } else if (is_out_of_range(info, row, lowest)) {
        row->idle_raw = lowest;
    } else {
        row->idle_raw = com_signal_raw_of(row, info->fallback);
        row->idle_is_valid = true;
    }
}

bool bind_signal(const struct signal_source *source, struct node_setup *node,
                 struct problem *problem)
{
    struct com_signal row = {.slot = (uint8_t)source->input};
    struct id_filter filter;

    notice_likely_mistakes(source);
    if (!set_filter(source, &filter, problem) || !set_scaling(source, &row, problem) ||
        !set_multiplexors(source, &row, problem) || !mark_bad_values(source, &row, problem) ||
        !set_validity(source, &row, problem) || !check_raw_values(source, &row, problem)) {
        return false;
    }
    struct com_message *message =
        table_message(&node->table, SENT_BY_RESTBUS, filter, source->place.message);

    message->start.fd = message->start.length > FRAME_CLASSIC_BYTES;
    /* In J1939 all ones mean "not available"; zeroes would be readings of other parameters. */
    if (row.no_reading.count > 0 && filter.extended) {
        memset(message->start.data, 0xFF, sizeof message->start.data);
    }
    set_idle_value(source->info, &row);
    message_add_signal(message, &row);
    node->feeds[source->input] = (struct feed){SOURCE_SIGNAL, .timeout_us = timeout_for(source)};
    return true;
}
