/* Cuts a table's lines into cells, and keeps the headings that are in force. */
#pragma once

#include <stdint.h>

#include "formats/log/tables/cells.h"
#include "formats/log/tables/table_layout.h"

#define NO_COLUMN SIZE_MAX

struct table_rows {
    struct table_layout layout;
    GPtrArray *headings;
    GPtrArray *units; /* a row under the headings; empty if there is none */
    GPtrArray *cells; /* of the latest line */
    GString *line;
    size_t key_column; /* the first that has a heading */

    /* These are for a table with one row a reading. */
    size_t name_column; /* NO_COLUMN in any other */
    size_t value_column;
    size_t unit_column;
};

enum row_kind {
    ROW_NONE,
    ROW_HEADINGS, /* they are complete, or have come again */
    ROW_VALUES,
    ROW_TOO_WIDE,
};

void table_rows_start(struct table_rows *rows, const struct table_layout *layout);
void table_rows_clear(struct table_rows *rows);

/* `number` counts the file's lines from 1. */
enum row_kind table_rows_take(struct table_rows *rows, long number, const char *line);

/* It has one row a reading. */
static inline bool is_long_table(const struct table_rows *rows)
{
    return rows->name_column != NO_COLUMN;
}
