/* The share of a bus that a table's cyclic frames take. */
#pragma once

#include "base/problem.h"
#include "core/com/table.h"

struct bus_load {
    double frames_per_s;
    double least_percent; /* with no stuff bits */
    double most_percent;  /* with as many as there can be */
    bool has_fd;          /* whose data is counted at the same bit rate */
};

/* Of the messages that the node sends. */
struct bus_load bus_load_of(const struct message_table *table, double bits_per_s);

/* "500000", "500k", "1M" or "500 kbit/s". */
bool parse_bitrate(const char *text, double *bits_per_s, struct problem *problem);
