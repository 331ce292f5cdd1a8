/* The circuit as electricity sees it at one moment: only what conducts, as branches between nets.
 */
#pragma once

#include "core/wiring/parts.h"

enum {
    FIRST_JUMPER = CIRCUIT_PARTS_MAX, /* as a branch's part */
};

struct network {
    struct branch *branches;
    size_t count;
};

/* Whether a switch or a driver is told to conduct. */
bool part_is_worked(const struct circuit_state *state, uint8_t part);

/* Between its own terminals, plugged in or not. A PWM driver counts as in a pulse. */
bool part_conducts(const struct circuit_state *state, uint8_t part);

/* Each part can have a short beside it. */
static inline size_t network_branches_max(const struct circuit *circuit)
{
    return 2 * (size_t)circuit->part_count + JUMPERS_MAX;
}

/* It lies in the state's working memory, in place of the last one. */
struct network network_build(const struct circuit_state *state);

/* Looks for a path with no branch over `max_ohms`. If there is one, *first_fuse is the part of its
 * fusible branch nearest to `from`, or NO_PART. */
bool network_find_path(const struct network *network, uint8_t from, uint8_t to, unsigned max_ohms,
                       uint8_t *first_fuse);
