/* A log's reader with a view of the frames to come, so that a stamp can be judged by what follows
 * it. It holds no frame until one is asked for. */
#pragma once

#include <glib.h>

#include "formats/log/reader.h"

struct lookahead {
    struct log_reader *reader;
    struct problem *problem;
    GQueue held;
    enum log_step end; /* LOG_FRAME until a peek has met the end, or a problem */
    bool is_ahead;     /* it holds frames, or the end */
    long held_line;    /* of the frame last given, while the reader is ahead of it; else 0 */
};

struct lookahead lookahead_of(struct log_reader *reader, struct problem *problem);
void lookahead_clear(struct lookahead *lookahead);

/* The slow half of lookahead_read. */
enum log_step lookahead_read_held(struct lookahead *lookahead, struct log_entry *entry);

/* As log_read. */
static inline enum log_step lookahead_read(struct lookahead *lookahead, struct log_entry *entry)
{
    return lookahead->is_ahead ? lookahead_read_held(lookahead, entry)
                               : log_read(lookahead->reader, entry, lookahead->problem);
}

/* The stamps to come, one a call. *place starts as NULL. Returns false at the end. */
bool lookahead_peek(struct lookahead *lookahead, GList **place, int64_t *log_us);

/* Where the frame that was last read stands. */
struct log_position lookahead_position(const struct lookahead *lookahead);
