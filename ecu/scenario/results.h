/* The outcomes of scenarios: for a terminal, as JSON, and as JUnit XML. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "scenario/junit.h"
#include "scenario/play.h"

/* Starts from all zeroes. */
struct suite_totals {
    size_t passed;
    size_t failed;
    int64_t took_us;
};

/* One line, and for a failure its file, line, time, expected and actual, and the last changes. */
void print_outcome(FILE *stream, const struct outcome *outcome);
void print_totals(FILE *stream, const struct suite_totals *totals);

/* For a report: its warnings, its failure and what its programs printed. The caller frees it. */
char *outcome_remarks(const struct outcome *outcome);

json_t *failure_json(const struct outcome *outcome);
json_t *outcome_json(const struct outcome *outcome);
json_t *totals_json(const struct suite_totals *totals);

void junit_add_outcome(struct junit *junit, const struct outcome *outcome);
