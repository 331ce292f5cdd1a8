/* The table of a run's changes. Of a long run it keeps the first and the last. */
#pragma once

#include <glib.h>
#include <stdio.h>

#include "replay/status_changes.h"

/* Starts from all zeroes. */
struct event_table {
    GQueue first;
    GQueue last;
    long left_out;
};

/* A change_watch's `show`, with the table as its context. */
void event_table_add(void *context, const struct status_change *change);

/* A replay can show the rows that are left out, and the table says how. */
void event_table_write(struct event_table *table, FILE *stream, bool is_replay);
void event_table_clear(struct event_table *table);

/* With its first cell: the time as --from takes it, and after two minutes as the axis shows it. */
void open_timed_row(FILE *stream, int64_t time_us);
