/* Turns a table's time column into a log's time: a number, a time of day, or a date and time. */
#pragma once

#include "formats/log/common/looping_clock.h"
#include "formats/log/common/reading.h"
#include "formats/log/tables/dates.h"
#include "formats/log/tables/table_rows.h"

struct table_time {
    struct log_reading *reading;
    size_t column;
    size_t date_column; /* NO_COLUMN unless the date has one of its own */
    char decimal_mark;
    double unit_s; /* of a plain number; 0 if nothing says */

    bool started;
    bool is_clock;
    bool guessed_unit;
    int64_t last_us;

    char date_text[sizeof((struct cell_clock *)0)->date];
    struct date date;
    int64_t day_us; /* when the date's day began */
    struct looping_clock time_of_day;
    int warnings;
};

/* Makes that column of the headings the time. A time that has started runs on. */
void table_time_choose(struct table_time *time, struct log_reading *reading,
                       const struct table_rows *rows, size_t column);

/* For plain numbers with no unit that start at `first` and mostly rise by `step`: keeps seconds if
 * they give a plausible drive, and else takes the one unit that does. Fails if several do. */
bool table_time_settle_unit(struct table_time *time, double first, double step, size_t step_count,
                            struct problem *problem);

/* Returns a flaw, or NULL. */
const char *table_time_read(struct table_time *time, const GPtrArray *cells, int64_t *time_us);
