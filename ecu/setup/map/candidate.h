/* One signal that could feed an input, and what a log shows of it. */
#pragma once

#include "core/com/com_signal.h"
#include "setup/map/guess.h"
#include "setup/map/learn_protection.h"

enum {
    STATES_MAX = 256,
};

/* From the worst to the best. */
enum rating {
    RATING_ABSENT,      /* no frame gave it a value */
    RATING_IMPLAUSIBLE, /* its values, or their changes, cannot be the input's */
    RATING_CONSTANT,
    RATING_VARYING,
};

/* How the valid readings of one sender move, in the node's unit. */
struct course {
    uint32_t id;
    size_t count;
    size_t changes;
    size_t jumps; /* changes that no car could make */
    double first;
    double last;
    int64_t last_us;
    double highest;
    double sum;
};

struct candidate {
    struct guess guess;
    enum input input; /* or SOUGHT_FAN */
    const struct input_info *info;
    struct signal_layout layout; /* the signal's, or with the other sign */
    struct com_signal row;       /* as it would be bound with no map */
    int64_t timeout_us;          /* likewise */
    struct frame_sample *sample; /* of its message; NULL for a column */

    size_t frames;           /* that hold it, unless they say "not available" as J1939 does */
    size_t bad_frames;       /* in which it is marked as invalid, or out of the input's range */
    size_t beyond_dbc_range; /* frames that only the DBC's own range speaks against */
    size_t all_ones;         /* frames in which that raw value stands far from all the others */
    double min;              /* in the signal's own unit; NAN if it had no value */
    double max;
    bool seen_states[STATES_MAX];
    int64_t heard_us;
    int64_t longest_silence_us; /* from the log's start to its end */
    struct course course;
    enum rating rating;
};

static inline bool has_other_sign(const struct candidate *candidate)
{
    return candidate->layout.type != candidate->guess.place.signal->layout.type;
}

void candidate_take_frame(struct candidate *candidate, const struct frame *frame, int64_t now_us);

/* Once, at the log's end. */
void candidate_rate(struct candidate *candidate, int64_t end_us);

/* Whether it is fit to be chosen. With no name to go by, the values have to look the part. */
bool is_borne_out(const struct candidate *candidate);

/* A coolant that is as warm as a running engine's. */
bool is_warm(const struct candidate *candidate);

/* Their readings are so far apart that one of the two is something else. */
bool candidates_disagree(const struct candidate *one, const struct candidate *other);

/* Of two that disagree: whether `one` looks like a running car's, and `other` does not. */
bool looks_more_alive(const struct candidate *one, const struct candidate *other);
