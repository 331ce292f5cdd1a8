/* A summary as one row among many, for --each: on a terminal, as JSON and as CSV. */
#pragma once

#include "views/summary.h"

struct summary_row {
    const char *log;
    const struct summary *summary; /* NULL if the log could not be replayed */
    const char *error;             /* and then why */
};

void print_rows_heading(FILE *stream, bool compares);
void print_row(FILE *stream, struct summary_row row, bool compares);

/* {"log", "summary"} or {"log", "error"} */
json_t *row_json(struct summary_row row);

void print_csv_rows_heading(FILE *stream);

/* `settings` tells one what-if from another. */
void print_csv_row(FILE *stream, struct summary_row row, const char *settings);
