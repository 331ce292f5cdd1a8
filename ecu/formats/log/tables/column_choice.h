/* Chooses, among a table's names, the one that a column asks for. */
#pragma once

#include "formats/log/tables/table_column.h"
#include "formats/log/tables/table_rows.h"

/* The headings, or the names in a table with one row a reading. */
struct column_names {
    const GPtrArray *names;
    const GPtrArray *units;
    bool are_headings;
    long stacked_line; /* the one that was taken, of headings that may take several; else 0 */
};

static inline struct column_names names_in_headings(const struct table_rows *rows)
{
    return (struct column_names){rows->headings, rows->units, true,
                                 rows->layout.is_stacked ? rows->layout.headings_line : 0};
}

/* The best fit, or NO_COLUMN. It fails if two fit equally well, or if none fits a column that is
 * needed. One that is not needed takes no name with a unit that its input cannot have. */
bool choose_column(const struct table_column *column, struct column_names offered,
                   struct log_reading *reading, size_t *index, struct problem *problem);

/* The column that --time names; NO_COLUMN without that option. */
bool find_named_time(struct log_reading *reading, const struct table_rows *rows, size_t *index,
                     struct problem *problem);
