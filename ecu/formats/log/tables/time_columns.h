/* Of several columns that may be the time, finds one that runs: a GPS clock stops with its fix, and
 * "Injector time" is no clock at all. */
#pragma once

#include "formats/log/tables/table_time.h"

enum {
    TIME_COLUMNS_MAX = 8,
    TIME_STEPS_KEPT = 200,
};

struct time_column {
    struct table_time time;
    char *heading;
    bool is_named_as_time;
    long readings;
    long rises;
    long falls;
    int64_t first_us;
    double steps_s[TIME_STEPS_KEPT]; /* its first rises */

    /* How far each of the others had got when it last moved, and the most that they then gained. */
    int64_t others_at_us[TIME_COLUMNS_MAX];
    int64_t stood_for_us[TIME_COLUMNS_MAX];
};

/* Starts as zeroes. */
struct time_columns {
    struct time_column columns[TIME_COLUMNS_MAX];
    size_t count;
};

/* `named` is the user's choice, or NO_COLUMN. */
void time_columns_start(struct time_columns *times, struct log_reading *reading,
                        const struct table_rows *rows, size_t named);
void time_columns_take_row(struct time_columns *times, const struct table_rows *rows);
void time_columns_clear(struct time_columns *times);

const struct time_column *time_columns_best(const struct time_columns *times);

/* The median of its first rises, in seconds; 0 with none. */
double usual_step_s(const struct time_column *column);
