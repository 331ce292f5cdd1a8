/* What only the whole of a table shows: which time runs, which names it has, and what values a
 * state takes. A table whose first lines leave none of that open is not read twice. */
#pragma once

#include "formats/log/tables/table_column.h"
#include "formats/log/tables/time_columns.h"
#include "formats/log/text/lines.h"

/* The readings under one name. Values are noted only if it may feed a state. */
struct series {
    bool may_be_state;
    long numbers;
    long odd_numbers; /* no state has them */
    bool exceeds_one;
};

struct table_survey {
    struct time_columns times; /* none if --time names no column */
    GHashTable *series;        /* by name */
    GPtrArray *names;          /* in a table with one row a reading; else empty */
    GPtrArray *units;          /* the first of each */
};

/* Before any line is read. Clear it after a problem too. */
bool table_survey_make(struct table_survey *survey, const struct log_reading *reading,
                       const struct table_layout *layout, struct lines *lines,
                       struct problem *problem);

/* Takes all zeroes too. */
void table_survey_clear(struct table_survey *survey);

/* All zeroes for a name that it has not noted. */
struct series table_survey_series(const struct table_survey *survey, const char *name);
