/* The outcomes of scenarios: for a terminal, as JSON, and as JUnit XML. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "scenario/play.h"

struct results {
    const struct outcome *outcomes;
    size_t count;
};

size_t count_failures(struct results results);

/* One line, and for a failure its file, line, time, expected and actual, and the last changes. */
void print_outcome(FILE *stream, const struct outcome *outcome);
void print_totals(FILE *stream, struct results results);

/* The part about the failure alone; NULL if it passed. The caller frees it. */
char *failure_text(const struct outcome *outcome);

json_t *failure_json(const struct outcome *outcome);
json_t *outcome_json(const struct outcome *outcome);
json_t *totals_json(struct results results);

void write_junit(FILE *stream, struct results results);
