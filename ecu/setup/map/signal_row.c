#include "setup/map/signal_row.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/units.h"
#include "formats/dbc/meaning.h"
#include "setup/map/row_parts.h"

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

bool is_marked(const struct com_signal *row, uint64_t raw)
{
    return raw_ranges_hold(&row->invalid, &row->layout, raw) ||
           raw_ranges_hold(&row->no_reading, &row->layout, raw);
}

void row_set_idle(struct com_signal *row, uint64_t raw)
{
    row->has_idle = true;
    row->idle_raw = raw;
}

bool unit_is_empty(const char *unit)
{
    return unit[strspn(unit, " \t-")] == '\0';
}

bool plain_signal(struct dbc_place place, struct com_signal *row, struct problem *problem)
{
    struct signal_test tests[BINDING_MULTIPLEXORS_MAX];

    *row = (struct com_signal){.layout = place.signal->layout, .min = -INFINITY, .max = INFINITY};
    for (const struct dbc_signal *signal = place.signal; signal->multiplexor != NULL;
         signal = signal->multiplexor) {
        const struct signal_layout *layout = &signal->multiplexor->layout;
        struct number_ranges accepted = {0};

        if (row->multiplexor_count == BINDING_MULTIPLEXORS_MAX) {
            fail(problem, "the limit is %d nested multiplexors", BINDING_MULTIPLEXORS_MAX);
            return fail_in_dbc(place, problem);
        }
        for (size_t i = 0; i < signal->selector_count; i++) {
            if (!number_ranges_add(&accepted, signal->selectors[i])) {
                fail(problem, "the limit is %d multiplexor ranges", BINDING_RANGES_MAX);
                return fail_in_dbc(place, problem);
            }
        }
        tests[row->multiplexor_count++] =
            (struct signal_test){*layout, intern_ranges(layout, &accepted)};
    }
    row->multiplexors = intern_tests(tests, row->multiplexor_count);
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

bool described_raw(const struct dbc_signal *signal, size_t entry, uint64_t *raw)
{
    return raw_of_number(&signal->layout, signal->values[entry].raw, raw);
}

struct exact_number described_number(const struct dbc_signal *signal, size_t entry,
                                     const struct com_signal *row)
{
    uint64_t raw = 0;

    described_raw(signal, entry, &raw);
    return row->layout.type == signal->layout.type ? signal->values[entry].raw
                                                   : number_of_raw(&row->layout, raw);
}

static bool is_vouched_by_map(const struct signal_binding *binding, const struct com_signal *row,
                              uint64_t raw)
{
    return number_ranges_hold(&binding->rule->available, number_of_raw(&row->layout, raw)) ||
           (row->translation_count > 0 && !isnan(com_signal_value_of(row, raw)));
}

static bool table_says_bad(const struct signal_binding *binding, const char *description)
{
    return means_no_value(description, binding->place.signal->name, binding->is_state);
}

static bool has_own_meaning(const struct signal_binding *binding, const struct com_signal *row,
                            uint64_t raw)
{
    const char *description = dbc_describe(binding->place.signal, raw);

    return is_vouched_by_map(binding, row, raw) ||
           (binding->is_state && description != NULL && !table_says_bad(binding, description));
}

/* J1939 keeps the top of each range: all ones in the top byte, or in a shorter field, is "not
 * available", and one less is an error. */
static bool mark_j1939_values(const struct signal_binding *binding, struct com_signal *row,
                              struct number_ranges *invalid)
{
    int bits = row->layout.length_bits;
    uint64_t top = signal_all_ones(&row->layout);
    uint64_t step = bits > 8 ? UINT64_C(1) << (bits - 8) : 1;

    if (row->layout.type != SIGNAL_UNSIGNED || bits < 2) {
        return true;
    }
    const struct number_ranges not_available = {{{exact_whole(top - step + 1), exact_whole(top)}},
                                                1};
    const struct number_range error = {exact_whole(top - 2 * step + 1), exact_whole(top - step)};

    if (!has_own_meaning(binding, row, top)) {
        row->no_reading = intern_ranges(&row->layout, &not_available);
    }
    return has_own_meaning(binding, row, top - 1) || number_ranges_add(invalid, error);
}

static bool mark_bad_values(const struct signal_binding *binding, struct com_signal *row,
                            struct problem *problem)
{
    const struct dbc_signal *signal = binding->place.signal;
    struct number_ranges invalid = binding->rule->not_available;
    bool fits = !binding->j1939 || mark_j1939_values(binding, row, &invalid);

    for (size_t i = 0; fits && i < signal->value_count; i++) {
        struct exact_number number = described_number(signal, i, row);
        uint64_t raw = 0;

        if (raw_of_number(&row->layout, number, &raw) && !is_vouched_by_map(binding, row, raw) &&
            table_says_bad(binding, signal->values[i].description)) {
            fits = number_ranges_add(&invalid, (struct number_range){number, number});
        }
    }
    if (!fits) {
        fail(problem, "the limit is %d separate ranges of bad values", BINDING_RANGES_MAX);
        return fail_in_dbc(binding->place, problem);
    }
    row->invalid = intern_ranges(&row->layout, &invalid);
    return true;
}

static bool check_raw(const struct signal_binding *binding, const struct signal_layout *layout,
                      enum map_key key, struct exact_number number, struct problem *problem)
{
    uint64_t raw = 0;

    if (raw_of_number(layout, number, &raw)) {
        return true;
    }
    fail(problem, "the signal's raw values run from %.0f to %" PRIu64 ", so it never has %.0f",
         signal_nearest_number(layout, -INFINITY), signal_nearest_raw(layout, INFINITY),
         number.rounded);
    return fail_in_map(binding, key, problem);
}

bool check_raw_ranges(const struct signal_binding *binding, const struct signal_layout *layout,
                      enum map_key key, const struct number_ranges *ranges, struct problem *problem)
{
    for (size_t i = 0; i < ranges->count; i++) {
        if (!check_raw(binding, layout, key, ranges->ranges[i].low, problem) ||
            !check_raw(binding, layout, key, ranges->ranges[i].high, problem)) {
            return false;
        }
    }
    return true;
}

static bool set_translations(const struct signal_binding *binding, struct com_signal *row,
                             struct problem *problem)
{
    const struct signal_layout *layout = &row->layout;
    struct translation translations[BINDING_TRANSLATIONS_MAX];
    size_t count = 0;

    for (size_t i = 0; i < binding->rule->translation_count; i++) {
        const struct map_translation *given = &binding->rule->translations[i];

        for (int step = 0; step <= exact_minus(given->raw.high, given->raw.low); step++) {
            struct exact_number number = exact_plus(given->raw.low, step);

            if (!check_raw(binding, layout, MAP_TRANSLATE, number, problem)) {
                return false;
            }
            translations[count] = (struct translation){.value = given->value};
            raw_of_number(layout, number, &translations[count++].raw);
        }
    }
    row_set_translations(row, translations, count);
    return true;
}

/* An editor's new signal is signed, so a flag often is. Its 1 is meant, unless a map has its own
 * way with the -1. */
static bool is_signed_by_accident(const struct signal_binding *binding)
{
    const struct dbc_signal *signal = binding->place.signal;
    const struct map_rule *rule = binding->rule;

    return is_signed_flag(signal) && rule->translation_count == 0 &&
           rule->given[MAP_SCALE] == NULL && rule->given[MAP_OFFSET] == NULL &&
           rule->given[MAP_RANGE] == NULL;
}

bool is_signed_flag(const struct dbc_signal *signal)
{
    const struct signal_layout *layout = &signal->layout;

    return layout->length_bits == 1 && layout->type == SIGNAL_SIGNED && layout->factor == 1 &&
           layout->offset == 0 && signal->range.low >= 0;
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
    } else if (is_signed_by_accident(binding)) {
        layout->type = SIGNAL_UNSIGNED;
    }
    layout->factor = layout->factor * scale * unit.factor;
    layout->offset = (layout->offset * scale + offset) * unit.factor + unit.offset;
    set_range(binding, row);
    return set_translations(binding, row, problem) && mark_bad_values(binding, row, problem) &&
           check_raw_ranges(binding, layout, MAP_NOT_AVAILABLE, &rule->not_available, problem) &&
           check_raw_ranges(binding, layout, MAP_AVAILABLE, &rule->available, problem);
}
