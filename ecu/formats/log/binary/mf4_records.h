/* Walks the records of one channel group, past those of the others in its data group. */
#pragma once

#include "formats/log/binary/binary.h"
#include "formats/log/binary/mf4_layout.h"

enum {
    MF4_LENGTH_BYTES = 4, /* before variable data */
    MF4_SMALL_IDS = 256,
};

struct mf4_records {
    struct mf4_stream stream;
    const struct mf4_group *wanted;
    size_t id_bytes;
    uint64_t id_mask;
    struct mf4_file *file;
    const GArray *groups;
    bool *used;                         /* NULL, or a place for each of `groups` */
    uint64_t step_bytes[MF4_SMALL_IDS]; /* from a record to the next, for each ID that was met */
};

struct mf4_records mf4_group_records(struct mf4_file *file, const struct mf4_data_group *data_group,
                                     const struct mf4_group *wanted);

/* The variable data of those frames: the records of another channel group, or once sorted, blocks
 * of its own. */
struct mf4_records mf4_payload_records(struct mf4_file *file,
                                       const struct mf4_data_group *data_group,
                                       const struct mf4_group *frames);

/* Reads all the data, and sets the place in `used` of each channel group that has a record. */
bool mf4_find_used_groups(struct mf4_file *file, const struct mf4_data_group *data_group,
                          bool *used, struct problem *problem);

/* Of variable data, with the length that it starts with. */
static inline uint64_t mf4_variable_bytes(const uint8_t *record)
{
    return MF4_LENGTH_BYTES + (uint64_t)le32_at(record);
}

/* For the one below. */
bool mf4_search_record(struct mf4_records *records, bool *found, struct problem *problem);

/* Moves past the ID of the next wanted record, if there is one. */
static inline bool mf4_find_record(struct mf4_records *records, bool *found,
                                   struct problem *problem)
{
    if (records->id_bytes == 0 && mf4_shown_bytes(&records->stream) > 0) {
        *found = true;
        return true;
    }
    return mf4_search_record(records, found, problem);
}
