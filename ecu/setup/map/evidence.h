/* What a log shows of the signals that could feed the inputs. It is read once, in constant memory.
 */
#pragma once

#include "core/com/com_signal.h"
#include "formats/log/reader.h"
#include "setup/map/guess.h"
#include "setup/map/traffic.h"

enum {
    STATES_MAX = 256,
};

/* From the worst to the best. */
enum rating {
    RATING_ABSENT,      /* no frame gave it a value */
    RATING_IMPLAUSIBLE, /* most of its values cannot be the input's */
    RATING_CONSTANT,
    RATING_VARYING,
};

struct candidate {
    struct guess guess;
    enum input input;
    struct signal_layout layout; /* the signal's, or with the other sign */
    struct com_signal row;       /* as it would be bound with no map */
    int64_t timeout_us;          /* likewise */
    struct frame_sample *sample; /* of its message */

    size_t frames;           /* that hold it, unless they say "not available" as J1939 does */
    size_t bad_frames;       /* in which it is marked as invalid, or out of the input's range */
    size_t beyond_dbc_range; /* frames that only the DBC's own range speaks against */
    size_t all_ones;         /* frames in which that raw value stands far from all the others */
    double min;              /* in the signal's own unit; NAN if it had no value */
    double max;
    bool seen_states[STATES_MAX];
    int64_t heard_us;
    int64_t longest_silence_us; /* from the log's start to its end */
    enum rating rating;
};

static inline bool has_other_sign(const struct candidate *candidate)
{
    return candidate->layout.type != candidate->guess.place.signal->layout.type;
}

struct log_evidence {
    GArray *candidates[INPUTS_MAX]; /* of struct candidate, the best first after evidence_read */
    GPtrArray *samples;
    size_t frames;
    struct traffic *traffic; /* if a caller gives it one, it is filled in, and freed with it */
};

/* The evidence starts as zeroes. A guess that cannot be bound is left out. */
void evidence_add(struct log_evidence *evidence, const struct profile *profile,
                  const struct dbc_set *dbcs, enum input input, struct guess guess);

bool evidence_read(struct log_evidence *evidence, const struct profile *profile,
                   const struct log_request *log, struct problem *problem);
void evidence_free(struct log_evidence *evidence);

/* The best of the input's candidates that the log bears out, or NULL. */
const struct candidate *evidence_choice(const struct log_evidence *evidence, enum input input);
