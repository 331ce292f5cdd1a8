#include "core/j1939/dm.h"

#include <math.h>

enum {
    NOT_AVAILABLE = 0xFF,
    LAMPS_STEADY = 0xFF,
    NOT_FOR_OBD = 5, /* DM5's compliance */
    READINESS_BYTES = 5,
    FMI_BITS = 5,
    OLD_LAYOUT = 0x80,
};

bool lamp_is_on(uint8_t lamps, enum lamp lamp)
{
    return (lamps >> lamp & 3) == 1;
}

dtc_set dm_active_codes(const struct control *control)
{
    /* A clear empties the memory at once, while the failsafe waits out the time to heal. */
    return control->status.active_codes & fault_memory_matching(&control->memory, DTC_FAILED);
}

dtc_set dm_earlier_codes(const struct control *control)
{
    return fault_memory_stored(&control->memory) & ~dm_active_codes(control);
}

uint8_t dm_lamps(const struct control *control)
{
    const dtc_set reasons_to_stop = dtc_bit(DTC_P0217);
    dtc_set active = dm_active_codes(control);

    return (uint8_t)(fault_memory_lights_mil(&control->memory) << LAMP_MIL |
                     ((active & reasons_to_stop) != 0) << LAMP_RED |
                     ((active & ~reasons_to_stop) != 0) << LAMP_AMBER);
}

static void put(struct message *message, uint32_t number, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        message_put(message, number >> (8 * i), 1);
    }
}

void fill_to_frame(struct message *message)
{
    while (message->length < FRAME_CLASSIC_BYTES) {
        put(message, NOT_AVAILABLE, 1);
    }
}

static void put_code(struct message *message, const struct control *control, enum dtc dtc)
{
    const struct dtc_record *record = &control->memory.records[dtc];
    struct spn_fmi fault = control->setup.profile->dtcs[dtc].j1939;
    unsigned fmi = record->failure_type == FAILURE_SHORT_TO_BATTERY ? FMI_VOLTAGE_HIGH : fault.fmi;

    put(message, fault.spn, 2);
    put(message, fault.spn >> 16 << FMI_BITS | fmi, 1);
    put(message,
        record->occurrences < OCCURRENCES_UNKNOWN ? record->occurrences : OCCURRENCES_UNKNOWN - 1,
        1);
}

void dm_put_list(struct message *message, const struct control *control, dtc_set codes)
{
    put(message, dm_lamps(control), 1);
    put(message, LAMPS_STEADY, 1);
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if ((codes & dtc_bit(dtc)) != 0) {
            put_code(message, control, dtc);
        }
    }
    put(message, 0, codes == 0 ? DM_DTC_BYTES : 0);
    fill_to_frame(message);
}

/* J1939-71 ends every range at a top byte of FA. */
static void put_parameter(struct message *message, double steps, size_t width)
{
    double highest = width == 1 ? 0xFA : 0xFAFF;

    put(message, isnan(steps) ? UINT32_MAX : (uint32_t)round(fmin(fmax(steps, 0), highest)), width);
}

void dm_put_freeze_frames(struct message *message, const struct control *control)
{
    dtc_set codes = fault_memory_stored(&control->memory);

    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        const struct freeze_frame *car = &control->memory.records[dtc].freeze_frame;

        if ((codes & dtc_bit(dtc)) != 0) {
            put(message, DM_FREEZE_FRAME_BYTES - 1, 1);
            put_code(message, control, dtc);
            put(message, NOT_AVAILABLE, 1); /* torque mode */
            put(message, NOT_AVAILABLE, 1); /* boost */
            put_parameter(message, car->engine_rpm * 8, 2);
            put(message, NOT_AVAILABLE, 1); /* load */
            put_parameter(message, car->coolant_degc + 40, 1);
            put_parameter(message, car->speed_kmh * 256, 2);
        }
    }
    if (codes == 0) {
        put(message, 0, 1);
        put(message, 0, DM_DTC_BYTES);
    }
    fill_to_frame(message);
}

void dm_put_readiness(struct message *message, const struct control *control)
{
    put(message, dtc_count(dm_active_codes(control)), 1);
    put(message, dtc_count(dm_earlier_codes(control)), 1);
    put(message, NOT_FOR_OBD, 1);
    message_put_text(message, "", READINESS_BYTES);
}

bool dm_list_read(struct payload data, struct dm_list *list)
{
    if (data.length < DM_LAMP_BYTES + DM_DTC_BYTES) {
        return false;
    }
    *list =
        (struct dm_list){data.bytes[0], {data.bytes + DM_LAMP_BYTES, data.length - DM_LAMP_BYTES}};
    return true;
}

bool dm_list_next(struct dm_list *list, struct dm_code *code)
{
    while (list->records.length >= DM_DTC_BYTES) {
        const uint8_t *record = list->records.bytes;
        uint32_t spn = (uint32_t)read_little_endian(record, 2) | (uint32_t)record[2] >> FMI_BITS
                                                                                            << 16;

        list->records =
            (struct payload){record + DM_DTC_BYTES, list->records.length - DM_DTC_BYTES};
        *code = (struct dm_code){{spn, record[2] & FMI_MAX},
                                 record[3] & OCCURRENCES_UNKNOWN,
                                 (record[3] & OLD_LAYOUT) != 0};
        if ((spn != 0 || code->fault.fmi != 0) && (spn != SPN_MAX || code->fault.fmi != FMI_MAX)) {
            return true;
        }
    }
    return false;
}

enum dtc dtc_with_fault(const struct profile *profile, struct spn_fmi fault)
{
    /* The code of a control wire stands for each way in which a wire fails. */
    bool is_electrical = fault.fmi >= FMI_VOLTAGE_HIGH && fault.fmi <= FMI_CURRENT_HIGH;
    enum dtc found = DTCS_MAX;

    for (enum dtc dtc = 0; dtc < profile->dtc_count; dtc++) {
        struct spn_fmi known = profile->dtcs[dtc].j1939;

        if (known.spn == fault.spn && known.fmi == fault.fmi) {
            return dtc;
        }
        if (known.spn == fault.spn && is_electrical && (dtc == DTC_P0480 || dtc == DTC_P0481)) {
            found = dtc;
        }
    }
    return found;
}
