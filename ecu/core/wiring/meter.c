#include "core/wiring/meter.h"

#include "core/wiring/network.h"

/* The beeper sounds through a coil, but not through a pull-up resistor. */
#define CONTINUITY_MAX_OHMS 200

bool meter_continuity(const struct circuit_state *state, uint8_t from_net, uint8_t to_net)
{
    struct network network;
    uint8_t fuse;

    network_build(&network, state);
    return network_find_path(&network, from_net, to_net, CONTINUITY_MAX_OHMS, &fuse);
}

bool meter_continuity_across(const struct circuit_state *state, uint8_t part)
{
    return part_conducts(state, part);
}
