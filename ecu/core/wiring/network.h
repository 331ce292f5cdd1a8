/* The circuit as electricity sees it at one moment: only what conducts, as branches between nets.
 */
#pragma once

#include "core/wiring/circuit.h"

struct branch {
    uint8_t from;
    uint8_t to;
    uint8_t part;
    bool fusible;
    uint16_t ohms; /* 0 for a closed part */
};

struct network {
    struct branch branches[2 * CIRCUIT_PARTS_MAX]; /* each part, and a short on it */
    size_t count;
};

/* Between its own terminals, plugged in or not. */
bool part_conducts(const struct circuit_state *state, uint8_t part);

void network_build(struct network *network, const struct circuit_state *state);

/* Looks for a path with no branch over `max_ohms`. If there is one, *first_fuse is the part of its
 * fusible branch nearest to `from`, or NO_PART. */
bool network_find_path(const struct network *network, uint8_t from, uint8_t to, unsigned max_ohms,
                       uint8_t *first_fuse);
