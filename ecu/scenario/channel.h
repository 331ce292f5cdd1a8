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

/* For too long, of the time since `from_us`. */
bool channel_is_silent(struct channel channel, int64_t from_us, int64_t now_us);

/* The caller frees it. */
char *describe_silence(struct channel channel);
