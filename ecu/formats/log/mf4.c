/* The CAN frames of an MF4 file, in the order of their times. A logger keeps that order only within
 * a channel group, so each group gets a cursor of its own, sorted file or not, and they are merged.
 */
#include <math.h>

#include "formats/log/binary.h"
#include "formats/log/mf4_layout.h"

#define EXTENDED_FLAG UINT32_C(0x80000000)
#define NO_TIME_US INT64_MIN

enum {
    CURSORS_MAX = 64,
    LENGTH_BYTES = 4, /* before variable data */
    SMALL_IDS = 256,
};

/* Walks the records of one channel group. */
struct records {
    struct mf4_file *file;
    struct mf4_stream stream;
    const struct mf4_data_group *data_group;
    const struct mf4_group *wanted; /* NULL for all */
    const struct mf4_group
        *by_id[SMALL_IDS + 1]; /* filled as they are met; the last is for the rest */
};

struct cursor {
    struct records frames; /* its stream stands at the next one */
    int64_t time_us;
    struct records payloads;
    uint64_t payload_offset; /* of the next one */
};

struct mf4 {
    struct log_reading *reading;
    struct mf4_file file;
    GArray *data_groups;
    struct cursor *cursors[CURSORS_MAX];
    size_t cursor_count;
};

static int compare_id(const void *id, const void *group)
{
    uint64_t ids[] = {*(const uint64_t *)id, ((const struct mf4_group *)group)->record_id};

    return (ids[0] > ids[1]) - (ids[0] < ids[1]);
}

static inline const struct mf4_group *group_with_id(struct records *records, uint64_t id)
{
    const GArray *groups = records->data_group->groups;
    const struct mf4_group **known = &records->by_id[MIN(id, SMALL_IDS)];

    if (*known == NULL || id >= SMALL_IDS) {
        *known = bsearch(&id, groups->data, groups->len, sizeof **known, compare_id);
    }
    return *known;
}

static inline bool skip_record(struct records *records, const struct mf4_group *group,
                               struct problem *problem)
{
    struct mf4_stream *stream = &records->stream;

    if (group->record_bytes != MF4_VARIABLE_SIZE) {
        return mf4_skip(stream, group->record_bytes, problem);
    }
    uint64_t length = mf4_shown_bytes(stream) >= LENGTH_BYTES ? le32_at(stream->next) : 0;

    return mf4_skip(stream, LENGTH_BYTES + length, problem);
}

/* Moves past the ID of the next wanted record, and gives its group; NULL at the end. */
static inline bool find_record(struct records *records, const struct mf4_group **found,
                               struct problem *problem)
{
    struct mf4_stream *stream = &records->stream;
    unsigned id_bytes = records->data_group != NULL ? records->data_group->id_bytes : 0;

    for (*found = NULL; mf4_peek(stream, id_bytes + LENGTH_BYTES, problem);) {
        if (mf4_shown_bytes(stream) == 0) {
            return true;
        }
        if (id_bytes == 0) {
            *found = records->wanted;
            return true;
        }
        if (mf4_shown_bytes(stream) < id_bytes) {
            records->file->flaw_of_rest = CUT_OFF;
            return true;
        }
        const struct mf4_group *group =
            group_with_id(records, le64_at(stream->next) & UINT64_MAX >> (64 - 8 * id_bytes));

        if (group == NULL) {
            records->file->flaw_of_rest = "the file is cut off or damaged here";
            return true;
        }
        stream->next += id_bytes;
        if (group == records->wanted || records->wanted == NULL) {
            *found = group;
            return true;
        }
        if (!skip_record(records, group, problem)) {
            break;
        }
    }
    return false;
}

static inline uint64_t value_of(const struct mf4_group *group, enum mf4_member member,
                                const uint8_t *record)
{
    const struct mf4_field *field = &group->fields[member];

    return (le64_at(record + field->byte) >> field->shift & field->mask) + field->constant;
}

static inline int64_t time_us_of(const struct mf4_group *group, const uint8_t *record)
{
    uint64_t bits = value_of(group, MF4_TIME, record);
    uint32_t narrow_bits = (uint32_t)bits;
    double raw = (double)(int64_t)bits;
    float narrow;

    if (group->time_float_bits == 64) {
        memcpy(&raw, &bits, sizeof raw);
    } else if (group->time_float_bits == 32) {
        memcpy(&narrow, &narrow_bits, sizeof narrow);
        raw = narrow;
    }
    double time_us = raw * group->time_factor_us + group->time_offset_us;

    return fabs(time_us) < (double)LOG_TIME_US_MAX ? (int64_t)(time_us + copysign(0.5, time_us))
                                                   : NO_TIME_US;
}

static void close_cursor(struct mf4 *mf4, size_t index)
{
    struct cursor **place = &mf4->cursors[index];

    mf4_stream_close(&(*place)->frames.stream);
    mf4_stream_close(&(*place)->payloads.stream);
    g_free(*place);
    for (mf4->cursor_count--; place < &mf4->cursors[mf4->cursor_count]; place++) {
        place[0] = place[1];
    }
}

/* Puts the cursor at its next frame, or closes it. */
static inline bool advance(struct mf4 *mf4, size_t index, struct problem *problem)
{
    struct cursor *cursor = mf4->cursors[index];
    struct mf4_stream *stream = &cursor->frames.stream;
    const struct mf4_group *group;

    if (!find_record(&cursor->frames, &group, problem) ||
        (group != NULL && !mf4_peek(stream, group->record_bytes, problem))) {
        return false;
    }
    if (group != NULL && mf4_shown_bytes(stream) >= group->record_bytes) {
        cursor->time_us = time_us_of(group, stream->next);
        return true;
    }
    mf4->file.flaw_of_rest = group != NULL ? CUT_OFF : mf4->file.flaw_of_rest;
    close_cursor(mf4, index);
    return true;
}

struct payload {
    const uint8_t *bytes; /* NULL if the file has no more */
    size_t size;
};

static bool find_payload(struct cursor *cursor, uint64_t offset, struct payload *payload,
                         struct problem *problem)
{
    struct records *records = &cursor->payloads;
    struct mf4_stream *stream = &records->stream;
    const struct mf4_group *group;

    offset = records->file->lacks_data_offsets ? cursor->payload_offset : offset;
    for (payload->bytes = NULL; cursor->payload_offset <= offset;) {
        if (!find_record(records, &group, problem) ||
            !mf4_peek(stream, LENGTH_BYTES + FRAME_FD_BYTES, problem)) {
            return false;
        }
        if (group == NULL || mf4_shown_bytes(stream) < LENGTH_BYTES) {
            return true;
        }
        uint64_t size = LENGTH_BYTES + (uint64_t)le32_at(stream->next);
        bool is_wanted = cursor->payload_offset == offset;

        cursor->payload_offset += size;
        if (is_wanted && size <= LENGTH_BYTES + FRAME_FD_BYTES) {
            if (size <= mf4_shown_bytes(stream)) {
                *payload = (struct payload){stream->next + LENGTH_BYTES, size - LENGTH_BYTES};
                stream->next += size;
            }
            return true;
        }
        if (!mf4_skip(stream, size, problem)) {
            return false;
        }
    }
    return mf4_fail_at(problem, cursor->frames.wanted->payloads_at,
                       "the frames' data is too long, or not in their order");
}

static inline size_t length_of(const struct mf4_group *group, const uint8_t *record, bool fd)
{
    if (group->type == FRAME_DATA && group->fields[MF4_DATA_LENGTH].present) {
        return (uint32_t)value_of(group, MF4_DATA_LENGTH, record);
    }
    uint32_t dlc = (uint32_t)value_of(group, MF4_DLC, record);

    return fd && dlc > FRAME_CLASSIC_BYTES ? length_of_dlc(dlc) : MIN(dlc, FRAME_CLASSIC_BYTES);
}

/* *flaw is NULL for a frame, and cut_off if the data that it points to is missing. */
static const char cut_off[] = CUT_OFF;

static inline bool read_frame(struct cursor *cursor, struct log_entry *entry, const char **flaw,
                              struct problem *problem)
{
    const struct mf4_group *group = cursor->frames.wanted;
    const uint8_t *record = cursor->frames.stream.next;
    struct frame *frame = &entry->frame;
    struct payload payload = {record + group->fields[MF4_DATA_BYTES].byte, group->inline_bytes};
    uint32_t id = (uint32_t)value_of(group, MF4_ID, record);

    if (group->type == FRAME_ERROR) {
        *frame = bus_error_frame();
        *flaw = NULL;
        return true;
    }
    frame->type = group->type;
    frame->fd = value_of(group, MF4_EDL, record) != 0;

    size_t length = length_of(group, record, frame->fd);

    if (cursor->payloads.wanted != NULL &&
        (length > 0 || cursor->frames.file->lacks_data_offsets) &&
        !find_payload(cursor, value_of(group, MF4_DATA_BYTES, record), &payload, problem)) {
        return false;
    }
    *flaw = set_frame_id(frame, id & FRAME_EXTENDED_ID_MAX,
                         value_of(group, MF4_IDE, record) != 0 || (id & EXTENDED_FLAG) != 0);
    if (*flaw == NULL) {
        *flaw = payload.bytes == NULL ? cut_off
                                      : set_frame_data(frame, length, payload.bytes, payload.size);
    }
    if (frame->fd) {
        entry->fd_flags = (value_of(group, MF4_BRS, record) != 0 ? FD_BRS : 0) |
                          (value_of(group, MF4_ESI, record) != 0 ? FD_ESI : 0);
    }
    return true;
}

static inline size_t earliest_cursor(const struct mf4 *mf4)
{
    size_t earliest = 0;

    for (size_t i = 1; i < mf4->cursor_count; i++) {
        earliest = mf4->cursors[i]->time_us < mf4->cursors[earliest]->time_us ? i : earliest;
    }
    return earliest;
}

static enum log_step read_mf4(void *state, struct log_entry *entry, struct problem *problem)
{
    struct mf4 *mf4 = state;

    while (mf4->cursor_count > 0) {
        size_t index = earliest_cursor(mf4);
        struct cursor *cursor = mf4->cursors[index];
        const struct mf4_group *group = cursor->frames.wanted;
        const uint8_t *record = cursor->frames.stream.next;
        const char *flaw = "its time is out of range";

        entry->time_us = cursor->time_us;
        name_channel(entry->iface, (uint32_t)value_of(group, MF4_BUS_CHANNEL, record));

        bool done = entry->time_us == NO_TIME_US || read_frame(cursor, entry, &flaw, problem);

        if (flaw == cut_off) {
            mf4->file.flaw_of_rest = cut_off;
            close_cursor(mf4, index);
            continue;
        }
        cursor->frames.stream.next += group->record_bytes;
        if (!done || !advance(mf4, index, problem)) {
            fail_in(problem, mf4->reading->position.name, 0);
            return LOG_FAILED;
        }
        mf4->reading->position.line++;
        if (flaw == NULL) {
            return LOG_FRAME;
        }
        if (!log_skip(mf4->reading, flaw, problem)) {
            return LOG_FAILED;
        }
    }
    return end_binary_log(mf4->reading, mf4->file.flaw_of_rest, problem);
}

static struct records records_of(struct mf4_file *file, const struct mf4_data_group *data_group,
                                 const struct mf4_group *wanted)
{
    return (struct records){
        file, mf4_stream_open(file, data_group->data_at), data_group, wanted, {0}};
}

/* They are the records of another channel group, or once sorted, blocks of their own. */
static struct records payloads_of(struct mf4_file *file, const struct mf4_data_group *data_group,
                                  const struct mf4_group *frames)
{
    for (size_t i = 0; i < data_group->groups->len; i++) {
        const struct mf4_group *group = &g_array_index(data_group->groups, struct mf4_group, i);

        if (group->address == frames->payloads_at) {
            return records_of(file, data_group, group);
        }
    }
    return (struct records){file, mf4_stream_open(file, frames->payloads_at), .wanted = frames};
}

static bool add_cursor(struct mf4 *mf4, const struct mf4_data_group *data_group,
                       const struct mf4_group *group, struct problem *problem)
{
    if (mf4->cursor_count == CURSORS_MAX) {
        return fail(problem, "it has frames in more channel groups than the limit of %d",
                    CURSORS_MAX);
    }
    struct cursor *cursor = g_new0(struct cursor, 1);

    mf4->cursors[mf4->cursor_count++] = cursor;
    cursor->frames = records_of(&mf4->file, data_group, group);
    if (group->type == FRAME_DATA && group->payloads_at != 0) {
        cursor->payloads = payloads_of(&mf4->file, data_group, group);
    }
    return advance(mf4, mf4->cursor_count - 1, problem);
}

/* A logger declares dozens of groups, and its counts cannot be trusted. One pass finds those in
 * use, where a cursor for each would make a pass of its own. */
static bool find_used_groups(struct mf4 *mf4, const struct mf4_data_group *data_group, bool *used,
                             struct problem *problem)
{
    const struct mf4_group *groups = (const void *)data_group->groups->data;
    struct records records = records_of(&mf4->file, data_group, NULL);
    const struct mf4_group *group;
    bool done;

    while ((done = find_record(&records, &group, problem)) && group != NULL &&
           (done = skip_record(&records, group, problem))) {
        used[group - groups] = true;
    }
    mf4_stream_close(&records.stream);
    return done;
}

static bool add_cursors(struct mf4 *mf4, const struct mf4_data_group *data_group,
                        struct problem *problem)
{
    const struct mf4_group *groups = (const void *)data_group->groups->data;
    size_t count = data_group->groups->len;
    bool *used = g_new0(bool, count);
    size_t can_count = 0;

    for (size_t i = 0; i < count; i++) {
        can_count += groups[i].is_can;
    }
    bool done = can_count == 1 || find_used_groups(mf4, data_group, used, problem);

    for (size_t i = 0; i < count && done; i++) {
        if (groups[i].is_can && (used[i] || can_count == 1)) {
            done = add_cursor(mf4, data_group, &groups[i], problem);
        }
    }
    g_free(used);
    return done;
}

static bool open_mf4(void *state, struct log_reading *reading, struct problem *problem)
{
    struct mf4 *mf4 = state;

    mf4->reading = reading;
    mf4->file.descriptor = source_as_file(reading->source, &mf4->file.size, problem);
    mf4->data_groups = mf4->file.descriptor >= 0 ? mf4_read_layout(&mf4->file, problem) : NULL;

    bool done = mf4->data_groups != NULL;

    for (size_t i = 0; done && i < mf4->data_groups->len; i++) {
        done =
            add_cursors(mf4, &g_array_index(mf4->data_groups, struct mf4_data_group, i), problem);
    }
    return done;
}

static void close_mf4(void *state)
{
    struct mf4 *mf4 = state;

    while (mf4->cursor_count > 0) {
        close_cursor(mf4, 0);
    }
    if (mf4->data_groups != NULL) {
        g_array_unref(mf4->data_groups);
    }
}

static bool starts_as_mdf(const uint8_t *bytes)
{
    return memcmp(bytes, "MDF     ", 8) == 0 || memcmp(bytes, "UnFinMF ", 8) == 0;
}

const struct log_format mf4_format = {
    .piece = "frame",
    .starts = starts_as_mdf,
    .state_bytes = sizeof(struct mf4),
    .open = open_mf4,
    .read = read_mf4,
    .close = close_mf4,
};
