/* What the gauges read during an experiment, and whether the ECU's readings agree with ours. */
#pragma once

#include "verify/experiment.h"

struct edge {
    int64_t time_us;
    int32_t reading;
};

struct response {
    GArray *edges[CHANNEL_COUNT]; /* each starts at time zero */
    dtc_set active_codes;         /* at the end */
    flag_set flags;               /* likewise; only our node's are known */
    bool slept;                   /* the ECU fell silent with the key off */
};

struct response *response_new(void);

/* Takes NULL too. */
void response_free(struct response *response);

typedef struct response owned_response;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_response, response_free)

static inline struct edge edge_at(const struct response *response, unsigned gauge, size_t place)
{
    return g_array_index(response->edges[gauge], struct edge, place);
}

/* Times must not go back. A reading replaces an earlier one of the same time. */
void response_take(struct response *response, unsigned gauge, int64_t time_us, int32_t reading);

/* The place of the edge that is in force at that time. */
size_t response_edge_before(const struct response *response, unsigned gauge, int64_t time_us);

int32_t response_last_reading(const struct response *response, unsigned gauge);

/* Those of the gauges whose last readings are further apart than their margin. */
gauge_set responses_end_apart(const struct access *access, gauge_set gauges,
                              const struct response *one, const struct response *other);

struct difference {
    double size; /* in readings times seconds, with no margin; 0 only if the two are alike */

    bool counts; /* it is beyond the margin, and the rest tells of the first place where it is */
    int64_t time_us;
    size_t move;
    unsigned gauge;
    int32_t actual;
    int32_t expected;
    int64_t right_us; /* when a slow ECU came to read that, in the same move; else NEVER_US */
};

/* At each moment, the ECU must read what one of ours does within the slack, or something between
 * two such readings. It cannot know of a move that is yet to come. */
struct difference response_difference(const struct access *access,
                                      const struct experiment *experiment,
                                      const struct response *ecu,
                                      const struct response *const *ours, size_t our_count);

/* The same with one response of ours. */
struct difference difference_from(const struct access *access, const struct experiment *experiment,
                                  const struct response *ecu, const struct response *ours);
