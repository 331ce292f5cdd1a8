/* The CAN frames of an MF4 file, in the order of their times. A logger keeps that order only within
 * a channel group, so each group gets a cursor of its own, sorted file or not, and they are merged.
 */
#include <math.h>

#include "formats/log/binary/mf4_records.h"

#define EXTENDED_FLAG UINT32_C(0x80000000)
#define NO_TIME_US INT64_MIN

enum {
    CURSORS_MAX = 64,
};

struct cursor {
    struct mf4_records frames; /* its stream stands at the next one */
    int64_t time_us;
    uint64_t record_count; /* so far */
    enum {
        LENGTH_IN_DOUBT,
        LENGTH_IS_BYTES,
        LENGTH_IS_DLC,
    } data_length;
    struct mf4_records payloads;
    uint64_t payload_offset; /* of the next one */
};

struct mf4 {
    struct log_reading *reading;
    struct mf4_file file;
    GArray *data_groups;
    struct cursor *cursors[CURSORS_MAX];
    size_t cursor_count;
    int64_t shift_us; /* added to every time */
    long invalid_count;
};

static inline uint64_t bits_of(const struct mf4_group *group, enum mf4_member member,
                               const uint8_t *record)
{
    const struct mf4_field *field = &group->fields[member];

    return le64_at(record + field->byte) >> field->shift & field->mask;
}

static inline uint64_t value_of(const struct mf4_group *group, enum mf4_member member,
                                const uint8_t *record)
{
    const struct mf4_field *field = &group->fields[member];

    return bits_of(group, member, record) * field->factor + field->constant;
}

static inline int64_t time_us_of(const struct mf4_group *group, const uint8_t *record,
                                 uint64_t index)
{
    uint64_t bits = group->time_is_index ? index : bits_of(group, MF4_TIME, record);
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
    const struct mf4_group *group = cursor->frames.wanted;
    bool found;

    if (!mf4_find_record(&cursor->frames, &found, problem) ||
        (found && !mf4_peek(stream, (size_t)group->record_bytes, problem))) {
        return false;
    }
    if (found && mf4_shown_bytes(stream) >= group->record_bytes) {
        cursor->time_us = time_us_of(group, stream->next, cursor->record_count++);
        return true;
    }
    mf4->file.flaw_of_rest = found ? CUT_OFF : mf4->file.flaw_of_rest;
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
    struct mf4_records *records = &cursor->payloads;
    struct mf4_stream *stream = &records->stream;
    bool found;

    offset = records->file->lacks_data_offsets ? cursor->payload_offset : offset;
    for (payload->bytes = NULL; cursor->payload_offset <= offset;) {
        if (!mf4_find_record(records, &found, problem) ||
            !mf4_peek(stream, MF4_LENGTH_BYTES + FRAME_FD_BYTES, problem)) {
            return false;
        }
        if (!found || mf4_shown_bytes(stream) < MF4_LENGTH_BYTES) {
            return true;
        }
        uint64_t size = mf4_variable_bytes(stream->next);
        bool is_wanted = cursor->payload_offset == offset;

        cursor->payload_offset += size;
        if (is_wanted && size <= MF4_LENGTH_BYTES + FRAME_FD_BYTES) {
            if (size <= mf4_shown_bytes(stream)) {
                *payload = (struct payload){stream->next + MF4_LENGTH_BYTES,
                                            (size_t)size - MF4_LENGTH_BYTES};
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

/* Some writers put the DLC in DataLength. No frame has 9 to 15 bytes but for 12, so the other
 * lengths tell which it is, and failing them the data. */
static size_t length_in_bytes(struct cursor *cursor, const uint8_t *record, size_t length,
                              struct payload payload)
{
    static const uint8_t zeroes[12];
    const struct mf4_group *group = cursor->frames.wanted;

    if (!group->fields[MF4_DATA_LENGTH].present || length > DLC_MAX ||
        (group->fields[MF4_DLC].present && value_of(group, MF4_DLC, record) != length)) {
        cursor->data_length = LENGTH_IS_BYTES;
        return length;
    }
    size_t by_dlc = length_of_dlc((uint32_t)length);

    if (payload.size < by_dlc) {
        return length;
    }
    if (length != sizeof zeroes) {
        cursor->data_length = LENGTH_IS_DLC;
    }
    bool is_dlc = cursor->data_length == LENGTH_IN_DOUBT
                      ? (group->payloads_at != 0 && payload.size == by_dlc) ||
                            memcmp(payload.bytes + length, zeroes, sizeof zeroes) != 0
                      : cursor->data_length == LENGTH_IS_DLC;

    return is_dlc ? by_dlc : length;
}

static inline bool is_invalid(const struct mf4_group *group, const uint8_t *record)
{
    for (unsigned i = 0; i < group->invalid_bit_count; i++) {
        if ((record[group->invalid_bits[i] / 8] >> group->invalid_bits[i] % 8 & 1) != 0) {
            return true;
        }
    }
    return group->is_all_invalid;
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
        !find_payload(cursor, bits_of(group, MF4_DATA_BYTES, record), &payload, problem)) {
        return false;
    }
    if (length > FRAME_CLASSIC_BYTES && payload.bytes != NULL) {
        bool is_classic =
            group->fields[MF4_EDL].present && !frame->fd && length <= DLC_MAX && length != 12;

        length =
            is_classic ? FRAME_CLASSIC_BYTES : length_in_bytes(cursor, record, length, payload);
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
        bool is_void = is_invalid(group, record);
        bool is_read = is_void ? mf4->file.lacks_data_offsets : cursor->time_us != NO_TIME_US;

        entry->time_us = cursor->time_us + mf4->shift_us;
        name_channel(entry->iface, (uint32_t)value_of(group, MF4_BUS_CHANNEL, record));

        bool done = !is_read || read_frame(cursor, entry, &flaw, problem);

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
        if (is_void) {
            mf4->invalid_count++;
        } else if (flaw == NULL) {
            return LOG_FRAME;
        } else if (!log_skip(mf4->reading, flaw, problem)) {
            return LOG_FAILED;
        }
    }
    if (mf4->invalid_count > 0) {
        log_warn(mf4->reading, "%ld of its records are marked as invalid, and are left out",
                 mf4->invalid_count);
    }
    return end_binary_log(mf4->reading, mf4->file.flaw_of_rest, problem);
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
    cursor->frames = mf4_group_records(&mf4->file, data_group, group);
    if (group->type == FRAME_DATA && group->payloads_at != 0) {
        cursor->payloads = mf4_payload_records(&mf4->file, data_group, group);
    }
    return advance(mf4, mf4->cursor_count - 1, problem);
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
    /* A logger declares dozens of groups, and its counts cannot be trusted. One pass finds those in
     * use, where a cursor for each would make a pass of its own. */
    bool done = can_count == 1 || mf4_find_used_groups(&mf4->file, data_group, used, problem);

    for (size_t i = 0; i < count && done; i++) {
        if (groups[i].is_can && (used[i] || can_count == 1)) {
            done = add_cursor(mf4, data_group, &groups[i], problem);
        }
    }
    g_free(used);
    return done;
}

static void settle_times(struct mf4 *mf4)
{
    bool counts_records = false;

    for (size_t i = 0; i < mf4->cursor_count; i++) {
        const struct cursor *cursor = mf4->cursors[i];

        counts_records |= cursor->frames.wanted->time_is_index;
        if (cursor->time_us != NO_TIME_US) {
            mf4->shift_us = MAX(mf4->shift_us, -cursor->time_us);
        }
    }
    if (counts_records) {
        log_warn(mf4->reading, "its frames have no stamps, so their times come from their numbers");
    }
    if (mf4->shift_us > 0) {
        log_warn(mf4->reading, NEGATIVE_FIRST_STAMP);
    }
    mf4->reading->position.start_us = MAX(0, mf4->file.start_us - mf4->shift_us);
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
    settle_times(mf4);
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
