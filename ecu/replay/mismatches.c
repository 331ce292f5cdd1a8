/* Goes through a comparison's moments once the log has ended, and with it the doubt about which
 * time is known. */
#include <math.h>

#include "replay/fan_comparison.h"

struct sweep {
    struct fan_comparison *comparison;
    const GArray *coolant_unknown;
    unsigned coolant_place;
    unsigned real_place;
};

/* Whether the time is inside a span. *until_us is brought forward to where that changes. */
static bool is_inside(const GArray *spans, unsigned *place, int64_t time_us, int64_t *until_us)
{
    const struct time_span *span = span_after(spans, time_us, place);
    bool inside = span != NULL && span->from_us <= time_us;

    if (span != NULL) {
        *until_us = MIN(*until_us, inside ? span->to_us : span->from_us);
    }
    return inside;
}

static void add_mismatch(GArray *mismatches, struct time_span span, struct fan_pair fans)
{
    struct fan_mismatch *last =
        mismatches->len > 0 ? &g_array_index(mismatches, struct fan_mismatch, mismatches->len - 1)
                            : NULL;
    struct fan_mismatch next = {span.from_us, span.to_us - span.from_us, fans};

    if (last != NULL && last->from_us + last->duration_us == span.from_us &&
        last->fans.real_on == fans.real_on && last->fans.ours_on == fans.ours_on) {
        last->duration_us += next.duration_us;
    } else {
        g_array_append_val(mismatches, next);
    }
}

/* A stretch in which neither fan moved. */
static void count(struct sweep *sweep, struct time_span rest, struct fan_pair fans)
{
    struct fan_comparison *comparison = sweep->comparison;

    while (rest.from_us < rest.to_us) {
        struct time_span span = rest;
        bool lacks_coolant =
            is_inside(sweep->coolant_unknown, &sweep->coolant_place, span.from_us, &span.to_us);
        bool lacks_real = is_inside(comparison->real_known.unknown, &sweep->real_place,
                                    span.from_us, &span.to_us) ||
                          !fans.is_known;
        int64_t length_us = span.to_us - span.from_us;
        struct real_fan_state state = {span.from_us, lacks_real ? NAN : (float)fans.real_on,
                                       !lacks_real && !lacks_coolant};

        g_array_append_val(comparison->real_states, state);
        comparison->real_known_us += lacks_real ? 0 : length_us;
        if (state.is_compared) {
            comparison->compared_us += length_us;
            comparison->real_off_us += fans.real_on ? 0 : length_us;
            if (fans.differ) {
                add_mismatch(comparison->mismatches, span, fans);
            } else {
                comparison->agreed_us += length_us;
            }
        }
        rest.from_us = span.to_us;
    }
}

/* A fan that is found changed after unknown time has switched, but nobody saw when. */
static void drop_unseen_edges(struct fan_comparison *comparison, const GArray *unknown)
{
    GArray *edges = comparison->edges;
    unsigned place = 0;
    unsigned kept = 0;

    for (unsigned i = 0; i < edges->len; i++) {
        struct fan_edge edge = g_array_index(edges, struct fan_edge, i);
        const struct time_span *span = span_after(unknown, edge.time_us - 1, &place);

        if (span != NULL && span->from_us < edge.time_us) {
            comparison->edge_count--;
            continue;
        }
        bool ours_unseen =
            edge.lag_us != NEVER_US &&
            ((span != NULL && span->from_us < edge.time_us + edge.lag_us) ||
             (place > 0 && g_array_index(unknown, struct time_span, place - 1).to_us >=
                               edge.time_us + edge.lag_us));

        edge.lag_us = ours_unseen ? NEVER_US : edge.lag_us;
        g_array_index(edges, struct fan_edge, kept++) = edge;
    }
    g_array_set_size(edges, kept);
}

static int longest_first(const void *left, const void *right)
{
    int64_t one = ((const struct fan_mismatch *)left)->duration_us;
    int64_t other = ((const struct fan_mismatch *)right)->duration_us;

    return (one < other) - (one > other);
}

void comparison_sum_up(struct fan_comparison *comparison, int64_t end_us,
                       const GArray *coolant_unknown)
{
    const GArray *moments = comparison->moments;
    struct sweep sweep = {.comparison = comparison, .coolant_unknown = coolant_unknown};

    for (unsigned i = 0; i < moments->len; i++) {
        const struct fan_moment *moment = &g_array_index(moments, struct fan_moment, i);
        int64_t to_us = i + 1 < moments->len ? MIN(moment[1].time_us, end_us) : end_us;

        count(&sweep, (struct time_span){MAX(moment->time_us, comparison->from_us), to_us},
              moment->fans);
    }
    g_array_append_val(comparison->real_states, ((struct real_fan_state){end_us, NAN, false}));
    drop_unseen_edges(comparison, coolant_unknown);
    drop_unseen_edges(comparison, comparison->real_known.unknown);
    comparison->longest = g_array_copy(comparison->mismatches);
    g_array_sort(comparison->longest, longest_first);
}
