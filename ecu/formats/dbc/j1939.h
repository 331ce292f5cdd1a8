/* The parts of a J1939 identifier, and of a 29-bit GMLAN one. */
#pragma once

#include <stdint.h>

#define J1939_SOURCE_MASK UINT32_C(0xFF)
#define J1939_WITHOUT_PRIORITY_MASK UINT32_C(0x03FFFFFF)

/* The null address. No sender has it, so DBC files use it for "any". */
#define J1939_NO_SOURCE UINT32_C(0xFE)

#define GMLAN_PARAMETER_MASK UINT32_C(0x03FFE000)
#define GMLAN_SOURCE_MASK UINT32_C(0x1FFF)

/* The bits that make up the PGN. Below format F0, the next byte is a destination instead. */
static inline uint32_t j1939_pgn_mask(uint32_t id)
{
    return (id >> 16 & 0xFF) < 0xF0 ? UINT32_C(0x03FF0000) : UINT32_C(0x03FFFF00);
}
