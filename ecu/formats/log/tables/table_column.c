#include "formats/log/tables/table_column.h"

#include <string.h>

#include "base/names.h"
#include "core/can/signal.h"
#include "formats/log/tables/cells.h"
#include "formats/log/text/words.h"

enum {
    LISTED_BYTES = 400,
};

enum column_fit column_fit(const struct table_column *column, const char *heading_text)
{
    if (column->input == NULL || *heading_text == '\0') {
        return FITS_NOT;
    }
    if (headings_match(column->name, heading_text)) {
        return FITS_WHOLLY;
    }
    g_auto(heading) ours = heading_of(column->name);
    g_auto(heading) theirs = heading_of(heading_text);

    return headings_match(column->name, theirs.name) || headings_match(ours.name, heading_text)
               ? FITS_BUT_FOR_UNIT
               : FITS_NOT;
}

bool column_unit(const struct table_column *column, const char *heading_text, const char *stated,
                 struct log_reading *reading, struct unit *unit, struct problem *problem)
{
    const struct input_info *input = column->input;
    const char *symbol = unit_symbol(input->quantity);
    g_auto(heading) ours = heading_of(column->name);
    g_auto(heading) theirs = heading_of(heading_text);
    const char *text = cell_is_blank(stated) ? theirs.unit : stated;

    *unit = (struct unit){input->quantity, 1, 0};
    if (*ours.unit != '\0' && headings_match(ours.name, heading_text)) {
        text = ours.unit;
    }
    if (input->quantity == QUANTITY_STATE) {
        return true;
    }
    if (*text == '\0') {
        log_warn(reading,
                 "\"%s\" has no unit, and is taken as %s; to state another, add it, as in "
                 "--input %s=\"%s (%s)\"",
                 heading_text, symbol, input->name, heading_text, symbol);
        return true;
    }
    return parse_unit(text, input->quantity, unit, problem) ||
           fail(problem,
                "in \"%s\", %s; if it is right for %s, state its unit: --input %s=\"%s (%s)\"",
                heading_text, problem->text, input->name, input->name, heading_text, symbol);
}

static bool read_state(const struct input_info *input, const char *cell, double *value)
{
    static const char *const switch_words[] = {"off|no|false|inactive", "on|yes|true|active", NULL};
    static const char *const key_words[] = {"off", "accessory|acc", "run|on", "start|crank", NULL};
    const char *const *words = input->valid_max == IGNITION_START ? key_words : switch_words;

    for (size_t state = 0; words[state] != NULL; state++) {
        if (word_is((struct word){cell, strlen(cell)}, words[state])) {
            *value = (double)state;
            return true;
        }
    }
    return false;
}

bool column_value(const struct table_column *column, struct unit unit, const char *cell,
                  char decimal_mark, double *value, struct problem *problem)
{
    const struct input_info *input = column->input;
    struct cell_number number;

    if (input->quantity == QUANTITY_STATE && read_state(input, cell, value)) {
        return true;
    }
    if (!cell_number(cell, decimal_mark, &number) ||
        (*number.unit != '\0' && !parse_unit(number.unit, input->quantity, &unit, problem))) {
        return fail(problem, "\"%.40s\" is no value of %s", cell, input->name);
    }
    *value = without_float_noise(number.value * unit.factor + unit.offset);

    /* 90.125 degC can only be decimals. 1.323 kPa could as well be thousands. */
    double in_thousands = number.value * 1000 * unit.factor + unit.offset;

    return number.doubtful == 0 || in_thousands > input->valid_max ||
           in_thousands < input->valid_min ||
           fail(problem,
                "the \"%c\" in %s could mark thousands or decimals; export the table without "
                "digit grouping",
                number.doubtful, cell);
}

static const char *likely_coolant(const GPtrArray *names)
{
    for (size_t i = 0; i < names->len; i++) {
        if (g_regex_match_simple("coolant|\\b(ect|clt)\\b", names->pdata[i], G_REGEX_CASELESS, 0)) {
            return names->pdata[i];
        }
    }
    return "HEADING";
}

bool fail_for_lack_of(const struct table_column *column, const GPtrArray *names,
                      struct problem *problem)
{
    const char *input = column->input->name;
    g_autoptr(GString) list = g_string_new(NULL);
    struct nearest nearest = nearest_to(column->name);

    for (size_t i = 0; i < names->len; i++) {
        nearest_offer(&nearest, names->pdata[i]);
        if (list->len < LISTED_BYTES) {
            g_string_append_printf(list, " \"%.80s\"", (const char *)names->pdata[i]);
            g_string_append(list, list->len >= LISTED_BYTES && i + 1 < names->len ? " ..." : "");
        }
    }
    if (strcmp(column->name, input) != 0) {
        return fail(problem, "this table has no \"%s\" for %s%s\n  it has%s", column->name, input,
                    nearest_hint(&nearest), list->str);
    }
    return fail(problem,
                "this table of values has no %s; name its heading, as in --input %s=\"%s\"\n"
                "  it has%s",
                input, input, likely_coolant(names), list->str);
}
