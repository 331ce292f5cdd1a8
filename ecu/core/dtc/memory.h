/* The fault memory: what the monitors found, and how it ages from one operation cycle to the next.
 * It is plain data, and all that a node keeps across a restart. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/dtc/code.h"

/* The car at the moment when a code set. A reading that never came is NAN. */
struct freeze_frame {
    double coolant_degc;
    double speed_kmh;
    double engine_rpm;
    double intake_degc;
    uint32_t run_time_s;
    uint8_t fan_level;
};

struct dtc_failure {
    enum dtc dtc;
    enum failure_type type;
    bool forces_fan; /* such a code is confirmed and lights the MIL at once */
    struct freeze_frame freeze_frame;
};

/* The bits of a UDS status byte (ISO 14229-1, annex D). */
enum dtc_status {
    DTC_FAILED = 0x01,
    DTC_FAILED_THIS_CYCLE = 0x02,
    DTC_PENDING = 0x04,
    DTC_CONFIRMED = 0x08,
    DTC_UNTESTED_SINCE_CLEAR = 0x10,
    DTC_FAILED_SINCE_CLEAR = 0x20,
    DTC_UNTESTED_THIS_CYCLE = 0x40,
    DTC_LIGHTS_MIL = 0x80,

    DTC_STORED = DTC_PENDING | DTC_CONFIRMED,
    DTC_UNTESTED = DTC_UNTESTED_SINCE_CLEAR | DTC_UNTESTED_THIS_CYCLE,
};

struct dtc_record {
    uint8_t status;
    uint8_t failure_type; /* of the latest failure */
    uint8_t occurrences;  /* stops at 255 */
    uint8_t clean_cycles; /* tested and passed, since the latest failure */
    bool permanent;
    /* These two mean something only while the code is stored. */
    uint32_t serial; /* higher for a code that was stored later */
    struct freeze_frame freeze_frame;
};

struct fault_memory {
    struct dtc_record records[DTCS_MAX];
    bool cycle_open;
    uint32_t revision; /* moves with every change, so that NVM need not compare */
};

void fault_memory_init(struct fault_memory *memory);

/* Beginning a cycle first ends one that is still open, as it is after a power loss. */
void fault_memory_begin_cycle(struct fault_memory *memory);
void fault_memory_end_cycle(struct fault_memory *memory);

/* A monitor's verdicts. Each failure is one occurrence. */
void fault_memory_fail(struct fault_memory *memory, const struct dtc_failure *failure);
void fault_memory_pass(struct fault_memory *memory, enum dtc dtc);

/* What a scan tool's clear does: permanent codes stay. */
void fault_memory_clear(struct fault_memory *memory, dtc_set codes);

/* The codes that have any of these status bits. */
dtc_set fault_memory_matching(const struct fault_memory *memory, unsigned status_mask);
dtc_set fault_memory_permanent(const struct fault_memory *memory);

/* The code whose freeze frame OBD-II shows: the oldest confirmed one, else the oldest pending one,
 * else DTCS_MAX. */
enum dtc fault_memory_freeze_frame_dtc(const struct fault_memory *memory);

/* The pending and the confirmed codes. */
dtc_set fault_memory_stored(const struct fault_memory *memory);
bool fault_memory_lights_mil(const struct fault_memory *memory);
