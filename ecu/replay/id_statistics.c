#include "replay/id_statistics.h"

#include "core/diag/obd_ids.h"

enum {
    IDS_COUNTED = 2048,
    IDS_KEPT = 512, /* from one log to the next */
    IDS_LISTED = 12,
};

void id_statistics_start(struct id_statistics *ids, const struct node_setup *setup,
                         const struct id_filter *compared)
{
    *ids = (struct id_statistics){
        .setup = setup,
        .sent = node_sent_ids(setup),
        .received = node_received_ids(setup),
        .compared = compared,
        .counts = g_ptr_array_new_with_free_func(g_free),
        .extended = g_hash_table_new(NULL, NULL),
    };
}

void id_statistics_free(struct id_statistics *ids)
{
    g_clear_pointer(&ids->extended, g_hash_table_unref);
    g_clear_pointer(&ids->counts, g_ptr_array_unref);
}

void id_statistics_reset(struct id_statistics *ids)
{
    if (ids->counts->len > IDS_KEPT) {
        id_statistics_free(ids);
        id_statistics_start(ids, ids->setup, ids->compared);
    }
    for (size_t i = 0; i < ids->counts->len; i++) {
        struct id_count *count = ids->counts->pdata[i];

        count->frames = 0;
    }
}

static struct id_role role_of(const struct id_statistics *ids, const struct frame *frame)
{
    bool received = id_list_matches(&ids->received, frame);
    struct id_role role = {
        .sent = id_list_matches(&ids->sent, frame),
        .is_j1939 = frame_has_pgn(frame, PGN_DM1) || is_transport_frame(frame),
        .compared = ids->compared != NULL && id_filter_matches(ids->compared, frame),
    };

    for (enum input input = 0; received && input < ids->setup->profile.input_count; input++) {
        const struct com_message *message = input_row(&ids->setup->table, input).message;

        if (message != NULL && id_filter_matches(&message->filter, frame)) {
            role.inputs |= 1U << input;
        }
    }
    role.matters = received || role.sent || role.is_j1939 || role.compared;
    return role;
}

struct id_role id_statistics_add(struct id_statistics *ids, const struct frame *frame,
                                 int64_t time_us)
{
    struct id_count first = {frame->id, frame->extended, role_of(ids, frame), 1, time_us, time_us};

    if (ids->counts->len < IDS_COUNTED) {
        struct id_count *count = g_memdup2(&first, sizeof first);

        g_ptr_array_add(ids->counts, count);
        if (frame->extended) {
            g_hash_table_insert(ids->extended, GUINT_TO_POINTER(frame->id), count);
        } else {
            ids->standard[frame->id & FRAME_STANDARD_ID_MAX] = count;
        }
    }
    return first.role;
}

int64_t id_statistics_due_us(const struct id_statistics *ids, const struct frame *frame)
{
    const struct id_count *count = id_statistics_find(ids, frame);

    return count != NULL && count->frames > 1 ? 2 * count->last_us - count->previous_us : 0;
}

void id_statistics_sum_up(const struct id_statistics *ids, uint32_t *inputs, const char **obd_map)
{
    *inputs = 0;
    *obd_map = NULL;
    for (size_t i = 0; i < ids->counts->len; i++) {
        const struct id_count *count = ids->counts->pdata[i];

        if (count->frames == 0) {
            continue;
        }
        *inputs |= count->role.inputs;
        if (is_obd_reply_id(count->id, count->extended) && (!count->extended || *obd_map == NULL)) {
            *obd_map = count->extended ? "obd2-29bit" : "obd2";
        }
    }
}

static bool has_come_on(const struct id_statistics *ids, struct id_filter id)
{
    const struct id_count *count =
        id_statistics_find(ids, &(struct frame){.id = id.id, .extended = id.extended});

    return count != NULL && count->frames > 0;
}

bool id_statistics_has_xcp(const struct id_statistics *ids)
{
    return has_come_on(ids, xcp_id_filter(ids->setup->xcp.request_id)) &&
           has_come_on(ids, xcp_id_filter(ids->setup->xcp.reply_id));
}

static int most_frequent_first(const void *left, const void *right)
{
    const struct id_count *one = *(struct id_count *const *)left;
    const struct id_count *other = *(struct id_count *const *)right;

    return (one->frames < other->frames) - (one->frames > other->frames);
}

char *id_statistics_describe(struct id_statistics *ids)
{
    unsigned total = 0;
    GString *text = g_string_new(NULL);

    g_ptr_array_sort(ids->counts, most_frequent_first);
    while (total < ids->counts->len && ((struct id_count *)ids->counts->pdata[total])->frames > 0) {
        total++;
    }
    g_string_printf(text, "%u%s ID%s", total, ids->counts->len == IDS_COUNTED ? " or more" : "",
                    total == 1 ? "" : "s");
    for (unsigned i = 0; i < MIN(total, IDS_LISTED); i++) {
        const struct id_count *count = ids->counts->pdata[i];

        g_string_append_printf(text, "%s%0*X", i == 0 ? ": " : ", ", count->extended ? 8 : 3,
                               count->id);
    }
    g_string_append(text, total > IDS_LISTED ? ", ..." : "");
    return g_string_free(text, FALSE);
}
