#include "setup/map/output_writer.h"

#include <math.h>
#include <string.h>

#include "base/units.h"

bool fail_in_origin(const struct output_writer *writer)
{
    return fail_in(writer->problem, writer->output->origin, 0);
}

void row_reach(const struct com_signal *row, double *low, double *high)
{
    double one_end = com_signal_value_of(row, signal_nearest_raw(&row->layout, -INFINITY));
    double other_end = com_signal_value_of(row, signal_nearest_raw(&row->layout, INFINITY));

    *low = fmax(row->min, fmin(one_end, other_end));
    *high = fmin(row->max, fmax(one_end, other_end));
}

bool row_holds(const struct com_signal *row, double value, bool exactly)
{
    double written = com_signal_value_of(row, com_signal_raw_of(row, value));

    return com_signal_holds(row, value, exactly) && written >= row->min && written <= row->max;
}

bool fail_to_hold(const struct output_writer *writer, const struct com_signal *row, double value)
{
    double low = 0;
    double high = 0;

    row_reach(row, &low, &high);
    return fail(writer->problem,
                "%s cannot hold the value %g, only %g to %g in steps of %g; in a map, [%s] can "
                "scale or translate it, or correct a wrong range",
                writer->output->name, value, low, high, fabs(row->layout.factor),
                writer->output->name);
}

bool find_described(const struct dbc_signal *signal, struct nearest *nearest, uint64_t *raw)
{
    for (size_t i = 0; i < signal->value_count; i++) {
        if (nearest_matches(nearest, signal->values[i].description)) {
            return described_raw(signal, i, raw);
        }
    }
    return false;
}

static size_t count_named(const struct dbc_signal *signal, const char *name)
{
    size_t count = 0;

    for (size_t i = 0; i < signal->value_count; i++) {
        count += names_match(name, signal->values[i].description);
    }
    return count;
}

bool starts_like_number(const char *text)
{
    return text[0] != '\0' && strchr("+-." G_CSET_DIGITS, text[0]) != NULL;
}

/* No double tells such a number from its neighbours, so it goes into the bits as it is. */
static bool take_long_number(const struct output_writer *writer, const struct com_signal *row,
                             struct exact_number number, uint64_t *raw)
{
    if (row->layout.factor != 1 || row->layout.offset != 0) {
        return fail(writer->problem,
                    "%s has a factor or an offset, and this number is too long to scale exactly",
                    writer->output->name);
    }
    return (raw_of_number(&row->layout, number, raw) && number.rounded >= row->min &&
            number.rounded <= row->max) ||
           fail_to_hold(writer, row, number.rounded);
}

bool parse_literal(const struct output_writer *writer, const struct com_signal *row,
                   const char *text, uint64_t *raw)
{
    const struct dbc_signal *signal = writer->binding.place.signal;
    struct problem *problem = writer->problem;
    struct nearest nearest = nearest_to(text);
    struct unit unit = {QUANTITY_STATE, 1, 0};
    double value = 0;

    if (!parse_number(text, &value, problem)) {
        if (find_described(signal, &nearest, raw)) {
            return count_named(signal, text) == 1 ||
                   fail(problem, "%s has several values named \"%s\"; give its number",
                        writer->output->name, text);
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
    if (is_signed_flag(signal) && fabs(value) == 1) {
        *raw = 1;
        return true;
    }
    struct exact_number number = exact_number_in(text, value);
    bool is_plain = row->layout.factor == 1 && row->layout.offset == 0;

    if (row->layout.type != SIGNAL_FLOAT && fabs(value) >= WHOLE_DOUBLE_MAX &&
        (is_plain || number.excess != 0)) {
        return take_long_number(writer, row, number, raw);
    }
    *raw = com_signal_raw_of(row, value);
    return row_holds(row, value, row->layout.factor == 1 && unit.quantity == QUANTITY_STATE) ||
           fail_to_hold(writer, row, value);
}

bool make_literal_row(const struct output_writer *writer, struct com_signal *row)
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
