#include "formats/log/tables/table_rows.h"

#include <string.h>

void table_rows_start(struct table_rows *rows, const struct table_layout *layout)
{
    *rows = (struct table_rows){.layout = *layout,
                                .headings = g_ptr_array_new_with_free_func(g_free),
                                .units = g_ptr_array_new_with_free_func(g_free),
                                .cells = g_ptr_array_new(),
                                .line = g_string_new(NULL),
                                .name_column = NO_COLUMN};
}

void table_rows_clear(struct table_rows *rows)
{
    g_ptr_array_unref(rows->headings);
    g_ptr_array_unref(rows->units);
    g_ptr_array_unref(rows->cells);
    g_string_free(rows->line, TRUE);
}

static void keep_cells(const struct table_rows *rows, GPtrArray *kept)
{
    g_ptr_array_set_size(kept, 0);
    for (size_t i = 0; i < rows->cells->len; i++) {
        g_ptr_array_add(kept, g_strdup(cell_at(rows->cells, i)));
    }
}

static void keep_headings(struct table_rows *rows)
{
    const GPtrArray *headings = rows->headings;

    keep_cells(rows, rows->headings);
    rows->key_column = 0;
    while (rows->key_column < headings->len && *cell_at(headings, rows->key_column) == '\0') {
        rows->key_column++;
    }
    rows->name_column =
        column_headed(headings, "name|pid|signal|parameter|sensor|channel|variable");
    rows->value_column = column_headed(headings, "value");
    rows->unit_column = column_headed(headings, "unit|units");
    if (rows->name_column == headings->len || rows->value_column == headings->len) {
        rows->name_column = NO_COLUMN;
    }
}

enum row_kind table_rows_take(struct table_rows *rows, long number, const char *line)
{
    const struct table_layout *layout = &rows->layout;
    const GPtrArray *cells = rows->cells;

    cells_split(g_string_assign(rows->line, line)->str, layout->separator, rows->cells);
    if (number == layout->headings_line) {
        keep_headings(rows);
    } else if (number == layout->units_line) {
        keep_cells(rows, rows->units);
    }
    if (number <= layout->last_headings_line) {
        return number == layout->last_headings_line ? ROW_HEADINGS : ROW_NONE;
    }
    if (cells->len == 0 || (cells->len == 1 && *line == '[')) {
        return ROW_NONE; /* such as "[Channel Data]" */
    }
    /* Apps write their headings again when a trip resumes, perhaps with other columns. */
    if (strcmp(cell_at(cells, rows->key_column), cell_at(rows->headings, rows->key_column)) == 0 &&
        could_be_headings(cells)) {
        keep_headings(rows);
        return ROW_HEADINGS;
    }
    return cells->len > rows->headings->len ? ROW_TOO_WIDE : ROW_VALUES;
}
