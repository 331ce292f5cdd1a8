/* A raw value as a file writes it, before its signal is known: any double, or a whole number of up
 * to 64 bits with all of its digits. */
#pragma once

#include "core/can/signal.h"

#define WHOLE_DOUBLE_MAX 0x1p53

struct exact_number {
    double rounded; /* the nearest double */
    int excess;     /* what that lacks, which is 0 below 2^53 */
};

/* Both ends belong to it. */
struct number_range {
    struct exact_number low;
    struct exact_number high;
};

/* The number that starts the text, given what strtod made of it. */
struct exact_number exact_number_in(const char *text, double rounded);

struct exact_number exact_whole(uint64_t whole);

struct exact_number exact_plus(struct exact_number number, int step);

/* Its sign is always right, and so is its size if that is small. */
static inline double exact_minus(struct exact_number one, struct exact_number other)
{
    return (one.rounded == other.rounded ? 0 : one.rounded - other.rounded) +
           (one.excess - other.excess);
}

static inline bool number_range_holds(const struct number_range *range, struct exact_number number)
{
    return exact_minus(number, range->low) >= 0 && exact_minus(number, range->high) <= 0;
}

struct exact_number number_of_raw(const struct signal_layout *layout, uint64_t raw);

/* Gives the nearest raw value, and returns whether it is the number. A float takes any number. */
bool raw_of_number(const struct signal_layout *layout, struct exact_number number, uint64_t *raw);
