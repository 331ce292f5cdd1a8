#include "core/com/protection.h"

#define BYTE_SUM CHECKSUM_BYTE_SUM
#define NIBBLE_SUM CHECKSUM_NIBBLE_SUM
#define XOR CHECKSUM_XOR
#define CRC CHECKSUM_CRC

/* A sum is negated by inverting it and adding 1. */
/* clang-format off */
const struct scheme schemes[] = {
    {"j1850",    CRC,        WITH_NOTHING,       .width_bits = 8,  .polynomial = 0x1D, .initial = 0xFF, .final_xor = 0xFF},
    {"chrysler", CRC,        WITH_NOTHING,       .width_bits = 8,  .polynomial = 0x1D, .initial = 0xFF, .final_xor = 0xFF},
    {"sum",      BYTE_SUM,   WITH_NOTHING,       .width_bits = 8},
    {"xor",      XOR,        WITH_NOTHING,       .width_bits = 8},
    {"vw-pq",    XOR,        WITH_NOTHING,       .width_bits = 8},
    {"toyota",   BYTE_SUM,   WITH_ID_AND_LENGTH, .width_bits = 8},
    {"subaru",   BYTE_SUM,   WITH_ID,            .width_bits = 8},
    {"tesla",    BYTE_SUM,   WITH_ID,            .width_bits = 8},
    {"honda",    NIBBLE_SUM, WITH_ID,            .width_bits = 4,  .final_xor = 0xF, .added = {9, 12}},
    {"hyundai",  NIBBLE_SUM, WITH_NOTHING,       .width_bits = 4,  .final_xor = 0xF, .added = {1, 1}},
    {"ford",     BYTE_SUM,   WITH_SIGNALS_ONLY,  .width_bits = 8,  .final_xor = 0xFF},
    {"e2e-1",    CRC,        WITH_DATA_ID_FIRST, .width_bits = 8,  .polynomial = 0x1D, .counter_last = 14},
    {"e2e-11",   CRC,        WITH_DATA_ID_FIRST, .width_bits = 8,  .polynomial = 0x1D, .counter_last = 14},
    {"e2e-2",    CRC,        WITH_DATA_ID_LIST,  .width_bits = 8,  .polynomial = 0x2F, .initial = 0xFF, .final_xor = 0xFF},
    {"e2e-22",   CRC,        WITH_DATA_ID_LIST,  .width_bits = 8,  .polynomial = 0x2F, .initial = 0xFF, .final_xor = 0xFF},
    {"vw-mqb",   CRC,        WITH_DATA_ID_LIST,  .width_bits = 8,  .polynomial = 0x2F, .initial = 0xFF, .final_xor = 0xFF},
    {"e2e-5",    CRC,        WITH_DATA_ID_LAST,  .width_bits = 16, .polynomial = 0x1021, .initial = 0xFFFF},
};
/* clang-format on */

const size_t scheme_count = sizeof schemes / sizeof schemes[0];

const struct protection no_protection = {0};

bool is_protected(const struct protection *protection)
{
    return protection->counter.length_bits > 0 || protection->scheme != NULL;
}

struct signal_layout protection_nibble(const struct protection *protection)
{
    return (struct signal_layout){
        .start_bit = (uint16_t)((protection->counter.start_bit & ~3U) ^ 4U),
        .length_bits = protection->data_id_mode == DATA_ID_NIBBLE ? 4 : 0};
}

static unsigned take_into_crc(const struct scheme *scheme, unsigned value, const uint8_t *bytes,
                              size_t count)
{
    unsigned unused_bits = 32U - scheme->width_bits;
    uint32_t polynomial = (uint32_t)scheme->polynomial << unused_bits;
    uint32_t crc = value << unused_bits;

    for (size_t i = 0; i < count; i++) {
        crc ^= (uint32_t)bytes[i] << 24;
        for (int bit = 0; bit < 8; bit++) {
            crc = crc >> 31 != 0 ? crc << 1 ^ polynomial : crc << 1;
        }
    }
    return crc >> unused_bits;
}

static unsigned take_bytes(const struct scheme *scheme, unsigned value, const uint8_t *bytes,
                           size_t count)
{
    if (scheme->operation == CHECKSUM_CRC) {
        return take_into_crc(scheme, value, bytes, count);
    }
    for (size_t i = 0; i < count; i++) {
        if (scheme->operation == CHECKSUM_XOR) {
            value ^= bytes[i];
        } else {
            value +=
                scheme->operation == CHECKSUM_BYTE_SUM ? bytes[i] : bytes[i] / 16U + bytes[i] % 16U;
        }
    }
    return value;
}

static unsigned take_number(const struct scheme *scheme, unsigned value, uint64_t number,
                            size_t count)
{
    for (size_t i = 0; i < count; i++) {
        value = take_bytes(scheme, value, &(uint8_t){(uint8_t)(number >> 8 * i)}, 1);
    }
    return value;
}

static unsigned take_data_id(const struct protection *protection, unsigned value,
                             const struct frame *frame)
{
    enum data_id_mode mode = protection->data_id_mode;
    bool takes_high =
        mode == DATA_ID_ALT && signal_read_bits(&protection->counter, frame->data) % 2 != 0;
    unsigned id = protection->data_ids[0] >> (takes_high ? 8 : 0);

    return take_number(protection->scheme, value, mode == DATA_ID_BOTH ? id : id & UINT8_MAX,
                       mode == DATA_ID_BOTH || mode == DATA_ID_NIBBLE ? 2 : 1);
}

static unsigned take_payload(const struct protection *protection, unsigned value,
                             const struct frame *frame)
{
    const struct scheme *scheme = protection->scheme;

    if (scheme->operation == CHECKSUM_CRC) {
        size_t end = signal_end_byte(&protection->checksum);

        value = take_bytes(scheme, value, frame->data, end - scheme->width_bits / 8U);
        return take_bytes(scheme, value, frame->data + end, frame->length - end);
    }
    struct frame others = *frame;

    signal_write_bits(&protection->checksum, others.data, 0);
    return take_bytes(scheme, value, others.data, others.length);
}

uint16_t protection_checksum(const struct protection *protection, const struct frame *frame)
{
    const struct scheme *scheme = protection->scheme;
    enum checksum_extra extra = scheme->extra;
    unsigned value = scheme->initial;

    if (extra == WITH_DATA_ID_FIRST) {
        value = take_data_id(protection, value, frame);
    }
    if (extra != WITH_SIGNALS_ONLY) {
        value = take_payload(protection, value, frame);
    }
    for (size_t i = 0; i < protection->covered_count; i++) {
        value = take_number(scheme, value, signal_read_bits(&protection->covered[i], frame->data),
                            sizeof(uint64_t));
    }
    if (extra == WITH_ID || extra == WITH_ID_AND_LENGTH) {
        value = take_number(scheme, value, frame->id, sizeof frame->id);
    }
    if (extra == WITH_ID_AND_LENGTH) {
        value = take_bytes(scheme, value, &frame->length, 1);
    } else if (extra == WITH_DATA_ID_LAST) {
        value = take_number(scheme, value, protection->data_ids[0], sizeof(uint16_t));
    } else if (extra == WITH_DATA_ID_LIST) {
        uint64_t counter = signal_read_bits(&protection->counter, frame->data);

        value = take_number(scheme, value, protection->data_ids[counter % DATA_IDS_MAX], 1);
    }
    value = (value ^ scheme->final_xor) + scheme->added[frame->extended];
    return (uint16_t)(value % (1U << scheme->width_bits));
}

void protection_count(const struct protection *protection, struct counter_state *counter)
{
    bool wraps = counter->value > protection->counter_last - protection->counter_step;
    uint64_t turn = protection->counter_last - protection->counter_first + 1;
    uint64_t next = counter->value + protection->counter_step - (wraps ? turn : 0);

    *counter = (struct counter_state){true, counter->known ? next : protection->counter_first};
}

void protection_fill(const struct protection *protection, uint64_t counter, struct frame *frame)
{
    struct signal_layout nibble = protection_nibble(protection);

    signal_write_bits(&protection->counter, frame->data, counter);
    signal_write_bits(&nibble, frame->data, protection->data_ids[0] >> 8);
    if (protection->scheme != NULL) {
        signal_write_bits(&protection->checksum, frame->data,
                          protection_checksum(protection, frame));
    }
}

static bool is_long_enough(const struct protection *protection, const struct frame *frame)
{
    bool holds = signal_end_byte(&protection->counter) <= frame->length &&
                 signal_end_byte(&protection->checksum) <= frame->length;

    for (size_t i = 0; i < protection->covered_count; i++) {
        holds = holds && signal_end_byte(&protection->covered[i]) <= frame->length;
    }
    return holds;
}

static bool has_right_nibble(const struct protection *protection, const struct frame *frame)
{
    struct signal_layout nibble = protection_nibble(protection);

    return nibble.length_bits == 0 ||
           signal_read_bits(&nibble, frame->data) == protection->data_ids[0] >> 8;
}

enum integrity protection_check(const struct protection *protection, struct counter_state *counter,
                                const struct frame *frame)
{
    if (!is_long_enough(protection, frame)) {
        return INTEGRITY_TOO_SHORT;
    }
    if (protection->scheme != NULL && signal_read_bits(&protection->checksum, frame->data) !=
                                          protection_checksum(protection, frame)) {
        return INTEGRITY_BAD_CHECKSUM;
    }
    if (!has_right_nibble(protection, frame)) {
        return INTEGRITY_BAD_CHECKSUM;
    }
    struct counter_state before = *counter;

    *counter = (struct counter_state){protection->counter.length_bits > 0,
                                      signal_read_bits(&protection->counter, frame->data)};
    if (!before.known) {
        return INTEGRITY_OK;
    }
    if (counter->value == before.value) {
        return INTEGRITY_COUNTER_REPEATED;
    }
    protection_count(protection, &before);
    return counter->value == before.value ? INTEGRITY_OK : INTEGRITY_COUNTER_JUMPED;
}
