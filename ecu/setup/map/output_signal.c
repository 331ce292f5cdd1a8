#include "setup/map/output_signal.h"

#include <math.h>
#include <string.h>

#include "base/names.h"
#include "base/units.h"
#include "setup/map/own_dbc.h"
#include "setup/map/table_builder.h"

/* What a signal is to carry. */
struct source {
    const char *name;
    uint8_t slot;
    enum quantity quantity;
    bool is_state;
    bool is_output; /* it is a whole number, and always has a value */
    double min;
    double max;
};

struct writer {
    const struct output_binding *output;
    struct signal_binding binding;
    struct com_message *message;
    struct problem *problem;
};

static bool fail_in_origin(const struct writer *writer)
{
    return fail_in(writer->problem, writer->output->origin, 0);
}

static bool uses_bits(const struct com_signal *row, const struct signal_layout *layout)
{
    bool uses = layouts_overlap(&row->layout, layout);

    for (size_t i = 0; i < row->multiplexor_count; i++) {
        uses |= layouts_overlap(&row->multiplexors[i].layout, layout);
    }
    return uses;
}

static bool rides_with(const struct com_message *message, const struct com_signal *row,
                       const struct com_signal *host)
{
    struct frame page = message->start;

    com_signal_select(host, &page);
    return com_signal_is_selected(row, &page);
}

bool check_bits_are_free(const struct com_message *message, const struct com_signal *row,
                         struct problem *problem)
{
    if (uses_bits(row, &message->protection.counter) ||
        uses_bits(row, &message->protection.checksum)) {
        return fail(problem, "its bits are the counter's or the checksum's; leave it unbound");
    }
    for (size_t i = 0; i < message->signal_count; i++) {
        const struct com_signal *other = &message->signals[i];

        if ((rides_with(message, row, other) || rides_with(message, other, row)) &&
            (uses_bits(row, &other->layout) || uses_bits(other, &row->layout))) {
            return fail(problem, "its bits already have a source, through a signal that overlaps "
                                 "it or a multiplexor; keep one");
        }
    }
    return true;
}

void add_start_values(const struct dbc_message *dbc_message, struct com_message *message)
{
    size_t bound_count = message->signal_count;

    for (size_t i = 0; i < dbc_message->signal_count && !message->j1939; i++) {
        const struct dbc_signal *signal = &dbc_message->signals[i];
        struct problem ignored;
        struct com_signal row;
        bool rides = false;

        if (signal->start_raw == 0 || signal->multiplexor == NULL ||
            !dbc_check_signal(dbc_message, signal, &ignored) ||
            !plain_signal((struct dbc_place){dbc_message, signal}, &row, &ignored)) {
            continue;
        }
        for (size_t j = 0; j < bound_count; j++) {
            rides |= rides_with(message, &row, &message->signals[j]);
        }
        if (rides && check_bits_are_free(message, &row, &ignored)) {
            row.slot = SLOT_CONSTANT;
            row.idle_raw = signal->start_raw;
            message_add_signal(message, &row);
        }
    }
}

/* What both its bits and its range allow. */
static void reach_of(const struct com_signal *row, double *low, double *high)
{
    double one_end = com_signal_value_of(row, signal_nearest_raw(&row->layout, -INFINITY));
    double other_end = com_signal_value_of(row, signal_nearest_raw(&row->layout, INFINITY));

    *low = fmax(row->min, fmin(one_end, other_end));
    *high = fmin(row->max, fmax(one_end, other_end));
}

static bool holds(const struct com_signal *row, double value, bool exactly)
{
    double written = com_signal_value_of(row, com_signal_raw_of(row, value));

    return com_signal_holds(row, value, exactly) && written >= row->min && written <= row->max;
}

static bool fail_to_hold(const struct writer *writer, const struct com_signal *row, double value)
{
    double low = 0;
    double high = 0;

    reach_of(row, &low, &high);
    return fail(writer->problem,
                "%s cannot hold the value %g, only %g to %g in steps of %g; in a map, [%s] can "
                "scale or translate it, or correct a wrong range",
                writer->output->name, value, low, high, fabs(row->layout.factor),
                writer->output->name);
}

static bool find_described(const struct dbc_signal *signal, const struct com_signal *row,
                           struct nearest *nearest, double *raw)
{
    for (size_t i = 0; i < signal->value_count; i++) {
        if (nearest_matches(nearest, signal->values[i].description)) {
            *raw = described_raw(signal, i, row);
            return signal_nearest_raw(&row->layout, *raw) == *raw;
        }
    }
    return false;
}

static bool starts_like_number(const char *text)
{
    return text[0] != '\0' && strchr("+-." G_CSET_DIGITS, text[0]) != NULL;
}

/* A number in the signal's own unit or in one that converts to it, or a name in its value table.
 * `row` is in the signal's own unit. */
static bool parse_signal_value(const struct writer *writer, const struct com_signal *row,
                               const char *text, double *raw)
{
    const struct dbc_signal *signal = writer->binding.place.signal;
    struct problem *problem = writer->problem;
    struct nearest nearest = nearest_to(text);
    struct unit unit = {QUANTITY_STATE, 1, 0};
    double value = 0;

    if (!parse_number(text, &value, problem)) {
        if (find_described(signal, row, &nearest, raw)) {
            return true;
        }
        if (!starts_like_number(text)) {
            return fail(problem, "\"%s\" is neither a number nor a value of %s%s", text,
                        writer->output->name, nearest_hint(&nearest));
        }
        parse_unit(signal->unit, QUANTITY_COUNT, &unit, problem);
        if (!parse_quantity(text, &unit.quantity, &value, problem)) {
            return false;
        }
        value = (value - unit.offset) / unit.factor;
    }
    *raw = com_signal_raw_of(row, value);
    return holds(row, value, row->layout.factor == 1 && unit.quantity == QUANTITY_STATE) ||
           fail_to_hold(writer, row, value);
}

/* In the signal's own unit. Whatever a user spells out may be sent, "not available" too. */
static bool make_literal_row(const struct writer *writer, struct com_signal *row)
{
    struct signal_binding binding = writer->binding;

    binding.quantity = QUANTITY_STATE;
    if (!make_row(&binding, 1, 0, row, writer->problem)) {
        return false;
    }
    row->slot = SLOT_CONSTANT;
    row->invalid.count = row->no_reading.count = 0;
    return true;
}

static bool refuse_keys(const struct writer *writer, const char *why)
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

static bool bind_constant(const struct writer *writer)
{
    struct com_signal row;

    if (!refuse_keys(writer, "a constant is sent as it is") || !make_literal_row(writer, &row)) {
        return false;
    }
    if (!parse_signal_value(writer, &row, writer->output->source, &row.idle_raw)) {
        return fail_in_origin(writer);
    }
    message_add_signal(writer->message, &row);
    return true;
}

static bool is_translated(const struct translation *translations, size_t count, double value)
{
    for (size_t i = 0; i < count; i++) {
        if (value >= translations[i].value &&
            value <= translations[i].value + translations[i].span) {
            return true;
        }
    }
    return false;
}

static bool read_translation(const struct writer *writer, const struct source *source,
                             const struct com_signal *literal, const char *line,
                             struct com_signal *row)
{
    g_autofree char *text = g_strdup(line);
    const char *theirs = split_translation(text, writer->problem);
    struct raw_ranges ours = {0};
    double raw = 0;

    if (theirs == NULL || !parse_raw_ranges(text, &ours, writer->problem) ||
        !parse_signal_value(writer, literal, theirs, &raw)) {
        return false;
    }
    for (size_t i = 0; i < ours.count; i++) {
        double low = ours.ranges[i].low;
        double high = ours.ranges[i].high;

        if (low < source->min || high > source->max) {
            return fail(writer->problem,
                        "%s runs from %g to %g; its values stand left of the arrow", source->name,
                        source->min, source->max);
        }
        for (size_t j = 0; j < row->translation_count; j++) {
            const struct translation *other = &row->translations[j];

            if (low <= other->value + other->span && high >= other->value) {
                return fail(writer->problem, "%g is translated twice; keep one",
                            fmax(low, other->value));
            }
        }
        if (row->translation_count == BINDING_TRANSLATIONS_MAX) {
            return fail(writer->problem, "this is over the limit of %d translations",
                        BINDING_TRANSLATIONS_MAX);
        }
        row->translations[row->translation_count++] = (struct translation){raw, low, high - low};
    }
    return true;
}

static bool bind_translated(const struct writer *writer, const struct source *source)
{
    const struct map_rule *rule = writer->binding.rule;
    struct com_signal literal;

    if (!make_literal_row(writer, &literal)) {
        return false;
    }
    struct com_signal row = literal;

    for (size_t i = 0; i < rule->translate_line_count; i++) {
        if (!read_translation(writer, source, &literal, rule->translate_lines[i]->value, &row)) {
            return fail_in(writer->problem, writer->binding.map_name,
                           rule->translate_lines[i]->line);
        }
    }
    /* If any value is left out, then so is the lowest, or one just above a translated range. */
    for (size_t i = 0; i <= row.translation_count; i++) {
        double value = i == 0 ? ceil(source->min)
                              : row.translations[i - 1].value + row.translations[i - 1].span + 1;

        if (value <= source->max &&
            !is_translated(row.translations, row.translation_count, value)) {
            fail(writer->problem, "%s can be %g too; add translate = %g -> VALUE", source->name,
                 value, value);
            return fail_in_map(&writer->binding, MAP_TRANSLATE, writer->problem);
        }
    }
    row.slot = source->slot;
    message_add_signal(writer->message, &row);
    return true;
}

static bool is_marked(const struct com_signal *row, double raw)
{
    return raw_ranges_hold(&row->invalid, raw) || raw_ranges_hold(&row->no_reading, raw);
}

/* A reading beyond the signal's reach must not turn into "error" or "not available". */
static double unmarked_end(const struct com_signal *row, double end, double other_end)
{
    double raw = com_signal_raw_of(row, end);
    bool falls = com_signal_raw_of(row, other_end) < raw;

    for (int i = 0; i < 2 * BINDING_RANGES_MAX && is_marked(row, raw); i++) {
        const struct raw_ranges *marks =
            raw_ranges_hold(&row->invalid, raw) ? &row->invalid : &row->no_reading;
        size_t at = 0;

        while (raw < marks->ranges[at].low || raw > marks->ranges[at].high) {
            at++;
        }
        raw = falls ? marks->ranges[at].low - 1 : marks->ranges[at].high + 1;
    }
    return com_signal_value_of(row, raw);
}

/* Few cars' signals span all that a sensor could read, so most of it is enough. */
static bool fit_reading(const struct writer *writer, const struct source *source,
                        struct com_signal *row)
{
    const struct raw_ranges *marks = row->no_reading.count > 0 ? &row->no_reading : &row->invalid;
    double low = 0;
    double high = 0;

    reach_of(row, &low, &high);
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
    row->idle_raw = marks->count > 0 ? marks->ranges[0].high : NAN;
    return true;
}

static bool fit_whole_numbers(const struct writer *writer, const struct source *source,
                              const struct com_signal *row)
{
    const double values[] = {source->min, source->min + 1, source->max};
    bool exactly = source->is_state && writer->binding.rule->given[MAP_SCALE] == NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        if (!holds(row, values[i], exactly)) {
            return fail_to_hold(writer, row, values[i]);
        }
    }
    return true;
}

static bool bind_scaled(struct writer *writer, const struct source *source)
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

/* OUTPUTS_MAX stands for "none". */
static bool read_reason_line(const struct writer *writer, const struct com_signal *literal,
                             const char *line, size_t *output, double *raw)
{
    g_autofree char *text = g_strdup(line);
    const char *theirs = split_translation(text, writer->problem);
    struct nearest nearest = nearest_to(g_strstrip(text));

    if (theirs == NULL || !parse_signal_value(writer, literal, theirs, raw)) {
        return false;
    }
    for (*output = 0; *output < output_count; ++*output) {
        const struct output_info *info = &output_infos[*output];

        if (info->role == SHOWS_REASON && nearest_matches(&nearest, info->name)) {
            return true;
        }
    }
    *output = OUTPUTS_MAX;
    return nearest_matches(&nearest, "none") ||
           fail(writer->problem, "no reason \"%s\"%s", text, nearest_hint(&nearest));
}

/* Each reason has a row of its own on the same bits, and the row that is written last wins. */
static void add_reason_rows(const struct writer *writer, const struct com_signal *literal,
                            const size_t *outputs, const double *raws, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        struct com_signal row = *literal;

        row.only_if_set = outputs[i] != OUTPUTS_MAX;
        row.slot = row.only_if_set ? output_slot(outputs[i]) : SLOT_CONSTANT;
        row.idle_raw = row.only_if_set ? NAN : raws[i];
        row.translations[row.translation_count++] = (struct translation){raws[i], 1, 0};
        /* A value that outranks this one hides it, and so is left untranslated. */
        for (size_t j = 0; j < count; j++) {
            if (j > i || (j < i && outputs[j] == OUTPUTS_MAX)) {
                row.translations[row.translation_count++] = (struct translation){raws[j], 0, 0};
            }
        }
        message_add_signal(writer->message, &row);
    }
}

static bool bind_reasons(const struct writer *writer)
{
    const struct map_rule *rule = writer->binding.rule;
    size_t outputs[BINDING_TRANSLATIONS_MAX];
    double raws[BINDING_TRANSLATIONS_MAX];
    bool listed[OUTPUTS_MAX + 1] = {false};
    struct com_signal literal;

    if (!make_literal_row(writer, &literal)) {
        return false;
    }
    for (size_t i = 0; i < rule->translate_line_count; i++) {
        const struct ini_entry *line = rule->translate_lines[i];

        if (!read_reason_line(writer, &literal, line->value, &outputs[i], &raws[i]) ||
            (listed[outputs[i]] &&
             !fail(writer->problem, "this reason is translated twice; keep one"))) {
            return fail_in(writer->problem, writer->binding.map_name, line->line);
        }
        listed[outputs[i]] = true;
    }
    if (!listed[OUTPUTS_MAX]) {
        fail(writer->problem, "reasons needs a map with lines like translate = ReasonCoolant -> 4, "
                              "and translate = none -> 0");
        return fail_in_origin(writer);
    }
    for (size_t output = 0; output < output_count; output++) {
        if (output_infos[output].role == SHOWS_REASON && !listed[output]) {
            tell_user("%s: notice: %s has no translation, so it is sent as none",
                      writer->output->origin, output_infos[output].name);
        }
    }
    add_reason_rows(writer, &literal, outputs, raws, rule->translate_line_count);
    return true;
}

static bool find_source(const struct node_setup *node, struct nearest *nearest,
                        struct source *source)
{
    for (size_t i = 0; i < output_count; i++) {
        const struct output_info *info = &output_infos[i];

        if (nearest_matches(nearest, info->name)) {
            *source = (struct source){
                info->name, output_slot(i), QUANTITY_STATE, !is_percentage(info), true,
                0,          info->max};
            return true;
        }
    }
    for (uint8_t i = 0; i < node->profile.input_count; i++) {
        const struct input_info *info = &node->profile.inputs[i];

        if (nearest_matches(nearest, info->name)) {
            *source = (struct source){info->name,     i,
                                      info->quantity, info->quantity == QUANTITY_STATE,
                                      false,          info->valid_min,
                                      info->valid_max};
            return true;
        }
    }
    return false;
}

static bool bind_page(struct writer *writer, const struct node_setup *node)
{
    const char *text = writer->output->source;
    struct nearest nearest = nearest_to(text);
    struct com_signal plain;
    struct source source;
    double raw = 0;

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
                       find_described(writer->binding.place.signal, &plain, &nearest, &raw)
                   ? bind_constant(writer)
                   : fail_at(writer->problem, writer->output->origin, 0,
                             "\"%s\" is no output, input or number%s", text,
                             nearest_hint(&nearest));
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
        struct writer writer = {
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
