/* Raw values as a map writes them: numbers, ranges and translations. */
#pragma once

#include "base/exact_number.h"
#include "base/problem.h"
#include "core/com/com_signal.h"

struct number_ranges {
    struct number_range ranges[BINDING_RANGES_MAX];
    uint8_t count;
};

/* A whole number. */
bool parse_raw(const char *text, struct exact_number *number, struct problem *problem);

/* Joins a range to one that it touches. Returns false if there is no room. */
bool number_ranges_add(struct number_ranges *ranges, struct number_range added);

bool number_ranges_hold(const struct number_ranges *ranges, struct exact_number number);

/* "3, 0xFF, 250..255", added to the ranges. It cuts the text up. */
bool parse_raw_ranges(char *text, struct number_ranges *ranges, struct problem *problem);

/* Cuts "FROM -> TO" at its arrow. Returns TO, or NULL after a problem. */
char *split_translation(char *text, struct problem *problem);
