/* Raw values as a map writes them: numbers, ranges and translations. */
#pragma once

#include "base/problem.h"
#include "core/com/com_signal.h"

/* A whole number. */
bool parse_raw(const char *text, double *raw, struct problem *problem);

/* Joins a range to one that it touches. Returns false if there is no room. */
bool raw_ranges_add(struct raw_ranges *ranges, double low, double high);

/* "3, 0xFF, 250..255", added to the ranges. It cuts the text up. */
bool parse_raw_ranges(char *text, struct raw_ranges *ranges, struct problem *problem);

/* Cuts "FROM -> TO" at its arrow. Returns TO, or NULL after a problem. */
char *split_translation(char *text, struct problem *problem);
