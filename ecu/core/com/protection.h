/* A message's rolling counter and checksum: it fills them in, and checks them. Each maker's rule is
 * a row of data over one model. */
#pragma once

#include "core/can/frame.h"
#include "core/can/signal.h"

enum {
    DATA_IDS_MAX = 16,
    COVERED_SIGNALS_MAX = 8,
};

enum checksum_operation {
    CHECKSUM_BYTE_SUM,
    CHECKSUM_NIBBLE_SUM,
    CHECKSUM_XOR,
    CHECKSUM_CRC, /* not reflected; it leaves out its own bytes, so it must fill whole ones */
};

/* What goes into a checksum, besides the payload. */
enum checksum_extra {
    WITH_NOTHING,
    WITH_ID,
    WITH_ID_AND_LENGTH,
    WITH_DATA_ID_FIRST, /* two bytes, the low one first */
    WITH_DATA_ID_LAST,
    WITH_DATA_ID_LIST, /* one last byte, which the counter picks from a list */
    WITH_SIGNALS_ONLY, /* the bytes of chosen signals, and no payload */
};

struct scheme {
    char name[16];
    enum checksum_operation operation;
    enum checksum_extra extra;
    uint8_t width_bits;
    uint16_t polynomial;
    uint16_t initial;
    uint16_t final_xor;
    uint8_t added[2];     /* at the very end: with an 11-bit ID, and with a 29-bit one */
    uint8_t counter_last; /* 0 if the counter wraps at its own size */
};

/* The first is j1850, which the node's own frames use. Some rules go by several names. */
extern const struct scheme schemes[];
extern const size_t scheme_count;

/* How WITH_DATA_ID_FIRST takes the data ID in: AUTOSAR's E2E_P01DataIDMode. */
enum data_id_mode {
    DATA_ID_BOTH,
    DATA_ID_ALT, /* the low byte with an even counter, else the high one */
    DATA_ID_LOW,
    DATA_ID_NIBBLE, /* the low byte and a zero; bits 8 to 11 travel in the frame */
    DATA_ID_MODE_COUNT,
};

/* All zeroes is no protection. */
struct protection {
    struct signal_layout counter; /* of 0 bits if there is none */
    uint64_t counter_step;        /* from 1 to counter_last - counter_first */
    uint64_t counter_last;

    const struct scheme *scheme;   /* NULL if there is no checksum */
    struct signal_layout checksum; /* as wide as the scheme says */
    uint16_t data_ids[DATA_IDS_MAX];
    struct signal_layout covered[COVERED_SIGNALS_MAX];
    uint8_t covered_count;
    enum data_id_mode data_id_mode;
    uint64_t counter_first;
};

extern const struct protection no_protection;

bool is_protected(const struct protection *protection);

/* Where the data ID's nibble travels: in the other half of the counter's byte. It has 0 bits in any
 * other mode. */
struct signal_layout protection_nibble(const struct protection *protection);

/* The counter of a message's previous frame. All zeroes is before the first. */
struct counter_state {
    bool known;
    uint64_t value;
};

enum integrity {
    INTEGRITY_OK,
    INTEGRITY_COUNTER_JUMPED, /* frames were lost, but this one is good */
    INTEGRITY_COUNTER_REPEATED,
    INTEGRITY_BAD_CHECKSUM,
    INTEGRITY_TOO_SHORT, /* to hold its counter or checksum */
};

/* The checksum that the frame should have. It needs a scheme, and a frame that is long enough. */
uint16_t protection_checksum(const struct protection *protection, const struct frame *frame);

/* Moves the counter on, or starts it. */
void protection_count(const struct protection *protection, struct counter_state *counter);

/* Writes the counter and the nibble, and then the checksum. */
void protection_fill(const struct protection *protection, uint64_t counter, struct frame *frame);

/* For any frame of the message. Only one with a good checksum changes *counter. */
enum integrity protection_check(const struct protection *protection, struct counter_state *counter,
                                const struct frame *frame);
