/* The slcan (LAWICEL) protocol, with the server as the adapter:
 *
 *   t1232AABB   T1FFFFFFF0   r1238   R1FFFFFFF8   d1239(12 bytes)   O   C   S6
 *
 * Capitals mark 29-bit IDs. d, D, b and B are CAN FD, with a DLC from 0 to F. */
#pragma once

#include "bus/protocol.h"

extern const struct protocol protocol_slcan;
