#include "core/diag/uds_codes.h"

#include <math.h>

#include "core/diag/uds_data.h"

enum {
    CODE_BYTES = 3,
    ALL_GROUPS = 0xFFFFFF,
    EMISSIONS_GROUP = 0x33, /* all of our codes, as OBD-II reports them all */
    EMISSIONS_GROUP_CODE = 0xFFFF00 | EMISSIONS_GROUP,
    ALL_STATUS_BITS = 0xFF,
    FORMAT_SAE_J2012 = 0x00,
    FORMAT_SAE_J2012_WWH = 0x04,
    COUNTER_FAILED = 0x7F,
    RECORD_FREEZE_FRAME = 0x01,
    RECORD_OCCURRENCES = 0x01,
    RECORD_CLEAN_CYCLES = 0x02,
    ALL_RECORDS = 0xFF,
};

/* ISO 14229-1, annex D.3. */
enum severity {
    DTC_CLASS_1 = 0x02,
    MAINTENANCE_ONLY = 0x20,
    CHECK_AT_NEXT_HALT = 0x40,
};

/* A code with its failure type, which to a UDS tester is a code of its own. */
struct entry {
    enum dtc dtc;
    uint32_t number;
    uint8_t status;
};

struct entries {
    struct entry items[DTCS_MAX + DRIVER_COUNT];
    size_t count;
};

static uint32_t number_of(const struct control *control, enum dtc dtc, enum failure_type type)
{
    return (uint32_t)control->setup.profile->dtcs[dtc].obd_code << 8 | type;
}

static void add_entry(struct entries *entries, const struct control *control, enum dtc dtc,
                      enum failure_type type)
{
    struct entry *entry = &entries->items[entries->count++];
    const struct dtc_record *record = &control->memory.records[dtc];

    entry->dtc = dtc;
    entry->number = number_of(control, dtc, type);
    entry->status = record->failure_type == type ? record->status : record->status & DTC_UNTESTED;
}

/* The codes that the vehicle can set, and any that another left in the same fault memory. */
static void list_entries(const struct control *control, struct entries *entries)
{
    dtc_set codes = control_watched_codes(control) | fault_memory_stored(&control->memory);

    entries->count = 0;
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if ((codes & dtc_bit(dtc)) == 0) {
            continue;
        }
        if (dtc == DTC_P0480 || dtc == DTC_P0481) {
            add_entry(entries, control, dtc, FAILURE_SHORT_TO_BATTERY);
            add_entry(entries, control, dtc, FAILURE_SHORT_TO_GROUND_OR_OPEN);
        } else {
            add_entry(entries, control, dtc, FAILURE_UNSPECIFIED);
        }
    }
}

static const struct entry *find_entry(const struct entries *entries, const uint8_t *code)
{
    for (size_t i = 0; i < entries->count; i++) {
        if (entries->items[i].number == read_big_endian(code, CODE_BYTES)) {
            return &entries->items[i];
        }
    }
    return NULL;
}

static void put_entry(struct message *reply, const struct entry *entry)
{
    message_put(reply, entry->number, CODE_BYTES);
    message_put(reply, entry->status, 1);
}

static void put_count(struct message *reply, const struct entries *entries, uint8_t status_mask)
{
    uint32_t count = 0;

    for (size_t i = 0; i < entries->count; i++) {
        if ((entries->items[i].status & status_mask) != 0) {
            count++;
        }
    }
    message_put(reply, FORMAT_SAE_J2012, 1);
    message_put(reply, count, 2);
}

static enum nrc report_list(struct exchange *exchange, const struct entries *entries,
                            enum dtc_report report)
{
    bool all = report == REPORT_SUPPORTED;

    if (exchange->request_bytes != (all ? 2 : 3)) {
        return INCORRECT_LENGTH;
    }
    message_put(exchange->reply, ALL_STATUS_BITS, 1);
    if (report == REPORT_COUNT) {
        put_count(exchange->reply, entries, exchange->request[2]);
        return ACCEPTED;
    }
    for (size_t i = 0; i < entries->count; i++) {
        if (all || (entries->items[i].status & exchange->request[2]) != 0) {
            put_entry(exchange->reply, &entries->items[i]);
        }
    }
    return ACCEPTED;
}

static bool asks_for(uint8_t wanted, uint8_t record_number)
{
    return wanted == record_number || wanted == ALL_RECORDS;
}

static enum nrc put_snapshot(struct message *reply, const struct dtc_record *record, uint8_t wanted)
{
    if ((record->status & DTC_STORED) != 0) {
        message_put(reply, RECORD_FREEZE_FRAME, 1);
        uds_put_freeze_frame(reply, &record->freeze_frame);
    }
    return asks_for(wanted, RECORD_FREEZE_FRAME) ? ACCEPTED : REQUEST_OUT_OF_RANGE;
}

static enum nrc put_extended_data(struct message *reply, const struct dtc_record *record,
                                  uint8_t wanted)
{
    enum nrc nrc = REQUEST_OUT_OF_RANGE;

    if (asks_for(wanted, RECORD_OCCURRENCES)) {
        message_put(reply, RECORD_OCCURRENCES, 1);
        message_put(reply, record->occurrences, 1);
        nrc = ACCEPTED;
    }
    if (asks_for(wanted, RECORD_CLEAN_CYCLES)) {
        message_put(reply, RECORD_CLEAN_CYCLES, 1);
        message_put(reply, record->clean_cycles, 1);
        nrc = ACCEPTED;
    }
    return nrc;
}

/* A control wire's one record may hold its other code. */
static const struct dtc_record *record_of(const struct control *control, const struct entry *entry)
{
    static const struct dtc_record never_failed;
    const struct dtc_record *record = &control->memory.records[entry->dtc];

    return record->failure_type == (uint8_t)entry->number ? record : &never_failed;
}

static enum nrc report_one_code(struct exchange *exchange, const struct entries *entries,
                                enum dtc_report report)
{
    if (exchange->request_bytes != 2 + CODE_BYTES + 1) {
        return INCORRECT_LENGTH;
    }
    const struct entry *entry = find_entry(entries, exchange->request + 2);
    uint8_t wanted = exchange->request[2 + CODE_BYTES];

    if (entry == NULL) {
        return REQUEST_OUT_OF_RANGE;
    }
    const struct dtc_record *record = record_of(exchange->control, entry);

    put_entry(exchange->reply, entry);
    return report == REPORT_SNAPSHOT ? put_snapshot(exchange->reply, record, wanted)
                                     : put_extended_data(exchange->reply, record, wanted);
}

static void put_snapshot_numbers(struct message *reply, const struct entries *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        if ((entries->items[i].status & DTC_STORED) != 0) {
            message_put(reply, entries->items[i].number, CODE_BYTES);
            message_put(reply, RECORD_FREEZE_FRAME, 1);
        }
    }
}

/* Only the "prefailed" codes, whose counters are above 0 and below COUNTER_FAILED. */
static void put_detection_counters(struct message *reply, const struct control *control,
                                   int64_t now_us)
{
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        double progress = monitors_progress(&control->monitors, control->readings, dtc, now_us);

        if (progress > 0) {
            message_put(reply, number_of(control, dtc, control_failure_type(control, dtc, now_us)),
                        CODE_BYTES);
            message_put(reply, (uint32_t)fmax(progress * COUNTER_FAILED, 1), 1);
        }
    }
}

/* A permanent code outlasts a clear, but its failure type does not. */
static void put_permanent_codes(struct message *reply, const struct control *control)
{
    message_put(reply, ALL_STATUS_BITS, 1);
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        const struct dtc_record *record = &control->memory.records[dtc];

        if (record->permanent) {
            put_entry(reply, &(struct entry){dtc, number_of(control, dtc, record->failure_type),
                                             record->status});
        }
    }
}

/* For the reports that take no parameter. */
static enum nrc report_all(struct exchange *exchange, const struct entries *entries,
                           enum dtc_report report)
{
    if (exchange->request_bytes != 2) {
        return INCORRECT_LENGTH;
    }
    if (report == REPORT_SNAPSHOT_IDENTIFICATION) {
        put_snapshot_numbers(exchange->reply, entries);
    } else if (report == REPORT_DETECTION_COUNTERS) {
        put_detection_counters(exchange->reply, exchange->control, exchange->instant.now_us);
    } else {
        put_permanent_codes(exchange->reply, exchange->control);
    }
    return ACCEPTED;
}

static enum nrc report_by_severity(struct exchange *exchange, const struct entries *entries)
{
    const uint8_t *request = exchange->request;
    dtc_set forcing = exchange->control->setup.profile->forcing_codes;
    struct message *reply = exchange->reply;

    if (exchange->request_bytes != 5) {
        return INCORRECT_LENGTH;
    }
    if (request[2] != EMISSIONS_GROUP) {
        return REQUEST_OUT_OF_RANGE;
    }
    message_put(reply, EMISSIONS_GROUP, 1);
    message_put(reply, ALL_STATUS_BITS, 1);
    message_put(reply, DTC_CLASS_1 | MAINTENANCE_ONLY | CHECK_AT_NEXT_HALT, 1);
    message_put(reply, FORMAT_SAE_J2012_WWH, 1);
    for (const struct entry *entry = entries->items; entry < entries->items + entries->count;
         entry++) {
        uint8_t severity = (forcing & dtc_bit(entry->dtc)) != 0 ? DTC_CLASS_1 | CHECK_AT_NEXT_HALT
                                                                : DTC_CLASS_1 | MAINTENANCE_ONLY;

        if ((entry->status & request[3]) != 0 && (severity & request[4]) != 0) {
            message_put(reply, severity, 1);
            put_entry(reply, entry);
        }
    }
    return ACCEPTED;
}

enum nrc uds_read_dtc_information(struct exchange *exchange)
{
    enum dtc_report report = sub_function_of(exchange);
    struct entries entries;

    list_entries(exchange->control, &entries);
    switch (report) {
    case REPORT_COUNT:
    case REPORT_BY_STATUS:
    case REPORT_SUPPORTED:
        return report_list(exchange, &entries, report);
    case REPORT_SNAPSHOT:
    case REPORT_EXTENDED_DATA:
        return report_one_code(exchange, &entries, report);
    case REPORT_SNAPSHOT_IDENTIFICATION:
    case REPORT_DETECTION_COUNTERS:
    case REPORT_PERMANENT:
        return report_all(exchange, &entries, report);
    case REPORT_WWH_OBD_BY_MASK:
        return report_by_severity(exchange, &entries);
    default:
        return SUB_FUNCTION_NOT_SUPPORTED;
    }
}

enum nrc uds_clear_codes(struct exchange *exchange)
{
    if (exchange->request_bytes != 1 + CODE_BYTES) {
        return INCORRECT_LENGTH;
    }
    uint32_t group = read_big_endian(exchange->request + 1, CODE_BYTES);

    if (group == ALL_GROUPS || group == EMISSIONS_GROUP_CODE) {
        control_clear_codes(exchange->control, ALL_CODES);
        return ACCEPTED;
    }
    struct entries entries;

    list_entries(exchange->control, &entries);
    const struct entry *entry = find_entry(&entries, exchange->request + 1);

    if (entry == NULL) {
        return REQUEST_OUT_OF_RANGE;
    }
    uint8_t held_type = exchange->control->memory.records[entry->dtc].failure_type;

    if (held_type == FAILURE_UNSPECIFIED || held_type == (uint8_t)entry->number) {
        control_clear_codes(exchange->control, dtc_bit(entry->dtc));
    }
    return ACCEPTED;
}
