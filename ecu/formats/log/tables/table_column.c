#include "formats/log/tables/table_column.h"

#include <string.h>

#include "core/can/signal.h"
#include "formats/log/tables/cells.h"
#include "formats/log/text/words.h"

static bool is_unit_of(const struct input_info *input, const char *text)
{
    struct problem ignored;
    struct unit unit;

    if (input->quantity != QUANTITY_STATE) {
        return parse_unit(text, input->quantity, &unit, &ignored);
    }
    return word_is((struct word){text, strlen(text)},
                   "on/off|off/on|yes/no|true/false|0/1|1/"
                   "0|bool|boolean|bit|flag|state|status|switch|enum|raw|none");
}

enum column_fit column_fit(const struct table_column *column, const char *heading_text,
                           const char *stated)
{
    if (column->input == NULL || *heading_text == '\0' || column_number(column) > 0) {
        return FITS_NOT;
    }
    if (headings_match(column->name, heading_text)) {
        return strcmp(column->name, heading_text) == 0 ? FITS_EXACTLY : FITS_BUT_FOR_SPELLING;
    }
    g_auto(heading) ours = heading_of(column->name);
    g_auto(heading) theirs = heading_of(heading_text);

    if (headings_match(ours.name, heading_text)) {
        return is_unit_of(column->input, ours.unit) ? FITS_BUT_FOR_UNIT : FITS_NOT;
    }
    if (!headings_match(column->name, theirs.name)) {
        return FITS_NOT;
    }
    if (is_unit_of(column->input, theirs.unit)) {
        return FITS_BUT_FOR_UNIT;
    }
    /* Where the unit stands elsewhere, the "(B)" of a second sensor is part of its name. */
    return cell_is_blank(stated) || strcmp(stated, theirs.unit) == 0 ? FITS_BUT_FOR_ODD_UNIT
                                                                     : FITS_NOT;
}

bool column_unit_fits(const struct table_column *column, const char *heading_text,
                      const char *stated)
{
    g_auto(heading) theirs = heading_of(heading_text);
    const char *text = cell_is_blank(stated) ? theirs.unit : stated;

    return cell_is_blank(text) || is_unit_of(column->input, text);
}

size_t column_number(const struct table_column *column)
{
    if (column->name[0] != '#') {
        return 0;
    }
    g_auto(heading) ours = heading_of(column->name);
    guint64 number = 0;

    g_ascii_string_to_unsigned(g_strchomp(ours.name) + 1, 10, 1, UINT32_MAX, &number, NULL);
    return (size_t)number;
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
    if (*ours.unit != '\0' &&
        (column_number(column) > 0 || headings_match(ours.name, heading_text))) {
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
    static const char *const key_words[] = {"off|no|false", "accessory|acc", "run|on|yes|true",
                                            "start|crank", NULL};
    const char *const *words = is_key(input) ? key_words : switch_words;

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
