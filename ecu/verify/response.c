#include "verify/response.h"

#include <stdlib.h>

#include "base/units.h"

struct response *response_new(void)
{
    struct response *response = g_new0(struct response, 1);

    for (unsigned gauge = 0; gauge < CHANNEL_COUNT; gauge++) {
        response->edges[gauge] = g_array_new(false, true, sizeof(struct edge));
        g_array_set_size(response->edges[gauge], 1);
    }
    return response;
}

void response_free(struct response *response)
{
    for (unsigned gauge = 0; response != NULL && gauge < CHANNEL_COUNT; gauge++) {
        g_array_unref(response->edges[gauge]);
    }
    g_free(response);
}

void response_take(struct response *response, unsigned gauge, int64_t time_us, int32_t reading)
{
    GArray *edges = response->edges[gauge];
    struct edge *last = &g_array_index(edges, struct edge, edges->len - 1);

    if (time_us <= last->time_us) {
        last->reading = reading;
    } else if (reading != last->reading) {
        g_array_append_vals(edges, &(struct edge){time_us, reading}, 1);
    }
}

size_t response_edge_before(const struct response *response, unsigned gauge, int64_t time_us)
{
    size_t low = 0;
    size_t high = response->edges[gauge]->len;

    while (high - low > 1) {
        size_t middle = (low + high) / 2;

        *(edge_at(response, gauge, middle).time_us <= time_us ? &low : &high) = middle;
    }
    return low;
}

int32_t response_last_reading(const struct response *response, unsigned gauge)
{
    return edge_at(response, gauge, response->edges[gauge]->len - 1).reading;
}

gauge_set responses_end_apart(const struct access *access, gauge_set gauges,
                              const struct response *one, const struct response *other)
{
    gauge_set apart = 0;

    for (unsigned gauge = 0; gauge < CHANNEL_COUNT; gauge++) {
        if (has_gauge(gauges, gauge) &&
            llabs((long long)response_last_reading(one, gauge) -
                  response_last_reading(other, gauge)) > gauge_margin(access, gauge)) {
            apart |= gauge_bit(gauge);
        }
    }
    return apart;
}

/* One gauge, during one move. */
struct stretch {
    const struct response *ecu;
    const struct response *const *ours;
    size_t our_count;
    int64_t slack_us;
    unsigned gauge;
    int32_t margin;
    size_t move;
    int64_t end_us;
};

struct band {
    int32_t min;
    int32_t max;
    int64_t until_us;
};

static int64_t next_edge_us(const struct response *response, unsigned gauge, size_t place)
{
    return place + 1 < response->edges[gauge]->len ? edge_at(response, gauge, place + 1).time_us
                                                   : NEVER_US;
}

/* Our readings within the slack of that time, and until when they stay the same. */
static struct band our_band(const struct stretch *stretch, int64_t time_us)
{
    struct band band = {INT32_MAX, INT32_MIN, stretch->end_us};
    unsigned gauge = stretch->gauge;

    for (size_t i = 0; i < stretch->our_count; i++) {
        const struct response *ours = stretch->ours[i];
        size_t first = response_edge_before(ours, gauge, time_us - stretch->slack_us);
        size_t last = response_edge_before(
            ours, gauge, earlier_us(time_us + stretch->slack_us, stretch->end_us - 1));
        int64_t leaves_us = next_edge_us(ours, gauge, first);
        int64_t enters_us = next_edge_us(ours, gauge, last);

        for (size_t place = first; place <= last; place++) {
            band.min = MIN(band.min, edge_at(ours, gauge, place).reading);
            band.max = MAX(band.max, edge_at(ours, gauge, place).reading);
        }
        if (leaves_us < stretch->end_us) {
            band.until_us = earlier_us(band.until_us, leaves_us + stretch->slack_us);
        }
        if (enters_us < stretch->end_us) {
            band.until_us = earlier_us(band.until_us, enters_us - stretch->slack_us);
        }
    }
    return band;
}

/* For an ECU that is slow, and so has not moved since ours did. */
static int64_t time_of_reading_us(const struct stretch *stretch, size_t place, int64_t from_us,
                                  int32_t reading)
{
    if (edge_at(stretch->ecu, stretch->gauge, place).time_us > from_us - stretch->slack_us) {
        return NEVER_US;
    }
    for (int64_t time_us;
         (time_us = next_edge_us(stretch->ecu, stretch->gauge, place++)) < stretch->end_us;) {
        if (edge_at(stretch->ecu, stretch->gauge, place).reading == reading) {
            return time_us;
        }
    }
    return NEVER_US;
}

static void compare_stretch(const struct stretch *stretch, int64_t from_us,
                            struct difference *difference)
{
    for (int64_t time_us = from_us, until_us; time_us < stretch->end_us; time_us = until_us) {
        size_t place = response_edge_before(stretch->ecu, stretch->gauge, time_us);
        int32_t actual = edge_at(stretch->ecu, stretch->gauge, place).reading;
        struct band band = our_band(stretch, time_us);
        int32_t expected = CLAMP(actual, band.min, band.max);
        long long excess = MIN(llabs((long long)actual - expected), FULL_DUTY);

        until_us = earlier_us(band.until_us, next_edge_us(stretch->ecu, stretch->gauge, place));
        difference->size += (double)excess * in_seconds(until_us - time_us);
        if (excess > stretch->margin && (!difference->counts || time_us < difference->time_us)) {
            *difference = (struct difference){
                difference->size, true,
                time_us,          stretch->move,
                stretch->gauge,   actual,
                expected,         time_of_reading_us(stretch, place, time_us, expected)};
        }
    }
}

struct difference response_difference(const struct access *access,
                                      const struct experiment *experiment,
                                      const struct response *ecu,
                                      const struct response *const *ours, size_t our_count)
{
    struct difference difference = {0};
    struct stretch stretch = {ecu, ours, our_count,
                              .slack_us = access_slack_us(access, experiment->gauges)};

    /* The main gauge goes first, so that it is the one that a tie names. */
    for (unsigned turn = 0; turn < CHANNEL_COUNT; turn++) {
        stretch.gauge = (access->main_gauge + turn) % CHANNEL_COUNT;
        if (!has_gauge(experiment->gauges, stretch.gauge)) {
            continue;
        }
        stretch.margin = gauge_margin(access, stretch.gauge);
        stretch.end_us = 0;
        for (stretch.move = 0; stretch.move < experiment->moves->len; stretch.move++) {
            const struct move *move = move_at(experiment, stretch.move);
            int64_t from_us = stretch.end_us + move->grace_us;

            stretch.end_us += move->lasts_us;
            compare_stretch(&stretch, from_us, &difference);
        }
    }
    return difference;
}

struct difference difference_from(const struct access *access, const struct experiment *experiment,
                                  const struct response *ecu, const struct response *ours)
{
    return response_difference(access, experiment, ecu, &ours, 1);
}
