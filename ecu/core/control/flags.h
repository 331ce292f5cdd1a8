/* The facts that rules, switches and drivers depend on. */
#pragma once

#include "core/wiring/circuit.h"

enum flag {
    FLAG_KEY_ON,
    FLAG_ENGINE_RUNNING,
    FLAG_AC_REQUEST,
    FLAG_CLUTCH_ON,
    FLAG_BLOWER_ON,
    FLAG_ALDL_GROUNDED,
    FLAG_FAILSAFE,
    /* What the node commands. These work the wiring, and no rule may read them. */
    FLAG_FAN_ON,
    FLAG_FAN_HIGH,
    FLAG_FAN_FORCED, /* by the failsafe or a scan tool */
    /* From here on they are the profile's own switches and senses. */
    FLAG_FIRST_OWN,
    FLAG_COUNT = 32,
};

static inline flag_set flag_bit(unsigned flag)
{
    return (flag_set)1 << flag;
}

#define COMMAND_FLAGS (flag_bit(FLAG_FAN_ON) | flag_bit(FLAG_FAN_HIGH) | flag_bit(FLAG_FAN_FORCED))

static inline flag_set flag_if(bool holds, unsigned flag)
{
    return (flag_set)holds << flag;
}

static inline bool has_flag(flag_set flags, unsigned flag)
{
    return (flags & flag_bit(flag)) != 0;
}
