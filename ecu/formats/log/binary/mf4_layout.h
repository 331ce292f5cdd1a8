/* What an MF4 file says about its records: which are CAN frames, and where their members lie, as
 * ASAM's bus logging standard names them. */
#pragma once

#include <glib.h>

#include "core/can/frame.h"
#include "formats/log/binary/mf4_stream.h"

#define MF4_VARIABLE_SIZE UINT64_MAX /* such a record starts with its length, in 4 bytes */

enum mf4_member {
    MF4_TIME,
    MF4_BUS_CHANNEL,
    MF4_ID,
    MF4_IDE,
    MF4_EDL,
    MF4_BRS,
    MF4_ESI,
    MF4_DLC,
    MF4_DATA_LENGTH,
    MF4_DATA_BYTES,
    MF4_MEMBER_COUNT,
};

enum {
    MF4_INVALID_BITS_MAX = 4,
};

/* Its value is the 8 bytes at `byte`, shifted and masked, times `factor`, plus `constant`. */
struct mf4_field {
    bool present;
    uint8_t shift;
    uint32_t byte;
    uint64_t factor;
    uint64_t constant;
    uint64_t mask;
};

/* A channel group: the records of one kind. */
struct mf4_group {
    uint64_t record_id; /* first, so that a bare ID can be the key of a search */
    uint64_t address;
    uint64_t record_bytes; /* after the ID */

    bool is_can; /* the rest is set only then */
    enum frame_type type;
    struct mf4_field fields[MF4_MEMBER_COUNT];
    uint32_t value_bytes;                        /* of a record; its invalidation bits follow */
    uint32_t invalid_bits[MF4_INVALID_BITS_MAX]; /* any that is set says that it is no frame */
    unsigned invalid_bit_count;
    bool is_all_invalid;
    bool time_is_index;       /* a virtual master: the raw time is the record's number */
    unsigned time_float_bits; /* 0 for an integer */
    double time_factor_us;
    double time_offset_us;
    uint32_t inline_bytes;
    uint64_t payloads_at; /* else MF4_DATA_BYTES is an offset into this group or signal data */
};

/* A data group: the records of its channel groups, mixed, each behind its group's ID. */
struct mf4_data_group {
    uint64_t data_at;
    unsigned id_bytes; /* 0 in a sorted file, where it has one channel group */
    GArray *groups;    /* of struct mf4_group, by record ID */
};

/* The data groups that have CAN frames, as struct mf4_data_group. NULL after a problem. */
GArray *mf4_read_layout(struct mf4_file *file, struct problem *problem);

/* Among a data group's `groups`; or NULL. */
const struct mf4_group *mf4_group_with_id(const GArray *groups, uint64_t record_id);
