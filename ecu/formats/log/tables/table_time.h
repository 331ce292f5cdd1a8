/* Turns a table's time column into a log's time: seconds, a time of day, or a date and time. */
#pragma once

#include "formats/log/common/looping_clock.h"
#include "formats/log/common/reading.h"
#include "formats/log/tables/cells.h"

/* Set the first three fields, and the rest to zero. */
struct table_time {
    struct log_reading *reading;
    char decimal_mark;
    double unit_s; /* of a plain number; 0 if nothing says */

    bool started;
    bool is_clock;
    struct cell_clock last;
    struct looping_clock looping_clock;
};

/* Returns a flaw, or NULL. */
const char *table_time_read(struct table_time *time, const char *cell, int64_t *time_us);
