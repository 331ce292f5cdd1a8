#include "replay/rejections.h"

#include <math.h>

#include "base/units.h"

static const struct {
    const char *words;
    const char *cure; /* for when every frame has this cause */
} causes[CAUSE_COUNT] = {
    [CAUSE_NONE] = {"out of range", NULL},
    [CAUSE_DBC_RANGE] = {"out of the DBC's range", NULL},
    [CAUSE_SHORT_FRAME] = {"short frame",
                           "they end before the signal, so the DBC file is likely another car's"},
    [CAUSE_MARKED] = {"marked as not valid",
                      "if that is a real reading, list it in the input's section of a map, under "
                      "\"available\""},
    [CAUSE_NOT_VOUCHED] = {"its validity signal says no",
                           "check the values that the map accepts for that signal"},
    [CAUSE_UNTRANSLATED] = {"not in the map's translation", "add it to the map's \"translate\""},
    [CAUSE_CHECKSUM] = {"wrong checksum", "the map's scheme or data_id is likely not this car's"},
    [CAUSE_COUNTER] = {"repeated counter", "the map's counter is likely another signal"},
};

const char *cause_words(enum sample_cause cause)
{
    return causes[cause].words;
}

void rejections_add(struct rejections *rejections, struct sample sample)
{
    bool is_number = !isnan(sample.value);
    double raw = sample.layout != NULL ? signal_raw_value(sample.layout, sample.raw) : NAN;

    if (rejections->frames++ == 0 || (is_number && rejections->numbers == 0)) {
        rejections->min = rejections->max = rejections->raw_min = rejections->raw_max = NAN;
    }
    rejections->by_cause[sample.cause]++;
    rejections->numbers += is_number;
    rejections->min = fmin(rejections->min, sample.value);
    rejections->max = fmax(rejections->max, sample.value);
    if (is_number || rejections->numbers == 0) {
        rejections->raw_min = fmin(rejections->raw_min, raw);
        rejections->raw_max = fmax(rejections->raw_max, raw);
    }
}

char *describe_causes(const struct rejections *rejections)
{
    GString *text = g_string_new(NULL);

    for (enum sample_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (rejections->by_cause[cause] > 0) {
            g_string_append_printf(text, "%s%s (%ld)", text->len > 0 ? ", " : "",
                                   causes[cause].words, rejections->by_cause[cause]);
        }
    }
    return g_string_free(text, FALSE);
}

static char *describe_span(double one, double other, const char *unit)
{
    const char *gap = unit[0] != '\0' ? " " : "";

    return one == other
               ? g_strdup_printf("%g%s%s", one, gap, unit)
               : g_strdup_printf("%g to %g%s%s", fmin(one, other), fmax(one, other), gap, unit);
}

static bool are_plausible(const struct input_info *info, double one, double other)
{
    return fmin(one, other) >= info->valid_min && fmax(one, other) <= info->valid_max;
}

/* What the same bits would say with the other sign; NAN if they would say the same. */
static double with_other_sign(const struct com_signal *row, double number)
{
    uint64_t raw = signal_nearest_raw(&row->layout, number);
    struct com_signal other = *row;

    if (row->layout.type == SIGNAL_FLOAT || isnan(number) || row->translation_count > 0 ||
        raw <= signal_all_ones(&row->layout) / 2) {
        return NAN;
    }
    other.layout.type = row->layout.type == SIGNAL_SIGNED ? SIGNAL_UNSIGNED : SIGNAL_SIGNED;
    return com_signal_value_of(&other, raw);
}

static bool is_stuck_at_an_end(const struct rejections *rejections, const struct com_signal *row)
{
    return rejections->raw_min == rejections->raw_max &&
           (rejections->raw_min == signal_nearest_number(&row->layout, INFINITY) ||
            rejections->raw_min == signal_nearest_number(&row->layout, -INFINITY));
}

/* NULL unless the range or the sign is to blame. */
static char *blame_dbc(const struct rejections *rejections, const struct input_info *info,
                       const struct com_signal *row)
{
    const char *unit = unit_symbol(info->quantity);
    double one = with_other_sign(row, rejections->raw_min);
    double other = with_other_sign(row, rejections->raw_max);

    if (rejections->by_cause[CAUSE_DBC_RANGE] > 0 &&
        are_plausible(info, rejections->min, rejections->max)) {
        g_autofree char *range = describe_span(row->min, row->max, unit);

        return g_strdup_printf("only the DBC's range of %s rules that out; if the range is wrong, "
                               "write in a map: [%s] range = none",
                               range, info->name);
    }
    if (!isnan(one + other) && are_plausible(info, one, other) &&
        !is_stuck_at_an_end(rejections, row)) {
        g_autofree char *values = describe_span(one, other, unit);

        return g_strdup_printf(
            "with the other sign that is %s; if the DBC's sign is wrong, write in "
            "a map: [%s] signed = %s",
            values, info->name, row->layout.type == SIGNAL_SIGNED ? "no" : "yes");
    }
    return NULL;
}

static char *blame_other(const struct rejections *rejections, const struct input_info *info,
                         const struct com_signal *row)
{
    if (is_stuck_at_an_end(rejections, row)) {
        return g_strdup(
            "that is the end of the signal's scale, so the sensor has failed, or the car "
            "does not fill the signal in and the DBC file is another model's");
    }
    if (info->quantity == QUANTITY_STATE) {
        return g_strdup_printf("the signal has other states than the input; translate them in a "
                               "map: [%s] translate = ...",
                               info->name);
    }
    g_autofree char *valid =
        describe_span(info->valid_min, info->valid_max, unit_symbol(info->quantity));

    return g_strdup_printf("only %s is valid, so the scale, offset or unit is likely wrong (a map "
                           "can correct each), or the DBC file is another car's",
                           valid);
}

static enum sample_cause commonest_cause(const struct rejections *rejections)
{
    enum sample_cause commonest = CAUSE_NONE;

    for (enum sample_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        commonest =
            rejections->by_cause[cause] > rejections->by_cause[commonest] ? cause : commonest;
    }
    return commonest;
}

void explain_rejections(const struct rejections *rejections, const struct setup *setup,
                        enum input input, bool some_were_valid, GString *text)
{
    const struct input_info *info = &setup->node.profile.inputs[input];
    const struct com_signal *row = input_row(&setup->node.table, input).signal;
    enum sample_cause cause = commonest_cause(rejections);
    g_autofree char *values =
        describe_span(rejections->min, rejections->max, unit_symbol(info->quantity));

    if (is_fed_by_a_table(setup, input)) {
        if (!some_were_valid && rejections->numbers > 0) {
            g_string_append_printf(
                text, "%s reads %s, and only %g to %g is valid; check the column and its unit",
                info->name, values, info->valid_min, info->valid_max);
        }
    } else if (causes[cause].cure == NULL) {
        g_autofree char *blame = blame_dbc(rejections, info, row);

        blame = blame != NULL || some_were_valid ? blame : blame_other(rejections, info, row);
        if (blame != NULL) {
            g_string_append_printf(
                text, "%s reads %s in %s: %s", info->name, values,
                some_were_valid ? "its invalid frames" : "frames that are all invalid", blame);
        }
    } else if (!some_were_valid) {
        g_autofree char *raw = describe_span(rejections->raw_min, rejections->raw_max, "");

        g_string_append_printf(text, "every frame of %s is invalid (%s%s%s); %s", info->name,
                               causes[cause].words,
                               isnan(rejections->raw_min) ? "" : ", raw value ",
                               isnan(rejections->raw_min) ? "" : raw, causes[cause].cure);
    }
}
