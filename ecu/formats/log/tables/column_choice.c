#include "formats/log/tables/column_choice.h"

#include <string.h>

#include "base/names.h"

enum {
    LISTED_BYTES = 400,
};

static const char *likely_coolant(const GPtrArray *names)
{
    for (size_t i = 0; i < names->len; i++) {
        if (g_regex_match_simple("coolant|\\b(ect|clt)\\b", names->pdata[i], G_REGEX_CASELESS, 0)) {
            return names->pdata[i];
        }
    }
    return "HEADING";
}

/* Lists the names that the table has instead. */
static bool fail_for_lack_of(const struct table_column *column, const GPtrArray *names,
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

static bool choose_by_number(const struct table_column *column, struct column_names offered,
                             size_t *index, struct problem *problem)
{
    *index = column_number(column) - 1;
    if (!offered.are_headings) {
        return fail(problem, "this table has one row a reading, so %s needs a name, and not \"%s\"",
                    column->input->name, column->name);
    }
    return *index < offered.names->len ||
           fail(problem, "this table has no column \"%s\" for %s: it has %u", column->name,
                column->input->name, offered.names->len);
}

static bool fail_as_twins(const struct table_column *column, struct column_names offered,
                          size_t one, size_t other, struct problem *problem)
{
    if (!offered.are_headings) {
        return fail(problem, "\"%s\" could be \"%s\" or \"%s\"; give the whole name", column->name,
                    cell_at(offered.names, one), cell_at(offered.names, other));
    }
    return fail(problem,
                "\"%s\" could be column %zu, \"%s\", or column %zu, \"%s\"; give the whole "
                "heading, or the number, as in '#%zu'",
                column->name, one + 1, cell_at(offered.names, one), other + 1,
                cell_at(offered.names, other), one + 1);
}

bool choose_column(const struct table_column *column, struct column_names offered,
                   struct log_reading *reading, size_t *index, struct problem *problem)
{
    enum column_fit best = FITS_NOT;
    size_t rival = NO_COLUMN;
    const char *unfit = NULL;

    if (column_number(column) > 0) {
        return choose_by_number(column, offered, index, problem);
    }
    *index = NO_COLUMN;
    for (size_t i = 0; i < offered.names->len; i++) {
        const char *name = cell_at(offered.names, i);
        enum column_fit fit = column_fit(column, name, cell_at(offered.units, i));

        if (fit != FITS_NOT && !column->is_needed &&
            !column_unit_fits(column, name, cell_at(offered.units, i))) {
            unfit = name;
        } else if (fit > best) {
            best = fit;
            *index = i;
            rival = NO_COLUMN;
        } else if (fit == best && fit != FITS_NOT) {
            rival = i;
        }
    }
    if (*index != NO_COLUMN) {
        return rival == NO_COLUMN || fail_as_twins(column, offered, *index, rival, problem);
    }
    if (unfit != NULL) {
        log_warn(reading, "\"%s\" is not taken for %s, which cannot have its unit", unfit,
                 column->input->name);
    }
    if (!column->is_needed) {
        return true;
    }
    fail_for_lack_of(column, offered.names, problem);
    return offered.stacked_line > 0 &&
           fail(problem,
                "%s\n  if its headings take several lines, name one, as in --headings %ld, and a "
                "column by its number: '#N'",
                problem->text, offered.stacked_line);
}

bool find_named_time(struct log_reading *reading, const struct table_rows *rows, size_t *index,
                     struct problem *problem)
{
    static const struct input_info time_info = {.name = "--time", .quantity = QUANTITY_SECONDS};
    struct table_column named = {&time_info, .is_needed = true};

    *index = NO_COLUMN;
    if (reading->request.time_column == NULL) {
        return true;
    }
    g_strlcpy(named.name, reading->request.time_column, sizeof named.name);
    return choose_column(&named, names_in_headings(rows), reading, index, problem);
}
