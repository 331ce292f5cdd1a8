#include "formats/log/tables/table_survey.h"

#include <math.h>

#include "formats/log/tables/column_choice.h"
#include "formats/log/text/survey.h"

enum {
    NAMES_MAX = 65536,
};

struct surveyor {
    struct survey survey;
    struct table_survey *found;
    struct table_rows rows;
    GPtrArray *states; /* for each column, its series if that may feed a state; else NULL */
    bool has_headings;
    bool needs_all;
    long lines_max;
};

static bool may_feed_state(const struct surveyor *surveyor, const char *name, size_t number)
{
    for (size_t input = 0; input < INPUTS_MAX; input++) {
        const struct table_column *column = &surveyor->survey.reading.columns[input];

        if (column->input != NULL && column->input->quantity == QUANTITY_STATE &&
            (column_fit(column, name, "") != FITS_NOT ||
             (number > 0 && column_number(column) == number))) {
            return true;
        }
    }
    return false;
}

/* NULL once there are too many. */
static struct series *add_series(struct table_survey *found, const char *name, bool may_be_state)
{
    struct series *series = g_hash_table_lookup(found->series, name);

    if (series == NULL && g_hash_table_size(found->series) < NAMES_MAX) {
        series = g_new0(struct series, 1);
        series->may_be_state = may_be_state;
        g_hash_table_insert(found->series, g_strdup(name), series);
    }
    return series;
}

static void note_value(struct series *series, const char *cell, char decimal_mark)
{
    struct cell_number number;

    if (series != NULL && series->may_be_state && cell_number(cell, decimal_mark, &number)) {
        series->numbers++;
        series->odd_numbers += number.value != floor(number.value) || number.value < 0 ||
                               number.value > IGNITION_START;
        series->exceeds_one |= number.value > 1 && number.value <= IGNITION_START;
    }
}

static void take_headings(struct surveyor *surveyor)
{
    const struct table_rows *rows = &surveyor->rows;
    struct time_columns *times = &surveyor->found->times;
    struct problem ignored;
    size_t named;

    if (!surveyor->has_headings &&
        find_named_time(&surveyor->survey.reading, rows, &named, &ignored)) {
        time_columns_start(times, &surveyor->survey.reading, rows, named);
    }
    surveyor->has_headings = true;
    surveyor->needs_all |= times->count > 1 || is_long_table(rows);
    g_ptr_array_set_size(surveyor->states, 0);
    for (size_t i = 0; i < rows->headings->len && !is_long_table(rows); i++) {
        const char *name = cell_at(rows->headings, i);
        bool is_state = may_feed_state(surveyor, name, i + 1);

        g_ptr_array_add(surveyor->states,
                        is_state ? add_series(surveyor->found, name, true) : NULL);
        surveyor->needs_all |= is_state;
    }
}

static void take_reading(struct surveyor *surveyor)
{
    const struct table_rows *rows = &surveyor->rows;
    struct table_survey *found = surveyor->found;
    const char *name = cell_at(rows->cells, rows->name_column);
    struct series *series = g_hash_table_lookup(found->series, name);

    if (series == NULL && found->names->len < NAMES_MAX) {
        series = add_series(found, name, may_feed_state(surveyor, name, 0));
        g_ptr_array_add(found->names, g_strdup(name));
        g_ptr_array_add(found->units, g_strdup(cell_at(rows->cells, rows->unit_column)));
    }
    note_value(series, cell_at(rows->cells, rows->value_column), rows->layout.decimal_mark);
}

static enum line_kind read_line(struct dialect *dialect, const char *line, struct log_entry *entry)
{
    struct surveyor *surveyor = dialect->state;
    const struct table_rows *rows = &surveyor->rows;
    enum row_kind kind = table_rows_take(&surveyor->rows, dialect->reading->position.line, line);

    (void)entry;
    if (kind == ROW_HEADINGS) {
        take_headings(surveyor);
    } else if (kind == ROW_VALUES) {
        time_columns_take_row(&surveyor->found->times, rows);
        if (is_long_table(rows)) {
            take_reading(surveyor);
        }
        for (size_t i = 0; i < MIN(surveyor->states->len, rows->cells->len); i++) {
            note_value(surveyor->states->pdata[i], cell_at(rows->cells, i),
                       rows->layout.decimal_mark);
        }
    }
    return LINE_OTHER;
}

static bool wants_more(void *context, const struct log_entry *entry)
{
    const struct surveyor *surveyor = context;

    (void)entry;
    return surveyor->survey.reading.position.line < surveyor->lines_max;
}

static void start(struct surveyor *surveyor, struct table_survey *found,
                  const struct log_reading *reading, const struct table_layout *layout,
                  long lines_max)
{
    static const struct line_format format = {.read_line = read_line};

    table_survey_clear(found);
    *found = (struct table_survey){
        .series = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .names = g_ptr_array_new_with_free_func(g_free),
        .units = g_ptr_array_new_with_free_func(g_free)};
    *surveyor =
        (struct surveyor){.found = found, .states = g_ptr_array_new(), .lines_max = lines_max};
    table_rows_start(&surveyor->rows, layout);
    survey_start(&surveyor->survey, reading, &format);
    surveyor->survey.interpreter.dialect.state = surveyor;
}

static void stop(struct surveyor *surveyor)
{
    table_rows_clear(&surveyor->rows);
    g_ptr_array_unref(surveyor->states);
}

bool table_survey_make(struct table_survey *survey, const struct log_reading *reading,
                       const struct table_layout *layout, struct lines *lines,
                       struct problem *problem)
{
    struct surveyor surveyor;

    start(&surveyor, survey, reading, layout, TABLE_LINES_JUDGED);
    survey_first_lines(&surveyor.survey, lines, wants_more, &surveyor);
    stop(&surveyor);
    if (!surveyor.needs_all) {
        return true;
    }
    start(&surveyor, survey, reading, layout, LONG_MAX);

    bool done = survey_all_lines(&surveyor.survey, lines, wants_more, &surveyor, problem);

    stop(&surveyor);
    return done && (survey->names->len < NAMES_MAX ||
                    fail(problem, "it has more names than the limit of %d", NAMES_MAX - 1));
}

void table_survey_clear(struct table_survey *survey)
{
    time_columns_clear(&survey->times);
    g_clear_pointer(&survey->series, g_hash_table_unref);
    g_clear_pointer(&survey->names, g_ptr_array_unref);
    g_clear_pointer(&survey->units, g_ptr_array_unref);
}

struct series table_survey_series(const struct table_survey *survey, const char *name)
{
    const struct series *series = g_hash_table_lookup(survey->series, name);

    return series != NULL ? *series : (struct series){0};
}
