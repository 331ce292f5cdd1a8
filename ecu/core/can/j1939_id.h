/* The parts of a J1939 identifier (J1939-21): priority, PGN, destination and source. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define J1939_SOURCE_MASK UINT32_C(0xFF)
#define J1939_DESTINATION_MASK UINT32_C(0xFF00)
#define J1939_WITHOUT_PRIORITY_MASK UINT32_C(0x03FFFFFF)

enum {
    J1939_NULL_ADDRESS = 0xFE, /* no sender has it, so DBC files use it for "any" */
    J1939_GLOBAL_ADDRESS = 0xFF,
    J1939_ADDRESS_COUNT = 256,
};

/* Below format F0, the byte after it is a destination, and no part of the PGN. */
static inline bool j1939_has_destination(uint32_t id)
{
    return (id >> 16 & 0xFF) < 0xF0;
}

static inline uint32_t j1939_pgn_mask(uint32_t id)
{
    return j1939_has_destination(id) ? UINT32_C(0x03FF0000) : UINT32_C(0x03FFFF00);
}

static inline uint32_t j1939_pgn(uint32_t id)
{
    return (id & j1939_pgn_mask(id)) >> 8;
}

static inline uint8_t j1939_source(uint32_t id)
{
    return (uint8_t)id;
}

static inline uint8_t j1939_destination(uint32_t id)
{
    return j1939_has_destination(id) ? (uint8_t)(id >> 8) : J1939_GLOBAL_ADDRESS;
}

static inline bool j1939_reaches(uint32_t id, uint8_t address)
{
    return j1939_destination(id) == address || j1939_destination(id) == J1939_GLOBAL_ADDRESS;
}

static inline uint32_t j1939_from(uint32_t id, uint8_t source)
{
    return (id & ~J1939_SOURCE_MASK) | source;
}

/* An ID that has no destination stays as it is. */
static inline uint32_t j1939_to(uint32_t id, uint8_t destination)
{
    return j1939_has_destination(id) ? (id & ~J1939_DESTINATION_MASK) | (uint32_t)destination << 8
                                     : id;
}
