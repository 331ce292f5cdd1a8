/* The circuit as electricity sees it at one moment: only what conducts, as branches between nets.
 */
#pragma once

#include "core/wiring/parts.h"

enum {
    FIRST_JUMPER = CIRCUIT_PARTS_MAX, /* as a branch's part */
};

struct branch {
    uint8_t from;
    uint8_t to;
    uint8_t part;
    bool fusible;
    double ohms; /* 0 for a closed part */
};

struct network {
    struct branch branches[2 * CIRCUIT_PARTS_MAX + JUMPERS_MAX]; /* a part can have a short */
    size_t count;
};

/* Whether a switch or a driver is told to conduct. */
bool part_is_worked(const struct circuit_state *state, uint8_t part);

/* Between its own terminals, plugged in or not. A PWM driver counts as in a pulse. */
bool part_conducts(const struct circuit_state *state, uint8_t part);

void network_build(struct network *network, const struct circuit_state *state);

/* Looks for a path with no branch over `max_ohms`. If there is one, *first_fuse is the part of its
 * fusible branch nearest to `from`, or NO_PART. */
bool network_find_path(const struct network *network, uint8_t from, uint8_t to, unsigned max_ohms,
                       uint8_t *first_fuse);
