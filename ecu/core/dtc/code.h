/* The trouble codes that the node can set. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The built-in rows. A profile can add its own. */
enum dtc {
    DTC_P0115,
    DTC_P0117,
    DTC_P0118,
    DTC_U0100,
    DTC_P0217,
    DTC_P0480,
    DTC_P0481,
    DTC_U0121,
    DTC_P0500,
    DTC_U0164,
    DTC_U0424,
    DTC_P0530,
    DTCS_MAX = 31,
};

/* One bit a code. */
typedef uint32_t dtc_set;

_Static_assert(DTCS_MAX < 32, "a dtc_set has a bit for each, and one to spare");

#define ALL_CODES (dtc_bit(DTCS_MAX) - 1)

static inline dtc_set dtc_bit(enum dtc dtc)
{
    return (dtc_set)1 << dtc;
}

static inline uint8_t dtc_count(dtc_set codes)
{
    uint8_t count = 0;

    for (; codes != 0; codes &= codes - 1) {
        count++;
    }
    return count;
}

/* The third byte of a UDS code (SAE J2012). */
enum failure_type {
    FAILURE_UNSPECIFIED = 0x00,
    FAILURE_SHORT_TO_BATTERY = 0x12,
    FAILURE_SHORT_TO_GROUND_OR_OPEN = 0x14,
};

struct dtc_info {
    char name[6];
    uint16_t obd_code; /* the two-byte OBD-II form */
    const char *meaning;
};

extern const struct dtc_info builtin_dtcs[];
extern const size_t builtin_dtc_count;
