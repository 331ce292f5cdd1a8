#include "formats/nvm/image.h"

#include <string.h>
#include <zlib.h>

#include "core/control/output.h"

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

static void put_record(uint8_t **at, enum dtc dtc, const struct dtc_record *record)
{
    put(at, builtin_dtcs[dtc].obd_code, 2);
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

void image_encode(const struct fault_memory *memory, struct image *image)
{
    struct fault_memory at_launch = *memory;
    uint8_t *at = image->bytes + MAGIC_BYTES;

    fault_memory_begin_cycle(&at_launch);
    memcpy(image->bytes, MAGIC, MAGIC_BYTES);
    put(&at, VERSION, 2);
    put(&at, IMAGE_RECORDS, 2);
    for (enum dtc dtc = 0; dtc < IMAGE_RECORDS; dtc++) {
        put_record(&at, dtc, &at_launch.records[dtc]);
    }
    put(&at, checksum_of(image->bytes, IMAGE_BYTES), IMAGE_CHECKSUM_BYTES);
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

static enum dtc builtin_with_code(unsigned obd_code)
{
    enum dtc dtc = 0;

    while (dtc < IMAGE_RECORDS && builtin_dtcs[dtc].obd_code != obd_code) {
        dtc++;
    }
    return dtc;
}

bool image_decode(const uint8_t *bytes, size_t size, struct fault_memory *memory,
                  struct problem *problem)
{
    dtc_set seen = 0;

    if (!check_envelope(bytes, size, problem)) {
        return false;
    }
    fault_memory_init(memory);
    for (const uint8_t *at = bytes + IMAGE_HEADER_BYTES;
         at < bytes + size - IMAGE_CHECKSUM_BYTES;) {
        unsigned obd_code = (unsigned)take(&at, 2);
        enum dtc dtc = builtin_with_code(obd_code);

        /* Refused rather than skipped, because the next save would lose it. */
        if (dtc == IMAGE_RECORDS) {
            return fail(problem, "the fault memory file holds the unknown code %c%04X" TOO_NEW,
                        "PCBU"[obd_code >> 14], obd_code & 0x3FFF);
        }
        take_record(&at, &memory->records[dtc]);
        if ((seen & dtc_bit(dtc)) != 0 || memory->records[dtc].freeze_frame.fan_level > FAN_HIGH) {
            return fail_damaged(problem, "a record makes no sense");
        }
        seen |= dtc_bit(dtc);
    }
    return true;
}
