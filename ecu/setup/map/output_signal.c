#include "setup/map/output_signal.h"

#include <math.h>

#include "base/units.h"
#include "setup/map/output_translation.h"
#include "setup/map/own_dbc.h"
#include "setup/map/page_bits.h"
#include "setup/map/table_builder.h"

static bool refuse_keys(const struct output_writer *writer, const char *why)
{
    static const enum map_key keys[] = {MAP_UNIT, MAP_SCALE, MAP_OFFSET, MAP_TRANSLATE};

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (writer->binding.rule->given[keys[i]] != NULL) {
            fail(writer->problem, "%s; remove this line", why);
            return fail_in_map(&writer->binding, keys[i], writer->problem);
        }
    }
    return true;
}

static bool bind_constant(const struct output_writer *writer)
{
    struct com_signal row;

    if (!refuse_keys(writer, "a constant is sent as it is") || !make_literal_row(writer, &row)) {
        return false;
    }
    if (!parse_literal(writer, &row, writer->output->source, &row.idle_raw)) {
        return fail_in_origin(writer);
    }
    row.has_idle = true;
    message_add_signal(writer->message, &row);
    return true;
}

/* A reading beyond the signal's reach must not turn into "error" or "not available". */
static double unmarked_end(const struct com_signal *row, double end, double other_end)
{
    const struct signal_layout *layout = &row->layout;
    uint64_t raw = com_signal_raw_of(row, end);
    bool rises = signal_raw_at_most(layout, raw, com_signal_raw_of(row, other_end));

    for (int i = 0; i < 2 * BINDING_RANGES_MAX && is_marked(row, raw); i++) {
        const struct raw_range *mark = raw_ranges_hold(&row->invalid, layout, raw)
                                           ? row->invalid.ranges
                                           : row->no_reading.ranges;

        while (!raw_ranges_hold(&(struct raw_ranges){mark, 1}, layout, raw)) {
            mark++;
        }
        struct exact_number edge = number_of_raw(layout, rises ? mark->high : mark->low);

        raw_of_number(layout, exact_plus(edge, rises ? 1 : -1), &raw);
    }
    return com_signal_value_of(row, raw);
}

/* Few cars' signals span all that a sensor could read, so most of it is enough. */
static bool fit_reading(const struct output_writer *writer, const struct output_source *source,
                        struct com_signal *row)
{
    const struct raw_ranges *marks = row->no_reading.count > 0 ? &row->no_reading : &row->invalid;
    double low = 0;
    double high = 0;

    row_reach(row, &low, &high);
    double min = unmarked_end(row, low, high);
    double max = unmarked_end(row, high, low);

    if (2 * (fmin(max, source->max) - fmax(min, source->min)) < source->max - source->min) {
        return fail_to_hold(writer, row, max < source->max ? source->max : source->min);
    }
    if (min > source->min || max < source->max) {
        signal_notice(writer->binding.place, "holds %g to %g %s; %s is sent as the nearest of them",
                      min, max, unit_symbol(source->quantity), source->name);
    }
    row->min = min;
    row->max = max;
    row->saturates = true;
    if (marks->count > 0) {
        row_set_idle(row, marks->ranges[0].high);
    }
    return true;
}

static bool fit_whole_numbers(const struct output_writer *writer,
                              const struct output_source *source, const struct com_signal *row)
{
    const double values[] = {source->min, source->min + 1, source->max};
    bool exactly = source->is_state && writer->binding.rule->given[MAP_SCALE] == NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        if (!row_holds(row, values[i], exactly)) {
            return fail_to_hold(writer, row, values[i]);
        }
    }
    return true;
}

static bool bind_scaled(struct output_writer *writer, const struct output_source *source)
{
    const struct map_rule *rule = writer->binding.rule;
    const char *own_unit = writer->binding.place.signal->unit;
    double scale = rule_scale(rule);
    double offset = rule->numbers[MAP_OFFSET];
    struct com_signal row;
    struct unit unit;

    if (source->quantity == QUANTITY_STATE && rule->given[MAP_SCALE] == NULL &&
        parse_unit(own_unit, QUANTITY_COUNT, &unit, writer->problem) &&
        unit.quantity != QUANTITY_PERCENT) {
        fail(writer->problem,
             "%s is in %s, and %s is not; in a map, [%s] can scale or translate it",
             writer->output->name, own_unit, source->name, writer->output->name);
        return fail_in_origin(writer);
    }
    writer->binding.quantity = source->quantity;
    writer->binding.is_state = source->is_state;
    if (!make_row(&writer->binding, 1, 0, &row, writer->problem)) {
        return false;
    }
    /* The row reads the other way: from the signal to the source. */
    double one_end = without_float_noise((row.min - offset) / scale);
    double other_end = without_float_noise((row.max - offset) / scale);

    row.layout.factor /= scale;
    row.layout.offset = (row.layout.offset - offset) / scale;
    row.min = fmin(one_end, other_end);
    row.max = fmax(one_end, other_end);
    row.slot = source->slot;
    if (source->is_output || source->is_state) {
        row.invalid.count = 0; /* a lamp's "Fault" is a state like any other */
    }
    if (source->is_output || source->is_state ? !fit_whole_numbers(writer, source, &row)
                                              : !fit_reading(writer, source, &row)) {
        return fail_in_origin(writer);
    }
    message_add_signal(writer->message, &row);
    return true;
}

static bool find_source(const struct node_setup *node, struct nearest *nearest,
                        struct output_source *source)
{
    for (size_t i = 0; i < output_count; i++) {
        const struct output_info *info = &output_infos[i];

        if (nearest_matches(nearest, info->name)) {
            *source = (struct output_source){
                info->name, output_slot(i), QUANTITY_STATE, !is_percentage(info), true,
                0,          info->max};
            return true;
        }
    }
    for (uint8_t i = 0; i < node->profile.input_count; i++) {
        const struct input_info *info = &node->profile.inputs[i];

        if (nearest_matches(nearest, info->name)) {
            *source = (struct output_source){info->name,     i,
                                             info->quantity, info->quantity == QUANTITY_STATE,
                                             false,          info->valid_min,
                                             info->valid_max};
            return true;
        }
    }
    return false;
}

static bool bind_page(struct output_writer *writer, const struct node_setup *node)
{
    const char *text = writer->output->source;
    struct nearest nearest = nearest_to(text);
    struct com_signal plain;
    struct output_source source;
    uint64_t raw = 0;

    if (!dbc_check_signal(writer->binding.place.message, writer->binding.place.signal,
                          writer->problem) ||
        !plain_signal(writer->binding.place, &plain, writer->problem)) {
        return false;
    }
    if (!check_bits_are_free(writer->message, &plain, writer->problem)) {
        return fail_at(writer->problem, writer->output->origin, 0, "%s: %s", writer->output->name,
                       writer->problem->text);
    }
    if (nearest_matches(&nearest, "reasons")) {
        return bind_reasons(writer);
    }
    if (!find_source(node, &nearest, &source)) {
        return starts_like_number(text) ||
                       find_described(writer->binding.place.signal, &nearest, &raw)
                   ? bind_constant(writer)
                   : fail_at(writer->problem, writer->output->origin, 0,
                             "\"%s\" is no output (like FanLevel), input, number or value of the "
                             "signal%s",
                             text, nearest_hint(&nearest));
    }
    if (!source.is_output && node->feeds[source.slot].source == SOURCE_NONE) {
        return fail_at(writer->problem, writer->output->origin, 0,
                       "nothing feeds %s, so it cannot be sent; add --input %s=MESSAGE.SIGNAL",
                       source.name, source.name);
    }
    return writer->binding.rule->given[MAP_TRANSLATE] != NULL ? bind_translated(writer, &source)
                                                              : bind_scaled(writer, &source);
}

bool bind_output_signal(const struct output_binding *output, const char *map_name,
                        const struct node_setup *node, struct com_message *message,
                        struct problem *problem)
{
    struct dbc_place place = output->place;

    for (; place.signal != NULL; place.signal = dbc_next_page(place.message, place.signal)) {
        struct output_writer writer = {
            output,
            {place, output->rule, map_name, output->name, QUANTITY_STATE, true, message->j1939},
            message,
            problem};

        if (!bind_page(&writer, node)) {
            return false;
        }
    }
    return true;
}
