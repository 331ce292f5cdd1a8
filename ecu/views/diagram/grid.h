/* A circuit on a grid. A net is a horizontal line at one level, and a part stands in a column
 * between its two nets. Row N lies between levels N and N + 1. */
#pragma once

#include "core/wiring/circuit.h"

struct place {
    uint8_t upper_net;
    uint8_t lower_net;
    uint8_t row;
    uint8_t column;
};

struct layout {
    struct place places[CIRCUIT_PARTS_MAX]; /* of the parts that are wired */
    uint8_t levels[CIRCUIT_NETS_MAX];
    uint8_t row_count;
    uint8_t column_count;
};

static inline bool is_wired(const struct part *part)
{
    return part->kind != PART_SENSOR;
}

/* The battery and the ground get a mark at each part instead, which saves most crossings. */
static inline bool is_drawn_as_line(size_t net)
{
    return net != NET_GROUND && net != NET_BATTERY;
}
