/* Tells a table of decoded values from a CAN log by its first lines, and finds its headings. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    TABLE_LINES_JUDGED = 200,
};

struct table_layout {
    char separator;
    char decimal_mark; /* 0 if no cell shows it */
    long title_lines;  /* above the headings, blank ones aside */
    long headings_line;
    long units_line; /* 0 for none */
};

/* `text` holds the file's first lines. */
bool table_find_layout(const char *text, struct table_layout *layout);

/* No cell is a number or a time. */
bool could_be_headings(const GPtrArray *cells);

/* The first column whose heading is one of the words ("name|pid"); cells->len if there is none. */
size_t column_headed(const GPtrArray *cells, const char *words);
