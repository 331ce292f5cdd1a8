/* Holds an input's column against a table's headings, and reads its cells in the node's unit. */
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

static inline bool is_key(const struct input_info *input)
{
    return input->quantity == QUANTITY_STATE && input->valid_max == IGNITION_START;
}

/* From the worst to the best. */
enum column_fit {
    FITS_NOT,
    FITS_BUT_FOR_ODD_UNIT, /* what follows the name is no unit of the input */
    FITS_BUT_FOR_UNIT,
    FITS_BUT_FOR_SPELLING,
    FITS_EXACTLY,
};

/* `stated` is from a row or column of units, or "". */
enum column_fit column_fit(const struct table_column *column, const char *heading_text,
                           const char *stated);

/* Whether the heading has no unit, or one that the input can have. */
bool column_unit_fits(const struct table_column *column, const char *heading_text,
                      const char *stated);

/* For a name such as "#3"; else 0. */
size_t column_number(const struct table_column *column);

/* It tells the user if it has to assume one. */
bool column_unit(const struct table_column *column, const char *heading_text, const char *stated,
                 struct log_reading *reading, struct unit *unit, struct problem *problem);

bool column_value(const struct table_column *column, struct unit unit, const char *cell,
                  char decimal_mark, double *value, struct problem *problem);
