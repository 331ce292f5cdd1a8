#include "formats/log/tables/time_columns.h"

#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "base/units.h"

/* A clock of whole seconds stands for one of them. */
#define STANDS_MAX_US (3 * US_PER_S)

static void add(struct time_columns *times, struct log_reading *reading,
                const struct table_rows *rows, size_t index, bool is_named_as_time)
{
    struct time_column *column = &times->columns[times->count++];

    column->heading = g_strdup(cell_at(rows->headings, index));
    column->is_named_as_time = is_named_as_time;
    table_time_choose(&column->time, reading, rows, index);
}

void time_columns_start(struct time_columns *times, struct log_reading *reading,
                        const struct table_rows *rows, size_t named)
{
    if (named != NO_COLUMN) {
        add(times, reading, rows, named, true);
        return;
    }
    for (size_t i = 0; i < rows->headings->len && times->count + 1 < TIME_COLUMNS_MAX; i++) {
        if (looks_like_time(cell_at(rows->headings, i))) {
            add(times, reading, rows, i, true);
        }
    }
    if (times->count == 0 || times->columns[0].time.column > 0) {
        add(times, reading, rows, 0, false);
    }
}

/* Returns whether it has moved. */
static bool take_cell(struct time_column *column, const struct table_rows *rows)
{
    int64_t last_us = column->time.last_us;
    int64_t time_us;

    if (strcmp(column->heading, cell_at(rows->headings, column->time.column)) != 0 ||
        table_time_read(&column->time, rows->cells, &time_us) != NULL) {
        return false;
    }
    if (column->readings++ == 0) {
        column->first_us = time_us;
        return true;
    }
    if (time_us > last_us && column->rises++ < TIME_STEPS_KEPT) {
        column->steps_s[column->rises - 1] = in_seconds(time_us - last_us);
    }
    column->falls += time_us < last_us;
    return time_us != last_us;
}

static int64_t elapsed_us(const struct time_column *column)
{
    return column->time.last_us - column->first_us;
}

void time_columns_take_row(struct time_columns *times, const struct table_rows *rows)
{
    bool moved[TIME_COLUMNS_MAX];

    for (size_t i = 0; i < times->count; i++) {
        moved[i] = take_cell(&times->columns[i], rows);
    }
    for (size_t i = 0; i < times->count; i++) {
        struct time_column *column = &times->columns[i];

        for (size_t other = 0; other < times->count; other++) {
            int64_t now_us = elapsed_us(&times->columns[other]);

            column->others_at_us[other] = moved[i] ? now_us : column->others_at_us[other];
            column->stood_for_us[other] =
                MAX(column->stood_for_us[other], now_us - column->others_at_us[other]);
        }
    }
}

void time_columns_clear(struct time_columns *times)
{
    for (size_t i = 0; i < times->count; i++) {
        g_free(times->columns[i].heading);
    }
}

/* It may start again now and then, as in a file of several trips. */
static bool is_a_clock(const struct time_column *column)
{
    return column->rises > 0 && column->falls * 4 <= column->rises;
}

static bool keeps_up(const struct time_columns *times, const struct time_column *column)
{
    for (size_t i = 0; i < times->count; i++) {
        const struct time_column *other = &times->columns[i];
        bool is_in_seconds = other->is_named_as_time && !other->time.guessed_unit;

        if (is_in_seconds && is_a_clock(other) && other->rises > column->rises &&
            (column->stood_for_us[i] > STANDS_MAX_US || column->readings < other->readings)) {
            return false;
        }
    }
    return true;
}

static int rank(const struct time_columns *times, const struct time_column *column)
{
    if (!is_a_clock(column)) {
        return column->readings > 0;
    }
    return keeps_up(times, column) ? 3 : 2;
}

const struct time_column *time_columns_best(const struct time_columns *times)
{
    const struct time_column *best = &times->columns[0];

    for (size_t i = 1; i < times->count; i++) {
        const struct time_column *column = &times->columns[i];
        /* A count of rows always runs, so a first column with another name is the last resort. */
        bool may_replace = column->is_named_as_time || !is_a_clock(best);

        best = may_replace && rank(times, column) > rank(times, best) ? column : best;
    }
    return best;
}

double usual_step_s(const struct time_column *column)
{
    size_t count = (size_t)MIN(column->rises, TIME_STEPS_KEPT);
    double steps_s[TIME_STEPS_KEPT];

    memcpy(steps_s, column->steps_s, sizeof steps_s);
    qsort(steps_s, count, sizeof *steps_s, lowest_first);
    return count > 0 ? steps_s[(count - 1) / 2] : 0;
}
