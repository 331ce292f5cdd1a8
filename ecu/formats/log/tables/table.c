#include "formats/log/tables/table.h"

#include <string.h>

#include "formats/log/tables/table_time.h"

#define NO_COLUMN SIZE_MAX

enum {
    NAMES_KEPT = 1024,
};

/* What the table has for one input. */
struct found_column {
    size_t index;      /* where its values are */
    char *stated_unit; /* what `unit` was worked out from; NULL until the input is found */
    struct unit unit;
    double value; /* in this row */
};

struct table {
    struct log_reading *reading;
    struct table_layout layout;
    struct table_time time;
    struct problem problem;

    GPtrArray *headings;
    GPtrArray *units; /* a row under the headings; empty if there is none */
    size_t time_column;
    struct found_column found[TABLE_COLUMN_COUNT];

    /* These are for a table with one row a reading. */
    size_t name_column; /* NO_COLUMN in any other */
    size_t value_column;
    size_t unit_column;
    GPtrArray *names;
    GHashTable *inputs_by_name;

    GString *line;
    GPtrArray *cells;
    int64_t time_us;
    unsigned unread_inputs; /* of this row, one bit each */
};

void table_start(struct dialect *dialect, const struct table_layout *layout)
{
    struct table *table = dialect->state = g_new0(struct table, 1);

    table->reading = dialect->reading;
    table->layout = *layout;
    table->time =
        (struct table_time){.reading = dialect->reading, .decimal_mark = layout->decimal_mark};
    table->headings = g_ptr_array_new_with_free_func(g_free);
    table->units = g_ptr_array_new_with_free_func(g_free);
    table->names = g_ptr_array_new_with_free_func(g_free);
    table->inputs_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, NULL);
    table->line = g_string_new(NULL);
    table->cells = g_ptr_array_new();
}

static void clear(struct dialect *dialect)
{
    struct table *table = dialect->state;

    for (size_t input = 0; input < TABLE_COLUMN_COUNT; input++) {
        g_free(table->found[input].stated_unit);
    }
    g_ptr_array_unref(table->headings);
    g_ptr_array_unref(table->units);
    g_ptr_array_unref(table->names);
    g_hash_table_unref(table->inputs_by_name);
    g_string_free(table->line, TRUE);
    g_ptr_array_unref(table->cells);
    g_free(table);
}

static void keep_cells(const struct table *table, GPtrArray *kept)
{
    g_ptr_array_set_size(kept, 0);
    for (size_t i = 0; i < table->cells->len; i++) {
        g_ptr_array_add(kept, g_strdup(cell_at(table->cells, i)));
    }
}

/* The best fit among the headings; NO_COLUMN for none. It fails if two fit equally well. */
static bool find_column(struct table *table, const struct table_column *column, size_t *index)
{
    enum column_fit best = FITS_NOT;
    size_t rival = NO_COLUMN;

    *index = NO_COLUMN;
    for (size_t i = 0; i < table->headings->len; i++) {
        enum column_fit fit = column_fit(column, cell_at(table->headings, i));

        if (fit > best) {
            best = fit;
            *index = i;
            rival = NO_COLUMN;
        } else if (fit == best && fit != FITS_NOT) {
            rival = i;
        }
    }
    if (rival != NO_COLUMN) {
        return fail(&table->problem,
                    "\"%s\" could be column %zu, \"%s\", or column %zu, \"%s\"; give the whole "
                    "heading, or rename one",
                    column->name, *index + 1, cell_at(table->headings, *index), rival + 1,
                    cell_at(table->headings, rival));
    }
    return *index != NO_COLUMN || !column->is_needed ||
           fail_for_lack_of(column, table->headings, &table->problem);
}

static bool looks_like_time(const char *heading_text)
{
    return g_regex_match_simple("time|zeit|second|date|offset|^t\\b", heading_text,
                                G_REGEX_CASELESS, 0);
}

static bool find_time(struct table *table)
{
    static const struct input_info time_info = {.name = "--time"};
    const struct log_request *request = &table->reading->request;
    struct table_column named = {&time_info, .is_needed = true};
    struct problem ignored;
    struct unit unit;

    if (request->time_column != NULL) {
        g_strlcpy(named.name, request->time_column, sizeof named.name);
        if (!find_column(table, &named, &table->time_column)) {
            return false;
        }
    } else if (!looks_like_time(cell_at(table->headings, 0))) {
        log_warn(table->reading,
                 "its first column, \"%s\", is taken as the time; if it is not, add --time COLUMN",
                 cell_at(table->headings, 0));
    }
    g_auto(heading) parts = heading_of(cell_at(table->headings, table->time_column));

    if (request->time_unit_ns != 0) {
        table->time.unit_s = (double)request->time_unit_ns / NS_PER_S;
    } else if (parse_unit(cell_at(table->units, table->time_column), QUANTITY_SECONDS, &unit,
                          &ignored) ||
               parse_unit(parts.unit, QUANTITY_SECONDS, &unit, &ignored) ||
               parse_unit(parts.name, QUANTITY_SECONDS, &unit, &ignored)) {
        table->time.unit_s = unit.factor;
    }
    return true;
}

static bool take_unit(struct table *table, size_t input, const char *name, const char *stated)
{
    struct found_column *found = &table->found[input];

    if (g_strcmp0(found->stated_unit, stated) == 0) {
        return true;
    }
    g_free(found->stated_unit);
    found->stated_unit = g_strdup(stated);
    return column_unit(&table->reading->columns[input], name, stated, table->reading, &found->unit,
                       &table->problem);
}

static bool find_input_column(struct table *table, size_t input)
{
    const struct table_column *column = &table->reading->columns[input];
    size_t *index = &table->found[input].index;

    g_clear_pointer(&table->found[input].stated_unit, g_free);
    if (!find_column(table, column, index)) {
        return false;
    }
    if (*index == table->time_column) {
        return fail(&table->problem, "\"%s\" is in the place of the time; add --time COLUMN",
                    cell_at(table->headings, *index));
    }
    return *index == NO_COLUMN ||
           take_unit(table, input, cell_at(table->headings, *index), cell_at(table->units, *index));
}

static bool take_headings(struct table *table)
{
    const GPtrArray *headings = table->headings;

    table->name_column =
        column_headed(headings, "name|pid|signal|parameter|sensor|channel|variable");
    table->value_column = column_headed(headings, "value");
    table->unit_column = column_headed(headings, "unit|units");
    if (table->name_column == headings->len || table->value_column == headings->len) {
        table->name_column = NO_COLUMN;
    }
    bool done = find_time(table);

    for (size_t input = 0; done && table->name_column == NO_COLUMN && input < TABLE_COLUMN_COUNT;
         input++) {
        done = find_input_column(table, input);
    }
    return done;
}

/* Each name comes thousands of times, so its inputs are looked up once. */
static unsigned inputs_named(struct table *table, const char *name)
{
    unsigned inputs = 0;
    void *known;

    if (g_hash_table_lookup_extended(table->inputs_by_name, name, NULL, &known)) {
        return GPOINTER_TO_UINT(known);
    }
    for (size_t input = 0; input < TABLE_COLUMN_COUNT; input++) {
        inputs |= (unsigned)(column_fit(&table->reading->columns[input], name) != FITS_NOT)
                  << input;
    }
    if (table->names->len < NAMES_KEPT && strlen(name) < sizeof table->reading->columns->name) {
        char *kept = g_strdup(name);

        g_ptr_array_add(table->names, kept);
        g_hash_table_insert(table->inputs_by_name, kept, GUINT_TO_POINTER(inputs));
    }
    return inputs;
}

/* Returns LINE_FRAME if nothing is wrong, whether or not the row has a reading. */
static enum line_kind read_values(struct table *table)
{
    const char *name = cell_at(table->cells, table->name_column);
    unsigned named = table->name_column != NO_COLUMN ? inputs_named(table, name) : 0;
    unsigned inputs = 0;

    for (size_t input = 0; input < TABLE_COLUMN_COUNT; input++) {
        struct found_column *found = &table->found[input];
        size_t in_row = (named >> input & 1) != 0 ? table->value_column : NO_COLUMN;
        const char *cell =
            cell_at(table->cells, table->name_column != NO_COLUMN ? in_row : found->index);

        if (cell_is_blank(cell)) {
            continue;
        }
        if (named != 0 &&
            !take_unit(table, input, name, cell_at(table->cells, table->unit_column))) {
            return LINE_REFUSED;
        }
        if (!column_value(&table->reading->columns[input], found->unit, cell,
                          table->layout.decimal_mark, &found->value, &table->problem)) {
            return LINE_BAD;
        }
        inputs |= 1U << input;
    }
    table->unread_inputs = inputs;
    return LINE_FRAME;
}

static bool read_more(struct dialect *dialect, struct log_entry *entry)
{
    struct table *table = dialect->state;

    if (table->unread_inputs == 0) {
        return false;
    }
    unsigned input = (unsigned)g_bit_nth_lsf(table->unread_inputs, -1);

    table->unread_inputs &= ~(1U << input);
    *entry = (struct log_entry){
        .time_us = table->time_us,
        .frame = {.id = TABLE_FIRST_ID + input, .extended = true, .length = FRAME_CLASSIC_BYTES}};
    signal_encode(&TABLE_VALUE, entry->frame.data, table->found[input].value);
    return true;
}

static enum line_kind read_row(struct dialect *dialect, struct log_entry *entry)
{
    struct table *table = dialect->state;
    const char *time_cell = cell_at(table->cells, table->time_column);

    /* Apps write their headings again when a trip resumes, perhaps with other columns. */
    if (strcmp(time_cell, cell_at(table->headings, table->time_column)) == 0 &&
        could_be_headings(table->cells)) {
        keep_cells(table, table->headings);
        return take_headings(table) ? LINE_OTHER : LINE_REFUSED;
    }
    if (table->cells->len > table->headings->len) {
        return frame_unless(dialect, "it has more cells than there are headings");
    }
    const char *flaw = table_time_read(&table->time, time_cell, &table->time_us);

    if (flaw != NULL) {
        return frame_unless(dialect, flaw);
    }
    enum line_kind kind = read_values(table);

    return kind != LINE_FRAME || read_more(dialect, entry) ? kind : LINE_OTHER;
}

static enum line_kind read_line(struct dialect *dialect, const char *line, struct log_entry *entry)
{
    struct table *table = dialect->state;
    const struct table_layout *layout = &table->layout;
    long number = table->reading->position.line;

    if (table->reading->columns == NULL) {
        dialect->flaw = "it is a table of decoded values, with no CAN frames; replay it by itself, "
                        "or with other tables";
        return LINE_REFUSED;
    }
    dialect->flaw = table->problem.text;
    cells_split(g_string_assign(table->line, line)->str, layout->separator, table->cells);
    if (number == layout->headings_line || number == layout->units_line) {
        keep_cells(table, number == layout->headings_line ? table->headings : table->units);
    }
    if (number == layout->headings_line && layout->title_lines > 0) {
        log_warn(table->reading, "its headings are on line %ld; what is above is taken as a title",
                 number);
    }
    if (number == MAX(layout->headings_line, layout->units_line) && !take_headings(table)) {
        return LINE_REFUSED;
    }
    bool is_section = table->cells->len == 1 && *line == '['; /* such as "[Channel Data]" */

    return number <= MAX(layout->headings_line, layout->units_line) || table->cells->len == 0 ||
                   is_section
               ? LINE_OTHER
               : read_row(dialect, entry);
}

static void at_end(struct dialect *dialect)
{
    struct table *table = dialect->state;

    for (size_t input = 0; table->names->len > 0 && input < TABLE_COLUMN_COUNT; input++) {
        const struct table_column *column = &table->reading->columns[input];

        if (column->is_needed && table->found[input].stated_unit == NULL) {
            fail_for_lack_of(column, table->names, &table->problem);
            dialect->flaw = table->problem.text;
            return;
        }
    }
}

const struct line_format table_lines = {
    .read_line = read_line, .read_more = read_more, .at_end = at_end, .clear = clear};
