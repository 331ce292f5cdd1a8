#include "formats/nvm/image.h"

#include <string.h>
#include <zlib.h>

#include "formats/nvm/dtc_rows.h"

#define MAGIC "FANECUNV"
#define START_AFRESH "move it away to start with an empty fault memory"
#define TOO_NEW ", so a newer release wrote it; upgrade fanecu, or " START_AFRESH

enum {
    MAGIC_BYTES = sizeof MAGIC - 1,
    VERSION = 1,
};

union number_bits {
    double number;
    uint64_t bits;
};

static void put(uint8_t **at, uint64_t value, size_t width)
{
    while (width-- > 0) {
        *(*at)++ = (uint8_t)(value >> (8 * width));
    }
}

static uint64_t take(const uint8_t **at, size_t width)
{
    uint64_t value = 0;

    while (width-- > 0) {
        value = value << 8 | *(*at)++;
    }
    return value;
}

static void put_reading(uint8_t **at, double reading)
{
    put(at, (union number_bits){.number = reading}.bits, 8);
}

static double take_reading(const uint8_t **at)
{
    return (union number_bits){.bits = take(at, 8)}.number;
}

static void put_record(uint8_t **at, uint16_t obd_code, const struct dtc_record *record)
{
    put(at, obd_code, 2);
    put(at, record->failure_type, 1);
    put(at, record->status, 1);
    put(at, record->occurrences, 1);
    put(at, record->clean_cycles, 1);
    put(at, record->permanent, 1);
    put(at, record->freeze_frame.fan_level, 1);
    put(at, record->serial, 4);
    put(at, record->freeze_frame.run_time_s, 4);
    put_reading(at, record->freeze_frame.coolant_degc);
    put_reading(at, record->freeze_frame.speed_kmh);
    put_reading(at, record->freeze_frame.engine_rpm);
    put_reading(at, record->freeze_frame.intake_degc);
}

/* All that follows the code. */
static void take_record(const uint8_t **at, struct dtc_record *record)
{
    record->failure_type = (uint8_t)take(at, 1);
    record->status = (uint8_t)take(at, 1);
    record->occurrences = (uint8_t)take(at, 1);
    record->clean_cycles = (uint8_t)take(at, 1);
    record->permanent = take(at, 1) != 0;
    record->freeze_frame.fan_level = (uint8_t)take(at, 1);
    record->serial = (uint32_t)take(at, 4);
    record->freeze_frame.run_time_s = (uint32_t)take(at, 4);
    record->freeze_frame.coolant_degc = take_reading(at);
    record->freeze_frame.speed_kmh = take_reading(at);
    record->freeze_frame.engine_rpm = take_reading(at);
    record->freeze_frame.intake_degc = take_reading(at);
}

static uint64_t checksum_of(const uint8_t *bytes, size_t size)
{
    return crc32_z(0, bytes, size - IMAGE_CHECKSUM_BYTES);
}

void image_encode(const struct profile *profile, const struct fault_memory *memory,
                  struct image *image)
{
    struct fault_memory at_launch = *memory;
    uint8_t *at = image->bytes + MAGIC_BYTES;

    fault_memory_begin_cycle(&at_launch);
    *image = (struct image){.size = IMAGE_HEADER_BYTES +
                                    (size_t)profile->dtc_count * IMAGE_RECORD_BYTES +
                                    IMAGE_CHECKSUM_BYTES};
    memcpy(image->bytes, MAGIC, MAGIC_BYTES);
    put(&at, VERSION, 2);
    put(&at, profile->dtc_count, 2);
    for (enum dtc dtc = 0; dtc < profile->dtc_count; dtc++) {
        put_record(&at, profile->dtcs[dtc].obd_code, &at_launch.records[dtc]);
    }
    put(&at, checksum_of(image->bytes, image->size), IMAGE_CHECKSUM_BYTES);
}

static bool fail_damaged(struct problem *problem, const char *cause)
{
    return fail(problem, "the fault memory file is damaged (%s); " START_AFRESH, cause);
}

static bool check_envelope(const uint8_t *bytes, size_t size, struct problem *problem)
{
    if (size == 0) {
        return fail_damaged(problem, "it is empty");
    }
    if (memcmp(bytes, MAGIC, size < MAGIC_BYTES ? size : MAGIC_BYTES) != 0) {
        return fail(problem, "it is not a fault memory file, or its start is damaged; "
                             "give --nvm another name, and a new file is made");
    }
    if (size < IMAGE_HEADER_BYTES + IMAGE_CHECKSUM_BYTES) {
        return fail_damaged(problem, "it is cut short");
    }
    const uint8_t *at = bytes + MAGIC_BYTES;
    const uint8_t *checksum = bytes + size - IMAGE_CHECKSUM_BYTES;
    unsigned version = (unsigned)take(&at, 2);
    size_t records_bytes = (size_t)take(&at, 2) * IMAGE_RECORD_BYTES;

    if (version > VERSION) {
        return fail(problem, "the fault memory file is of format version %u" TOO_NEW, version);
    }
    if (size != IMAGE_HEADER_BYTES + records_bytes + IMAGE_CHECKSUM_BYTES) {
        return fail_damaged(problem, "its length is wrong");
    }
    if (take(&checksum, IMAGE_CHECKSUM_BYTES) != checksum_of(bytes, size)) {
        return fail_damaged(problem, "its checksum is wrong");
    }
    return version == VERSION || fail_damaged(problem, "it has no format version");
}

/* Refused rather than skipped if there is no room, because the next save would lose it. */
static bool adopt_code(struct profile *profile, uint16_t obd_code, enum dtc *dtc,
                       struct problem *problem)
{
    if (profile->dtc_count == DTCS_MAX) {
        return fail(problem,
                    "its codes and this profile's are over %d together; clear them under the "
                    "profile that stored them, or " START_AFRESH,
                    DTCS_MAX);
    }
    *dtc = add_dtc_row(profile, obd_code, "stored under another profile");
    return true;
}

bool image_decode(const uint8_t *bytes, size_t size, struct profile *profile,
                  struct fault_memory *memory, struct problem *problem)
{
    dtc_set seen = 0;

    if (!check_envelope(bytes, size, problem)) {
        return false;
    }
    fault_memory_init(memory);
    for (const uint8_t *at = bytes + IMAGE_HEADER_BYTES;
         at < bytes + size - IMAGE_CHECKSUM_BYTES;) {
        uint16_t obd_code = (uint16_t)take(&at, 2);
        enum dtc dtc = dtc_with_code(profile, obd_code);
        struct dtc_record record;

        take_record(&at, &record);
        if (obd_code == 0 || (seen & dtc_bit(dtc)) != 0 ||
            record.freeze_frame.fan_level > FAN_HIGH) {
            return fail_damaged(problem, "a record makes no sense");
        }
        bool ever_failed = (record.status & (DTC_STORED | DTC_FAILED_SINCE_CLEAR)) != 0;

        if (dtc == DTCS_MAX && !ever_failed && !record.permanent) {
            continue;
        }
        if (dtc == DTCS_MAX && !adopt_code(profile, obd_code, &dtc, problem)) {
            return false;
        }
        memory->records[dtc] = record;
        seen |= dtc_bit(dtc);
    }
    return true;
}
