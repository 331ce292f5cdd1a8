#include "replay/lookahead.h"

struct held_entry {
    struct log_entry entry;
    long line;
};

struct lookahead lookahead_of(struct log_reader *reader, struct problem *problem)
{
    return (struct lookahead){.reader = reader, .problem = problem, .end = LOG_FRAME};
}

void lookahead_clear(struct lookahead *lookahead)
{
    g_queue_clear_full(&lookahead->held, g_free);
}

enum log_step lookahead_read_held(struct lookahead *lookahead, struct log_entry *entry)
{
    g_autofree struct held_entry *held = g_queue_pop_head(&lookahead->held);

    if (held != NULL) {
        *entry = held->entry;
        lookahead->held_line = held->line;
        return LOG_FRAME;
    }
    if (lookahead->end != LOG_FRAME) {
        return lookahead->end;
    }
    lookahead->is_ahead = false;
    lookahead->held_line = 0;
    return log_read(lookahead->reader, entry, lookahead->problem);
}

static GList *hold_one_more(struct lookahead *lookahead)
{
    struct held_entry held;

    lookahead->held_line = lookahead_position(lookahead).line;
    lookahead->is_ahead = true;
    if (lookahead->end == LOG_FRAME) {
        lookahead->end = log_read(lookahead->reader, &held.entry, lookahead->problem);
    }
    if (lookahead->end != LOG_FRAME) {
        return NULL;
    }
    held.line = log_position(lookahead->reader)->line;
    g_queue_push_tail(&lookahead->held, g_memdup2(&held, sizeof held));
    return lookahead->held.tail;
}

bool lookahead_peek(struct lookahead *lookahead, GList **place, int64_t *log_us)
{
    GList *next = *place != NULL ? (*place)->next : lookahead->held.head;

    *place = next != NULL ? next : hold_one_more(lookahead);
    if (*place != NULL) {
        *log_us = ((const struct held_entry *)(*place)->data)->entry.time_us;
    }
    return *place != NULL;
}

struct log_position lookahead_position(const struct lookahead *lookahead)
{
    struct log_position position = *log_position(lookahead->reader);

    position.line = lookahead->is_ahead ? lookahead->held_line : position.line;
    return position;
}
