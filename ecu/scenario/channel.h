/* Where the evidence for an expectation comes from, and whether it is still coming. */
#pragma once

#include "bench/bench.h"

struct channel {
    bool exists;                       /* else the bench reads the subject itself */
    const struct com_message *message; /* NULL for a DUT's list of codes */
    int64_t heard_us;                  /* when the latest evidence began; -1 before the first */
};

struct channel channel_of(const struct bench *bench, const struct expectation *expectation);

/* Whether a next frame is known to say the same as the last, so that no time need pass for it.
 * That can be known only of our own node and the restbus. */
bool channel_is_up_to_date(const struct bench *bench, const struct expectation *expectation);

/* Whether its frames are known to go on, likewise. */
bool is_being_sent(const struct bench *bench, struct channel channel);

/* Whether they come from a DUT or a peer, whose inside we cannot see. */
bool channel_is_foreign(const struct bench *bench, struct channel channel);

/* Whether a program has sent all that it was due to. On a real bus that cannot be known. */
bool channel_is_on_time(const struct bench *bench, struct channel channel);

/* Whether a message of ours has left out a frame since `from_us`. Its next is then judged against
 * the one before the gap, though that is older. */
bool channel_has_skipped(const struct bench *bench, const struct expectation *expectation,
                         int64_t from_us);

/* For too long, of the time since `from_us`. */
bool channel_is_silent(struct channel channel, int64_t from_us, int64_t now_us);

/* The caller frees these. The second is for a time that may have been too short for a frame. */
char *describe_silence(struct channel channel);
char *describe_nothing_in_time(struct channel channel, int64_t time_allowed_us);
