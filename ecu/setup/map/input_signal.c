#include "setup/map/input_signal.h"

#include <math.h>
#include <string.h>

#include "core/diag/obd_listener.h"
#include "formats/dbc/meaning.h"
#include "setup/map/ignition_signal.h"
#include "setup/map/row_parts.h"
#include "setup/map/table_builder.h"

#define TIMEOUT_CYCLES 5
#define TIMEOUT_MIN_US US_PER_S
#define TIMEOUT_WITHOUT_CYCLE_US (3 * US_PER_S)

static bool set_validity(const struct signal_binding *binding, struct com_signal *row,
                         struct problem *problem)
{
    const struct ini_entry *entry = binding->rule->given[MAP_VALIDITY_SIGNAL];
    const struct dbc_message *message = binding->place.message;
    struct dbc_place place;

    if (entry == NULL) {
        return true;
    }
    if (!dbc_find_signal_in(message, entry->value, &place, problem)) {
        return fail_in_map(binding, MAP_VALIDITY_SIGNAL, problem);
    }
    while (place.signal != NULL && place.signal->multiplexor != NULL &&
           !dbc_selected_alike(place.signal, binding->place.signal)) {
        place.signal = dbc_next_page(message, place.signal);
    }
    if (place.signal == NULL) {
        fail(problem, "%s must come in the same frames as %s.%s", entry->value, message->name,
             binding->place.signal->name);
        return fail_in_map(binding, MAP_VALIDITY_SIGNAL, problem);
    }
    const struct signal_layout *layout = &place.signal->layout;
    const struct number_ranges *valid = &binding->rule->valid_values;

    if (!dbc_check_signal(message, place.signal, problem) ||
        !check_raw_ranges(binding, layout, MAP_VALID_VALUES, valid, problem)) {
        return false;
    }
    row->validity = intern_tests(&(struct signal_test){*layout, intern_ranges(layout, valid)},
                                 valid->count > 0);
    return true;
}

int64_t input_timeout_us(const struct map_rule *rule, int64_t cycle_us)
{
    if (rule->given[MAP_TIMEOUT] != NULL) {
        return rule->timeout_us;
    }
    return cycle_us == 0 ? TIMEOUT_WITHOUT_CYCLE_US
                         : MAX(TIMEOUT_CYCLES * cycle_us, TIMEOUT_MIN_US);
}

static bool is_out_of_range(const struct input_info *info, const struct com_signal *row,
                            uint64_t raw)
{
    return quality_of_value(info, com_signal_value_of(row, raw)) != SAMPLE_VALID;
}

struct described_value describe_value(const struct dbc_signal *signal, size_t entry,
                                      const struct map_rule *rule, const struct input_info *info,
                                      const struct com_signal *row)
{
    const struct signal_layout *layout = &row->layout;
    const char *text = signal->values[entry].description;
    struct exact_number number = described_number(signal, entry, row);
    bool is_scaled = row->translation_count == 0;
    uint64_t raw = 0;

    if (!raw_of_number(layout, number, &raw)) {
        return (struct described_value){number.rounded, text, "invalid", NAN, false};
    }
    double value = com_signal_value_of(row, raw);

    if (raw_ranges_hold(&row->no_reading, layout, raw)) {
        return (struct described_value){number.rounded, text, "no reading", NAN, false};
    }
    if (raw_ranges_hold(&row->invalid, layout, raw) || is_out_of_range(info, row, raw) ||
        (is_scaled && (value < row->min || value > row->max))) {
        return (struct described_value){number.rounded, text, "invalid", NAN, false};
    }
    bool unsure = info->quantity != QUANTITY_STATE && is_scaled && words_of(text).count > 0 &&
                  strpbrk(text, G_CSET_DIGITS) == NULL &&
                  !number_ranges_hold(&rule->available, number);

    return (struct described_value){number.rounded, text, "valid", value, unsure};
}

static void notice_doubtful_values(const struct signal_binding *binding,
                                   const struct input_info *info, const struct com_signal *row)
{
    const struct dbc_signal *signal = binding->place.signal;

    for (size_t i = 0; i < signal->value_count; i++) {
        struct described_value entry = describe_value(signal, i, binding->rule, info, row);

        if (binding->is_state && entry.raw > info->valid_max &&
            !means_no_value(entry.description, signal->name, true)) {
            signal_notice(binding->place,
                          "has more states than the input; a map can translate them for %s",
                          info->name);
            return;
        }
        /* That is where makers put their marks. */
        if (entry.unsure && entry.raw + 1 >= signal_nearest_number(&row->layout, INFINITY)) {
            signal_notice(binding->place,
                          "calls %.0f \"%s\", which is taken as a reading; a map settles it: [%s] "
                          "not_available = %.0f, or available = %.0f",
                          entry.raw, entry.description, info->name, entry.raw, entry.raw);
        }
    }
}

/* Whether the signal, with this type, reaches both ends of its own range to within a step. */
static bool reaches_range(const struct dbc_signal *signal, enum signal_type type)
{
    struct signal_layout layout = signal->layout;
    double low = (signal->range.low - layout.offset) / layout.factor;
    double high = (signal->range.high - layout.offset) / layout.factor;

    layout.type = type;
    return fabs(signal_nearest_number(&layout, low) - low) < 2 &&
           fabs(signal_nearest_number(&layout, high) - high) < 2;
}

static void notice_doubtful_range(const struct signal_binding *binding,
                                  const struct input_info *info, const struct com_signal *row)
{
    const struct dbc_signal *signal = binding->place.signal;
    const struct signal_layout *layout = &signal->layout;
    struct dbc_range range = signal->range;
    bool is_signed = layout->type == SIGNAL_SIGNED;
    double below = com_signal_value_of(row, com_signal_raw_of(row, info->valid_min));
    double above = com_signal_value_of(row, com_signal_raw_of(row, info->valid_max));
    bool is_raw = range.low == signal_nearest_number(layout, -INFINITY) &&
                  range.high == signal_nearest_number(layout, INFINITY);

    if (range.low == 0 && range.high == 1) {
        signal_notice(binding->place,
                      "has the range [0|1], so all else counts as invalid; write [0|0] for no "
                      "range, or in a map: [%s] range = none",
                      info->name);
    } else if (is_raw && (below < row->min || above > row->max)) {
        signal_notice(binding->place,
                      "has the range [%g|%g], which looks like its raw one, and makes good values "
                      "invalid; a map can replace it: [%s] range = none",
                      range.low, range.high, info->name);
    } else if (range.low < range.high && binding->rule->given[MAP_SIGNED] == NULL &&
               !reaches_range(signal, layout->type) &&
               reaches_range(signal, is_signed ? SIGNAL_UNSIGNED : SIGNAL_SIGNED)) {
        signal_notice(binding->place,
                      "is %ssigned, but its range [%g|%g] says the opposite; a map can correct it: "
                      "[%s] signed = %s",
                      is_signed ? "" : "un", range.low, range.high, info->name,
                      is_signed ? "no" : "yes");
    }
}

/* The best way that the signal has to say "no value": not available, else marked as invalid, else
 * out of range, else the value that the node assumes without it. */
static void set_idle_value(const struct input_info *info, struct com_signal *row)
{
    const struct raw_ranges *marks = row->no_reading.count > 0 ? &row->no_reading : &row->invalid;
    uint64_t highest = signal_nearest_raw(&row->layout, INFINITY);
    uint64_t lowest = signal_nearest_raw(&row->layout, -INFINITY);

    row->has_idle = true;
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

static bool add_page(const struct signal_binding *binding, const struct input_info *info,
                     uint8_t slot, struct com_message *message, struct problem *problem)
{
    const struct map_rule *rule = binding->rule;
    struct com_signal row;

    if (!dbc_check_signal(binding->place.message, binding->place.signal, problem) ||
        !make_row(binding, rule_scale(rule), rule->numbers[MAP_OFFSET], &row, problem) ||
        !set_validity(binding, &row, problem)) {
        return false;
    }
    if (row.translation_count == 0) {
        notice_doubtful_values(binding, info, &row);
    }
    if (row.translation_count == 0 && !binding->is_state && rule->given[MAP_RANGE] == NULL) {
        notice_doubtful_range(binding, info, &row);
    }
    if (slot == INPUT_IGNITION) {
        take_one_as_run(binding, &row);
    }
    row.slot = slot;
    set_idle_value(info, &row);
    message_add_signal(message, &row);
    message->is_obd_reply |= is_obd_reading(&message->filter, &row);
    return true;
}

bool bind_input_signal(const struct signal_binding *binding, const struct input_info *info,
                       uint8_t slot, struct com_message *message, struct problem *problem)
{
    struct signal_binding page = *binding;

    while (page.place.signal != NULL && add_page(&page, info, slot, message, problem)) {
        page.place.signal = dbc_next_page(page.place.message, page.place.signal);
    }
    return page.place.signal == NULL;
}
