/* The cells of a table, and the numbers, times and headings in them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Cuts the line up in place. Cells lose their quotes and blanks, and empty ones at the end go. */
void cells_split(char *line, char separator, GPtrArray *cells);

/* "" past the last. */
const char *cell_at(const GPtrArray *cells, size_t index);

/* Empty, "-", "NaN" and the like. */
bool cell_is_blank(const char *cell);

struct cell_number {
    double value;
    const char *unit; /* what follows the number */
    char mark;        /* the decimal mark that it shows beyond doubt, or 0 */
    char doubtful;    /* the mark in "1,323" or "1.323", which was taken as decimal; or 0 */
};

/* `decimal_mark` is the table's, or 0 if that is unknown. It settles "1,323". */
bool cell_number(const char *cell, char decimal_mark, struct cell_number *number);

/* A time of day, with whatever stands around it: mostly a date. */
struct cell_clock {
    double seconds;
    double period_s;   /* it starts again after a day, or after an hour if it shows no hours */
    bool has_half_day; /* AM or PM */
    char date[64];     /* what stands before it, a "|", and what stands after it */
};

bool cell_clock(const char *cell, struct cell_clock *clock);

/* A heading such as "Coolant Temp (degF)" or "ECT_degF". */
typedef struct heading {
    char *name;
    char *unit; /* "" for none */
} heading;

heading heading_of(const char *text);
void heading_clear(heading *parts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(heading, heading_clear)

/* Whether they have the same letters and digits, in any case. */
bool headings_match(const char *one, const char *other);
