/* The jobs that a part can have for the node, whatever the manual calls it: Relay1, Fan2... */
#pragma once

#include "core/control/profile.h"

#define ROLE_COUNT (output_count + DRIVER_COUNT)

struct role {
    const char *name;
    enum part_kind kind; /* PART_KIND_COUNT for an output that shows no part */
    size_t slot_offset;  /* in struct profile, of the part that has the job */
};

struct role role_at(size_t index);

static inline uint8_t part_in_role(const struct profile *profile, struct role role)
{
    return ((const uint8_t *)profile)[role.slot_offset];
}

static inline void give_role(struct profile *profile, struct role role, uint8_t part)
{
    ((uint8_t *)profile)[role.slot_offset] = part;
}
