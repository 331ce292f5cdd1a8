#include "core/dtc/memory.h"

enum {
    CLEAN_CYCLES_TO_MIL_OFF = 3,
    CLEAN_CYCLES_TO_ERASE = 40,
};

static bool has(const struct dtc_record *record, unsigned status_mask)
{
    return (record->status & status_mask) != 0;
}

static void drop(struct dtc_record *record, unsigned status_mask)
{
    record->status &= (uint8_t)~status_mask;
}

void fault_memory_init(struct fault_memory *memory)
{
    *memory = (struct fault_memory){0};
    fault_memory_clear(memory, ALL_CODES);
}

void fault_memory_begin_cycle(struct fault_memory *memory)
{
    fault_memory_end_cycle(memory);
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        drop(&memory->records[dtc], DTC_FAILED_THIS_CYCLE);
        memory->records[dtc].status |= DTC_UNTESTED_THIS_CYCLE;
    }
    memory->cycle_open = true;
    memory->revision++;
}

static void count_clean_cycle(struct dtc_record *record)
{
    drop(record, DTC_PENDING);
    if (has(record, DTC_FAILED_SINCE_CLEAR)) {
        record->clean_cycles++;
    }
    if (record->clean_cycles >= CLEAN_CYCLES_TO_MIL_OFF) {
        drop(record, DTC_LIGHTS_MIL);
    }
    if (!has(record, DTC_LIGHTS_MIL)) {
        record->permanent = false;
    }
    if (record->clean_cycles >= CLEAN_CYCLES_TO_ERASE) {
        *record = (struct dtc_record){0};
    }
}

void fault_memory_end_cycle(struct fault_memory *memory)
{
    if (!memory->cycle_open) {
        return;
    }
    memory->cycle_open = false;
    memory->revision++;
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if (!has(&memory->records[dtc], DTC_FAILED_THIS_CYCLE | DTC_UNTESTED_THIS_CYCLE)) {
            count_clean_cycle(&memory->records[dtc]);
        }
    }
}

static uint32_t next_serial(const struct fault_memory *memory)
{
    uint32_t next = 0;

    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        const struct dtc_record *record = &memory->records[dtc];

        if (has(record, DTC_STORED) && record->serial >= next) {
            next = record->serial + 1;
        }
    }
    return next;
}

void fault_memory_fail(struct fault_memory *memory, const struct dtc_failure *failure)
{
    struct dtc_record *record = &memory->records[failure->dtc];

    if (!has(record, DTC_STORED) || record->failure_type != failure->type) {
        record->serial = next_serial(memory);
        record->freeze_frame = failure->freeze_frame;
        record->failure_type = (uint8_t)failure->type;
    }
    if (has(record, DTC_PENDING) && !has(record, DTC_FAILED_THIS_CYCLE)) {
        record->status |= DTC_CONFIRMED;
    }
    if (failure->forces_fan) {
        record->status |= DTC_CONFIRMED | DTC_LIGHTS_MIL;
        record->permanent = true;
    }
    if (record->occurrences < UINT8_MAX) {
        record->occurrences++;
    }
    record->clean_cycles = 0;
    record->status |= DTC_FAILED | DTC_FAILED_THIS_CYCLE | DTC_PENDING | DTC_FAILED_SINCE_CLEAR;
    drop(record, DTC_UNTESTED);
    memory->revision++;
}

void fault_memory_pass(struct fault_memory *memory, enum dtc dtc)
{
    drop(&memory->records[dtc], DTC_FAILED | DTC_UNTESTED);
    memory->revision++;
}

void fault_memory_clear(struct fault_memory *memory, dtc_set codes)
{
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        struct dtc_record *record = &memory->records[dtc];

        if ((codes & dtc_bit(dtc)) != 0) {
            *record = (struct dtc_record){.status = DTC_UNTESTED, .permanent = record->permanent};
        }
    }
    memory->revision++;
}

dtc_set fault_memory_matching(const struct fault_memory *memory, unsigned status_mask)
{
    dtc_set codes = 0;

    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if (has(&memory->records[dtc], status_mask)) {
            codes |= dtc_bit(dtc);
        }
    }
    return codes;
}

dtc_set fault_memory_permanent(const struct fault_memory *memory)
{
    dtc_set codes = 0;

    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if (memory->records[dtc].permanent) {
            codes |= dtc_bit(dtc);
        }
    }
    return codes;
}

static enum dtc oldest_matching(const struct fault_memory *memory, unsigned status_mask)
{
    enum dtc oldest = DTCS_MAX;

    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        const struct dtc_record *record = &memory->records[dtc];

        if (has(record, status_mask) &&
            (oldest == DTCS_MAX || record->serial < memory->records[oldest].serial)) {
            oldest = dtc;
        }
    }
    return oldest;
}

enum dtc fault_memory_freeze_frame_dtc(const struct fault_memory *memory)
{
    enum dtc confirmed = oldest_matching(memory, DTC_CONFIRMED);

    return confirmed != DTCS_MAX ? confirmed : oldest_matching(memory, DTC_PENDING);
}

dtc_set fault_memory_stored(const struct fault_memory *memory)
{
    return fault_memory_matching(memory, DTC_STORED);
}

bool fault_memory_lights_mil(const struct fault_memory *memory)
{
    return fault_memory_matching(memory, DTC_LIGHTS_MIL) != 0;
}
