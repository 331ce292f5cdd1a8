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
    long units_line;         /* 0 for none */
    long last_headings_line; /* they may take several */
    bool is_stacked;         /* the line above the headings could be theirs too */
};

/* `text` holds the file's first lines. `headings_line` is the user's word, or 0. */
bool table_find_layout(const char *text, long headings_line, struct table_layout *layout);

/* Its cells are names, and not numbers, times or the marks for no reading. */
bool could_be_headings(const GPtrArray *cells);

bool looks_like_time(const char *heading_text);

/* The first column whose heading is one of the words ("name|pid"); cells->len if there is none. */
size_t column_headed(const GPtrArray *cells, const char *words);
