#include "setup/map/output_translation.h"

#include <math.h>

#include "setup/map/row_parts.h"
#include "setup/map/table_builder.h"

struct translations {
    struct translation items[BINDING_TRANSLATIONS_MAX];
    size_t count;
};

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

static bool read_translation(const struct output_writer *writer, const struct output_source *source,
                             const struct com_signal *literal, const char *line,
                             struct translations *list)
{
    g_autofree char *text = g_strdup(line);
    const char *theirs = split_translation(text, writer->problem);
    struct number_ranges ours = {0};
    uint64_t raw = 0;

    if (theirs == NULL || !parse_raw_ranges(text, &ours, writer->problem) ||
        !parse_literal(writer, literal, theirs, &raw)) {
        return false;
    }
    for (size_t i = 0; i < ours.count; i++) {
        double low = ours.ranges[i].low.rounded;
        double high = ours.ranges[i].high.rounded;

        if (low < source->min || high > source->max) {
            return fail(writer->problem,
                        "%s runs from %g to %g; its values stand left of the arrow", source->name,
                        source->min, source->max);
        }
        for (size_t j = 0; j < list->count; j++) {
            const struct translation *other = &list->items[j];

            if (low <= other->value + other->span && high >= other->value) {
                return fail(writer->problem, "%g is translated twice; keep one",
                            fmax(low, other->value));
            }
        }
        if (list->count == BINDING_TRANSLATIONS_MAX) {
            return fail(writer->problem, "this is over the limit of %d translations",
                        BINDING_TRANSLATIONS_MAX);
        }
        list->items[list->count++] = (struct translation){raw, low, high - low};
    }
    return true;
}

bool bind_translated(const struct output_writer *writer, const struct output_source *source)
{
    const struct map_rule *rule = writer->binding.rule;
    struct translations list = {0};
    struct com_signal row;

    if (!make_literal_row(writer, &row)) {
        return false;
    }
    for (size_t i = 0; i < rule->translate_line_count; i++) {
        if (!read_translation(writer, source, &row, rule->translate_lines[i]->value, &list)) {
            return fail_in(writer->problem, writer->binding.map_name,
                           rule->translate_lines[i]->line);
        }
    }
    row_set_translations(&row, list.items, list.count);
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

/* OUTPUTS_MAX stands for "none". */
static bool read_reason_line(const struct output_writer *writer, const struct com_signal *literal,
                             const char *line, size_t *output, uint64_t *raw)
{
    g_autofree char *text = g_strdup(line);
    const char *theirs = split_translation(text, writer->problem);
    struct nearest nearest = nearest_to(g_strstrip(text));

    if (theirs == NULL || !parse_literal(writer, literal, theirs, raw)) {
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
static void add_reason_rows(const struct output_writer *writer, const struct com_signal *literal,
                            const size_t *outputs, const uint64_t *raws, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        struct com_signal row = *literal;
        struct translations list = {{{raws[i], 1, 0}}, 1};

        row.only_if_set = outputs[i] != OUTPUTS_MAX;
        row.slot = row.only_if_set ? output_slot(outputs[i]) : SLOT_CONSTANT;
        row.has_idle = !row.only_if_set;
        row.idle_raw = raws[i];
        /* A value that outranks this one hides it, and so is left untranslated. */
        for (size_t j = 0; j < count; j++) {
            if (j > i || (j < i && outputs[j] == OUTPUTS_MAX)) {
                list.items[list.count++] = (struct translation){raws[j], 0, 0};
            }
        }
        row_set_translations(&row, list.items, list.count);
        message_add_signal(writer->message, &row);
    }
}

bool bind_reasons(const struct output_writer *writer)
{
    const struct map_rule *rule = writer->binding.rule;
    size_t outputs[BINDING_TRANSLATIONS_MAX];
    uint64_t raws[BINDING_TRANSLATIONS_MAX];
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
