/* Finds an input's column in a table by its heading, and reads its cells in the node's unit. */
#pragma once

#include "base/units.h"
#include "formats/log/common/reading.h"

enum {
    TABLE_SPARE_COLUMN = INPUTS_MAX, /* each input has the column of its own number */
    TABLE_COLUMN_COUNT,
};

/* What is to feed one input. */
struct table_column {
    const struct input_info *input; /* NULL if the table is not to feed it */
    char name[256];                 /* a unit after it stands in for one that the table lacks */
    bool is_needed;
};

enum column_fit {
    FITS_NOT,
    FITS_BUT_FOR_UNIT,
    FITS_WHOLLY,
};

enum column_fit column_fit(const struct table_column *column, const char *heading_text);

/* `stated` is from a row or column of units, or "". It tells the user if it has to assume one. */
bool column_unit(const struct table_column *column, const char *heading_text, const char *stated,
                 struct log_reading *reading, struct unit *unit, struct problem *problem);

bool column_value(const struct table_column *column, struct unit unit, const char *cell,
                  char decimal_mark, double *value, struct problem *problem);

/* Lists the names that the table has instead. Returns false. */
bool fail_for_lack_of(const struct table_column *column, const GPtrArray *names,
                      struct problem *problem);
