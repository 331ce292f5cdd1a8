/* For sorting. */
#pragma once

/* Of doubles. */
static inline int lowest_first(const void *left, const void *right)
{
    double one = *(const double *)left;
    double other = *(const double *)right;

    return (one > other) - (one < other);
}
