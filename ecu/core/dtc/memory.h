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
    bool forces_fan; /* such a code is confirmed and lights the lamp at once */
    struct freeze_frame freeze_frame;
};

struct dtc_record {
    uint8_t status;
};

struct fault_memory {
    struct dtc_record records[DTC_COUNT];
};

void fault_memory_init(struct fault_memory *memory);

/* Beginning a cycle first ends one that is still open, as it is after a power loss. */
void fault_memory_begin_cycle(struct fault_memory *memory);
void fault_memory_end_cycle(struct fault_memory *memory);

/* A monitor's verdicts. Each failure is one occurrence. */
void fault_memory_fail(struct fault_memory *memory, const struct dtc_failure *failure);
void fault_memory_pass(struct fault_memory *memory, enum dtc dtc);

/* What a scan tool's clear does: permanent codes stay. */
void fault_memory_clear(struct fault_memory *memory);

/* The pending and the confirmed codes. */
dtc_set fault_memory_stored(const struct fault_memory *memory);
bool fault_memory_lights_lamp(const struct fault_memory *memory);
