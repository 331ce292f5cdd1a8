#include "setup/map/signal_row.h"

#include <math.h>
#include <string.h>

#include "base/units.h"
#include "formats/dbc/meaning.h"

bool fail_in_dbc(struct dbc_place place, struct problem *problem)
{
    return fail_at(problem, place.message->file_name, place.signal->line, "signal %s.%s: %s",
                   place.message->name, place.signal->name, problem->text);
}

bool fail_in_map(const struct signal_binding *binding, enum map_key key, struct problem *problem)
{
    return fail_in(problem, binding->map_name, binding->rule->given[key]->line);
}

void signal_notice(struct dbc_place place, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);

    va_end(arguments);
    tell_user("%s:%ld: notice: %s.%s %s", place.message->file_name, place.signal->line,
              place.message->name, place.signal->name, text);
}

bool is_marked(const struct com_signal *row, double raw)
{
    return raw_ranges_hold(&row->invalid, raw) || raw_ranges_hold(&row->no_reading, raw);
}

bool unit_is_empty(const char *unit)
{
    return unit[strspn(unit, " \t-")] == '\0';
}

bool plain_signal(struct dbc_place place, struct com_signal *row, struct problem *problem)
{
    *row = (struct com_signal){
        .layout = place.signal->layout, .min = -INFINITY, .max = INFINITY, .idle_raw = NAN};
    for (const struct dbc_signal *signal = place.signal; signal->multiplexor != NULL;
         signal = signal->multiplexor) {
        if (row->multiplexor_count == BINDING_MULTIPLEXORS_MAX) {
            fail(problem, "the limit is %d nested multiplexors", BINDING_MULTIPLEXORS_MAX);
            return fail_in_dbc(place, problem);
        }
        struct signal_test *test = &row->multiplexors[row->multiplexor_count++];

        test->layout = signal->multiplexor->layout;
        for (size_t i = 0; i < signal->selector_count; i++) {
            if (!raw_ranges_add(&test->accepted, signal->selectors[i].low,
                                signal->selectors[i].high)) {
                fail(problem, "the limit is %d multiplexor ranges", BINDING_RANGES_MAX);
                return fail_in_dbc(place, problem);
            }
        }
    }
    return true;
}

static bool choose_unit(const struct signal_binding *binding, struct unit *unit,
                        struct problem *problem)
{
    const struct ini_entry *stated = binding->rule->given[MAP_UNIT];
    const char *own = binding->place.signal->unit;
    const char *symbol = unit_symbol(binding->quantity);

    *unit = (struct unit){binding->quantity, 1, 0};
    if (stated != NULL) {
        return parse_unit(stated->value, binding->quantity, unit, problem) ||
               fail_in_map(binding, MAP_UNIT, problem);
    }
    if (binding->quantity == QUANTITY_STATE || binding->rule->given[MAP_TRANSLATE] != NULL) {
        return true;
    }
    if (unit_is_empty(own)) {
        signal_notice(binding->place, "has no unit; taking it as %s", symbol);
        return true;
    }
    if (!parse_unit(own, binding->quantity, unit, problem)) {
        fail(problem,
             "%s\n  If the signal is the right one, state its unit in a map: [%s] unit = %s",
             problem->text, binding->section, symbol);
        return fail_in_dbc(binding->place, problem);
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

static void set_range(const struct signal_binding *binding, struct com_signal *row)
{
    const struct map_rule *rule = binding->rule;
    const struct dbc_signal *signal = binding->place.signal;
    struct dbc_range range = rule->given[MAP_RANGE] != NULL
                                 ? (struct dbc_range){rule->range[0], rule->range[1]}
                                 : signal->range;

    if (range.low < range.high) {
        double one_end = converted_limit(signal, range.low, &row->layout);
        double other_end = converted_limit(signal, range.high, &row->layout);

        row->min = fmin(one_end, other_end);
        row->max = fmax(one_end, other_end);
    }
}

double described_raw(const struct dbc_signal *signal, size_t entry, const struct com_signal *row)
{
    uint8_t data[FRAME_FD_BYTES] = {0};

    if (row->layout.type == signal->layout.type) {
        return signal->values[entry].raw;
    }
    signal_write_raw(&signal->layout, data, signal->values[entry].raw);
    return signal_read_raw(&row->layout, data);
}

static bool is_vouched_by_map(const struct signal_binding *binding, const struct com_signal *row,
                              double raw)
{
    return raw_ranges_hold(&binding->rule->available, raw) ||
           (row->translation_count > 0 && !isnan(com_signal_value_of(row, raw)));
}

static bool table_says_bad(const struct signal_binding *binding, const char *description)
{
    return means_no_value(description, binding->place.signal->name, binding->is_state);
}

static bool has_own_meaning(const struct signal_binding *binding, const struct com_signal *row,
                            double raw)
{
    const char *description = dbc_describe(binding->place.signal, raw);

    return is_vouched_by_map(binding, row, raw) ||
           (binding->is_state && description != NULL && !table_says_bad(binding, description));
}

/* J1939 keeps the top of each range: all ones in the top byte, or in a shorter field, is "not
 * available", and one less is an error. */
static bool mark_j1939_values(const struct signal_binding *binding, struct com_signal *row)
{
    int bits = row->layout.length_bits;
    double count = ldexp(1, bits);
    double step = bits > 8 ? ldexp(1, bits - 8) : 1;

    if (row->layout.type != SIGNAL_UNSIGNED || bits < 2) {
        return true;
    }
    if (!has_own_meaning(binding, row, count - 1)) {
        raw_ranges_add(&row->no_reading, count - step, count - 1);
    }
    return has_own_meaning(binding, row, count - 2) ||
           raw_ranges_add(&row->invalid, count - 2 * step, count - step - 1);
}

static bool mark_bad_values(const struct signal_binding *binding, struct com_signal *row,
                            struct problem *problem)
{
    const struct dbc_signal *signal = binding->place.signal;

    row->invalid = binding->rule->not_available;
    bool fits = !binding->j1939 || mark_j1939_values(binding, row);

    for (size_t i = 0; fits && i < signal->value_count; i++) {
        double raw = described_raw(signal, i, row);

        if (!is_vouched_by_map(binding, row, raw) &&
            table_says_bad(binding, signal->values[i].description)) {
            fits = raw_ranges_add(&row->invalid, raw, raw);
        }
    }
    if (!fits) {
        fail(problem, "the limit is %d separate ranges of bad values", BINDING_RANGES_MAX);
        return fail_in_dbc(binding->place, problem);
    }
    return true;
}

static bool check_raw(const struct signal_binding *binding, const struct signal_layout *layout,
                      enum map_key key, double raw, struct problem *problem)
{
    if (layout->type == SIGNAL_FLOAT || signal_nearest_raw(layout, raw) == raw) {
        return true;
    }
    fail(problem, "the signal's raw values run from %.0f to %.0f, so it never has %.0f",
         signal_nearest_raw(layout, -INFINITY), signal_nearest_raw(layout, INFINITY), raw);
    return fail_in_map(binding, key, problem);
}

bool check_raw_ranges(const struct signal_binding *binding, const struct signal_layout *layout,
                      enum map_key key, const struct raw_ranges *ranges, struct problem *problem)
{
    for (size_t i = 0; i < ranges->count; i++) {
        if (!check_raw(binding, layout, key, ranges->ranges[i].low, problem) ||
            !check_raw(binding, layout, key, ranges->ranges[i].high, problem)) {
            return false;
        }
    }
    return true;
}

bool make_row(const struct signal_binding *binding, double scale, double offset,
              struct com_signal *row, struct problem *problem)
{
    const struct map_rule *rule = binding->rule;
    struct signal_layout *layout = &row->layout;
    struct unit unit;

    if (!plain_signal(binding->place, row, problem) || !choose_unit(binding, &unit, problem)) {
        return false;
    }
    if (rule->given[MAP_SIGNED] != NULL && layout->type != SIGNAL_FLOAT) {
        layout->type = rule->numbers[MAP_SIGNED] != 0 ? SIGNAL_SIGNED : SIGNAL_UNSIGNED;
    }
    layout->factor = layout->factor * scale * unit.factor;
    layout->offset = (layout->offset * scale + offset) * unit.factor + unit.offset;
    set_range(binding, row);
    for (size_t i = 0; i < rule->translation_count; i++) {
        if (!check_raw(binding, layout, MAP_TRANSLATE, rule->translations[i].raw, problem)) {
            return false;
        }
        row->translations[row->translation_count++] = rule->translations[i];
    }
    return mark_bad_values(binding, row, problem) &&
           check_raw_ranges(binding, layout, MAP_NOT_AVAILABLE, &rule->not_available, problem) &&
           check_raw_ranges(binding, layout, MAP_AVAILABLE, &rule->available, problem);
}
