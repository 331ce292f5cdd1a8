#include "formats/log/tables/table.h"

#include <math.h>
#include <string.h>

#include "formats/log/tables/column_choice.h"
#include "formats/log/tables/table_survey.h"

/* Rows that feed no input still show how long the log is. Where they go on for longer than this, an
 * empty frame marks their time. */
#define UNMARKED_MAX_US (10 * US_PER_S)
#define MARK_ID (TABLE_FIRST_ID + TABLE_COLUMN_COUNT)

/* How far the time of an input's own group of columns may be from the table's. */
#define OWN_TIME_SLACK_S 2

/* What the table has for one input. */
struct found_column {
    char *name;        /* NULL if it has nothing */
    size_t index;      /* of that name, among the headings or the survey's names */
    size_t own_time;   /* a column before it with the time's heading, if that is not the time */
    char *stated_unit; /* what `unit` was worked out from */
    struct unit unit;
    bool one_is_run; /* a key that is only ever 0 or 1 */
    double value;    /* in this row */
};

struct table {
    struct log_reading *reading;
    struct table_rows rows;
    struct table_survey survey;
    struct table_time time;
    struct problem problem;
    struct found_column found[TABLE_COLUMN_COUNT];

    int64_t time_us;        /* of this row */
    unsigned unread_inputs; /* of this row, one bit each */
    bool has_rows;
    bool has_given;
    int64_t given_us; /* of the last frame, or until there is one, of the first row */
    bool is_marking;  /* the last frame was a mark */
};

void table_start(struct dialect *dialect, const struct table_layout *layout)
{
    struct table *table = dialect->state = g_new0(struct table, 1);

    table->reading = dialect->reading;
    table_rows_start(&table->rows, layout);
}

bool table_prepare(struct dialect *dialect, struct lines *lines, struct problem *problem)
{
    struct table *table = dialect->state;

    if (table->reading->columns == NULL) {
        return fail(problem,
                    "it is a table of decoded values, with no CAN frames; replay it by itself, "
                    "or with other tables");
    }
    return table_survey_make(&table->survey, table->reading, &table->rows.layout, lines, problem);
}

static void clear(struct dialect *dialect)
{
    struct table *table = dialect->state;

    for (size_t input = 0; input < TABLE_COLUMN_COUNT; input++) {
        g_free(table->found[input].name);
        g_free(table->found[input].stated_unit);
    }
    table_rows_clear(&table->rows);
    table_survey_clear(&table->survey);
    g_free(table);
}

static bool take_unit(struct table *table, size_t input, const char *stated)
{
    struct found_column *found = &table->found[input];

    if (g_strcmp0(found->stated_unit, stated) == 0) {
        return true;
    }
    g_free(found->stated_unit);
    found->stated_unit = g_strdup(stated);
    return column_unit(&table->reading->columns[input], found->name, stated, table->reading,
                       &found->unit, &table->problem);
}

/* Returns false if its values show that it is something else by the same name. */
static bool take_states(struct table *table, size_t input, const char *name)
{
    const struct table_column *column = &table->reading->columns[input];
    struct series series = table_survey_series(&table->survey, name);

    if (!column->is_needed && series.odd_numbers * 10 > series.numbers) {
        log_warn(table->reading, "\"%s\" is not taken for %s, which cannot have its values", name,
                 column->input->name);
        return false;
    }
    table->found[input].one_is_run =
        is_key(column->input) && series.numbers > 0 && !series.exceeds_one;
    return true;
}

static bool find_input(struct table *table, size_t input, struct column_names offered)
{
    const struct table_column *column = &table->reading->columns[input];
    struct found_column *found = &table->found[input];
    g_autofree char *earlier = g_steal_pointer(&found->name);

    g_clear_pointer(&found->stated_unit, g_free);
    if (!choose_column(column, offered, table->reading, &found->index, &table->problem)) {
        return false;
    }
    const char *name = cell_at(offered.names, found->index);

    if (found->index == NO_COLUMN || !take_states(table, input, name)) {
        return true;
    }
    if (column_number(column) > 0 && earlier != NULL && strcmp(earlier, name) != 0) {
        return fail(&table->problem,
                    "column %s was \"%s\", and from here on is \"%s\"; name it by its heading",
                    column->name, earlier, name);
    }
    found->name = g_strdup(name);
    return !offered.are_headings || take_unit(table, input, cell_at(offered.units, found->index));
}

/* Some tools give each group of columns a time of its own, all with the same heading. */
static size_t time_before(const struct table *table, size_t index, size_t time_column)
{
    const GPtrArray *headings = table->rows.headings;

    while (!is_long_table(&table->rows) && index != NO_COLUMN && index-- > 0) {
        if (strcmp(cell_at(headings, index), cell_at(headings, time_column)) == 0) {
            return index;
        }
    }
    return time_column;
}

static void say_which_time(const struct table *table, const struct time_column *best)
{
    if (!best->is_named_as_time) {
        log_warn(table->reading,
                 "its first column, \"%s\", is taken as the time; if it is not, add --time COLUMN",
                 best->heading);
    } else if (best->time.column > 0) {
        log_warn(table->reading,
                 "column %zu, \"%s\", is taken as the time; if it is not, add --time COLUMN",
                 table->time.column + 1, best->heading);
    }
}

static bool find_time(struct table *table)
{
    const struct table_rows *rows = &table->rows;
    bool is_first = table->time.reading == NULL;
    size_t index;

    if (!find_named_time(table->reading, rows, &index, &table->problem)) {
        return false;
    }
    if (table->survey.times.count == 0) {
        return fail(&table->problem, "its first headings cannot be read");
    }
    const struct time_column *best = time_columns_best(&table->survey.times);
    bool is_named = index != NO_COLUMN;

    if (!is_named && strcmp(cell_at(rows->headings, best->time.column), best->heading) != 0) {
        return fail(&table->problem,
                    "the time, \"%s\", has moved in these headings; add --time COLUMN",
                    best->heading);
    }
    index = is_named
                ? index
                : time_before(table, table->found[INPUT_COOLANT_TEMP].index, best->time.column);
    table_time_choose(&table->time, table->reading, rows, index);
    if (is_first && !is_named) {
        say_which_time(table, best);
    }
    return !is_first || !best->time.guessed_unit || best->rises == 0 ||
           table_time_settle_unit(&table->time, in_seconds(best->first_us), usual_step_s(best),
                                  (size_t)best->rises, &table->problem);
}

static GPtrArray *copy_of(const GPtrArray *cells)
{
    GPtrArray *copy = g_ptr_array_new_with_free_func(g_free);

    for (size_t i = 0; i < cells->len; i++) {
        g_ptr_array_add(copy, g_strdup(cell_at(cells, i)));
    }
    return copy;
}

static bool take_headings(struct table *table)
{
    const struct table_rows *rows = &table->rows;
    struct column_names offered =
        is_long_table(rows)
            ? (struct column_names){.names = table->survey.names, .units = table->survey.units}
            : names_in_headings(rows);
    struct table_names *wanted = table->reading->wanted_names;

    if (wanted != NULL && wanted->names == NULL) {
        *wanted = (struct table_names){copy_of(offered.names), copy_of(offered.units),
                                       offered.are_headings};
    }
    if (table->time.reading == NULL && rows->layout.title_lines > 0 &&
        table->reading->request.headings_line == 0) {
        log_warn(table->reading, "its headings are on line %ld; what is above is taken as a title",
                 rows->layout.headings_line);
    }
    for (size_t input = 0; input < TABLE_COLUMN_COUNT; input++) {
        if (!find_input(table, input, offered)) {
            return false;
        }
    }
    if (!find_time(table)) {
        return false;
    }
    for (struct found_column *found = table->found; found < table->found + TABLE_COLUMN_COUNT;
         found++) {
        if (found->name != NULL && offered.are_headings && found->index == table->time.column) {
            return fail(&table->problem, "\"%s\" is in the place of the time; add --time COLUMN",
                        found->name);
        }
        found->own_time = time_before(table, found->index, table->time.column);
    }
    return true;
}

static bool check_own_time(struct table *table, const struct found_column *found)
{
    if (found->own_time == table->time.column) {
        return true;
    }
    struct table_time own = table->time;
    int64_t time_us;

    own.column = found->own_time;
    return (table_time_read(&own, table->rows.cells, &time_us) == NULL &&
            fabs(in_seconds(time_us - table->time_us)) <= OWN_TIME_SLACK_S) ||
           fail(&table->problem,
                "\"%s\" has a time of its own, in column %zu, which is not that of column %zu; "
                "export the table with one time for each row",
                found->name, own.column + 1, table->time.column + 1);
}

/* "" if the row has nothing for it. */
static const char *cell_for(const struct table_rows *rows, const struct found_column *found)
{
    if (found->name == NULL || !is_long_table(rows)) {
        return cell_at(rows->cells, found->name != NULL ? found->index : NO_COLUMN);
    }
    return strcmp(cell_at(rows->cells, rows->name_column), found->name) == 0
               ? cell_at(rows->cells, rows->value_column)
               : "";
}

/* Returns LINE_FRAME if nothing is wrong, whether or not the row has a reading. */
static enum line_kind read_values(struct table *table)
{
    const struct table_rows *rows = &table->rows;
    unsigned inputs = 0;

    for (size_t input = 0; input < TABLE_COLUMN_COUNT; input++) {
        struct found_column *found = &table->found[input];
        const char *cell = cell_for(rows, found);

        if (cell_is_blank(cell)) {
            continue;
        }
        if (is_long_table(rows) ? !take_unit(table, input, cell_at(rows->cells, rows->unit_column))
                                : !check_own_time(table, found)) {
            return LINE_REFUSED;
        }
        if (!column_value(&table->reading->columns[input], found->unit, cell,
                          rows->layout.decimal_mark, &found->value, &table->problem)) {
            return LINE_BAD;
        }
        if (found->one_is_run && found->value == 1 && !g_ascii_isalpha(*cell)) {
            found->value = IGNITION_RUN;
        }
        inputs |= 1U << input;
    }
    table->unread_inputs = inputs;
    return LINE_FRAME;
}

static void give(struct table *table, int64_t time_us, uint32_t id, struct log_entry *entry)
{
    *entry = (struct log_entry){
        .time_us = time_us, .frame = {.id = id, .extended = true, .length = FRAME_CLASSIC_BYTES}};
    table->has_given = true;
    table->given_us = time_us;
    table->is_marking = id == MARK_ID;
}

static bool read_more(struct dialect *dialect, struct log_entry *entry)
{
    struct table *table = dialect->state;
    int64_t unmarked_us = table->time_us - table->given_us;

    if (!table->has_given && unmarked_us > UNMARKED_MAX_US) {
        give(table, table->given_us, MARK_ID, entry);
        return true;
    }
    if (table->unread_inputs != 0) {
        unsigned input = (unsigned)g_bit_nth_lsf(table->unread_inputs, -1);

        table->unread_inputs &= ~(1U << input);
        give(table, table->time_us, TABLE_FIRST_ID + input, entry);
        signal_encode(&TABLE_VALUE, entry->frame.data, table->found[input].value);
        return true;
    }
    if (unmarked_us > (dialect->has_ended && table->is_marking ? 0 : UNMARKED_MAX_US)) {
        give(table, table->time_us, MARK_ID, entry);
        return true;
    }
    return false;
}

/* Its first cell is empty, or a spreadsheet's error such as "#N/A". */
static bool starts_as_comment(const struct table_rows *rows)
{
    const char *first = cell_at(rows->cells, 0);
    struct cell_number number;

    if (first[0] == '\0') {
        return rows->cells->len > 2 || cell_number(cell_at(rows->cells, 1), 0, &number);
    }
    return rows->cells->len > 1 && g_regex_match_simple("^#[#A-Z/0]+[!?]?$", first, G_REGEX_RAW, 0);
}

static enum line_kind read_row(struct dialect *dialect, struct log_entry *entry)
{
    struct table *table = dialect->state;
    const char *flaw = table_time_read(&table->time, table->rows.cells, &table->time_us);

    if (flaw != NULL) {
        dialect->flaw = flaw;
        return starts_as_comment(&table->rows) ? LINE_BAD_ROW : LINE_BAD;
    }
    table->given_us = table->has_rows ? table->given_us : table->time_us;
    table->has_rows = true;

    enum line_kind kind = read_values(table);

    if (kind == LINE_BAD && starts_as_comment(&table->rows)) {
        return LINE_BAD_ROW;
    }
    return kind != LINE_FRAME || read_more(dialect, entry) ? kind : LINE_OTHER;
}

static enum line_kind read_line(struct dialect *dialect, const char *line, struct log_entry *entry)
{
    struct table *table = dialect->state;

    dialect->flaw = table->problem.text;
    switch (table_rows_take(&table->rows, table->reading->position.line, line)) {
    case ROW_HEADINGS:
        return take_headings(table) ? LINE_OTHER : LINE_REFUSED;
    case ROW_VALUES:
        return table->time.reading != NULL
                   ? read_row(dialect, entry)
                   : frame_unless(dialect, "the headings above it cannot be read");
    case ROW_TOO_WIDE:
        return frame_unless(dialect, "it has more cells than there are headings");
    default:
        return LINE_OTHER;
    }
}

const struct line_format table_lines = {
    .read_line = read_line, .read_more = read_more, .clear = clear};
