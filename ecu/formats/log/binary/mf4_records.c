#include "formats/log/binary/mf4_records.h"

/* In `step_bytes`, as MF4_VARIABLE_SIZE may be. */
#define NOT_MET 0
#define WANTED (MF4_VARIABLE_SIZE - 1)

struct mf4_records mf4_group_records(struct mf4_file *file, const struct mf4_data_group *data_group,
                                     const struct mf4_group *wanted)
{
    unsigned id_bytes = data_group->id_bytes;

    return (struct mf4_records){
        .stream = mf4_stream_open(file, data_group->data_at),
        .wanted = wanted,
        .id_bytes = id_bytes,
        .id_mask = id_bytes > 0 ? UINT64_MAX >> (64 - 8 * id_bytes) : 0,
        .file = file,
        .groups = data_group->groups,
    };
}

struct mf4_records mf4_payload_records(struct mf4_file *file,
                                       const struct mf4_data_group *data_group,
                                       const struct mf4_group *frames)
{
    for (size_t i = 0; i < data_group->groups->len; i++) {
        const struct mf4_group *group = &g_array_index(data_group->groups, struct mf4_group, i);

        if (group->address == frames->payloads_at) {
            return mf4_group_records(file, data_group, group);
        }
    }
    return mf4_group_records(file, &(struct mf4_data_group){.data_at = frames->payloads_at},
                             frames);
}

static const struct mf4_group *meet_group(struct mf4_records *records, uint64_t id)
{
    const struct mf4_group *groups = (const void *)records->groups->data;
    const struct mf4_group *group = mf4_group_with_id(records->groups, id);

    if (group == NULL) {
        return NULL;
    }
    if (id < MF4_SMALL_IDS) {
        records->step_bytes[id] = group == records->wanted ? WANTED
                                  : group->record_bytes == MF4_VARIABLE_SIZE
                                      ? MF4_VARIABLE_SIZE
                                      : records->id_bytes + group->record_bytes;
    }
    if (records->used != NULL) {
        records->used[group - groups] = true;
    }
    return group;
}

/* Passes over the records that are shown whole and of a group that was met, and says if it has come
 * to a wanted one. An unsorted file is walked once for each group, so its speed rests on this loop.
 */
static inline bool skim(struct mf4_records *records)
{
    const uint8_t *at = records->stream.next;
    const uint8_t *end = records->stream.end;
    size_t id_bytes = records->id_bytes;

    while ((size_t)(end - at) >= id_bytes + MF4_LENGTH_BYTES) {
        uint64_t id = le64_at(at) & records->id_mask;
        uint64_t step = id < MF4_SMALL_IDS ? records->step_bytes[id] : NOT_MET;

        if (step == WANTED) {
            records->stream.next = at + id_bytes;
            return true;
        }
        if (step == MF4_VARIABLE_SIZE) {
            step = id_bytes + mf4_variable_bytes(at + id_bytes);
        }
        if (step == NOT_MET || step > (size_t)(end - at)) {
            break;
        }
        at += step;
    }
    records->stream.next = at;
    return false;
}

/* Takes the records that skim stops at. Out of line, so that mf4_search_record need not set up its
 * stack frame. */
__attribute__((noinline)) static bool search_on(struct mf4_records *records, bool *found,
                                                struct problem *problem)
{
    struct mf4_stream *stream = &records->stream;

    do {
        if (!mf4_peek(stream, records->id_bytes + MF4_LENGTH_BYTES, problem)) {
            return false;
        }
        if (mf4_shown_bytes(stream) == 0 || records->id_bytes == 0) {
            *found = mf4_shown_bytes(stream) > 0;
            return true;
        }
        if (mf4_shown_bytes(stream) < records->id_bytes) {
            records->file->flaw_of_rest = CUT_OFF;
            return true;
        }
        const struct mf4_group *group =
            meet_group(records, le64_at(stream->next) & records->id_mask);

        if (group == NULL) {
            records->file->flaw_of_rest = "the file is cut off or damaged here";
            return true;
        }
        stream->next += records->id_bytes;
        if (group == records->wanted) {
            *found = true;
            return true;
        }
        uint64_t size = group->record_bytes;

        if (!mf4_skip(stream, size != MF4_VARIABLE_SIZE ? size : mf4_variable_bytes(stream->next),
                      problem)) {
            return false;
        }
    } while (!(*found = skim(records)));
    return true;
}

bool mf4_search_record(struct mf4_records *records, bool *found, struct problem *problem)
{
    *found = skim(records);
    return *found || search_on(records, found, problem);
}

bool mf4_find_used_groups(struct mf4_file *file, const struct mf4_data_group *data_group,
                          bool *used, struct problem *problem)
{
    struct mf4_records records = mf4_group_records(file, data_group, NULL);
    bool found;

    records.used = used;

    bool done = mf4_search_record(&records, &found, problem);

    mf4_stream_close(&records.stream);
    return done;
}
