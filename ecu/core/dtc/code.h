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

/* A fault as J1939 names it: the parameter, and how that has failed (J1939-73, appendix A). */
struct spn_fmi {
    uint32_t spn;
    uint8_t fmi;
};

enum {
    FMI_FAR_TOO_HIGH = 0,
    FMI_ERRATIC = 2,
    FMI_VOLTAGE_HIGH = 3,
    FMI_VOLTAGE_LOW = 4,
    FMI_CURRENT_LOW = 5,
    FMI_CURRENT_HIGH = 6,
    FMI_UPDATE_RATE = 9,
    FMI_BAD_NETWORK_DATA = 19,
    FMI_CONDITION_EXISTS = 31,
    FMI_MAX = 31,
    SPN_FIRST_PROPRIETARY = 0x7F000,
    SPN_MAX = 0x7FFFF,
};

struct dtc_info {
    char name[6];
    uint16_t obd_code; /* the two-byte OBD-II form */
    const char *meaning;
    struct spn_fmi j1939;
};

extern const struct dtc_info builtin_dtcs[];
extern const size_t builtin_dtc_count;
