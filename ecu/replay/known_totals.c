#include "replay/known_totals.h"

#include <string.h>

struct held_change {
    int64_t time_us;
    uint8_t outputs[OUTPUTS_MAX]; /* none of the fan's is above 100 */
};

void known_totals_start(struct known_totals *known, int64_t from_us)
{
    *known = (struct known_totals){.totals.from_us = from_us,
                                   .held = g_array_new(false, false, sizeof(struct held_change))};
}

void known_totals_take(struct known_totals *known, int64_t time_us, const struct status *status)
{
    struct held_change change = {.time_us = time_us};

    for (size_t i = 0; i < output_count; i++) {
        change.outputs[i] = (uint8_t)status->outputs[i];
    }
    g_array_append_val(known->held, change);
}

/* Passes the spans that end by then. Returns whether the time is inside the next. */
static bool pass_spans(struct known_totals *known, const GArray *unknown, int64_t time_us)
{
    for (; known->span_place < unknown->len; known->span_place++) {
        struct time_span span = g_array_index(unknown, struct time_span, known->span_place);

        /* The reading that ends a span has its own changes still to make. */
        if (span.to_us >= time_us) {
            return span.from_us < time_us;
        }
        totals_skip(&known->totals, span.from_us, span.to_us, &known->status);
    }
    return false;
}

void known_totals_settle(struct known_totals *known, const GArray *unknown)
{
    for (unsigned i = 0; i < known->held->len; i++) {
        const struct held_change *change = &g_array_index(known->held, struct held_change, i);
        bool is_unknown = pass_spans(known, unknown, change->time_us);

        for (size_t output = 0; output < output_count; output++) {
            known->status.outputs[output] = change->outputs[output];
        }
        if (!is_unknown) {
            totals_take(&known->totals, change->time_us, &known->status);
        }
    }
    g_array_set_size(known->held, 0);
}

void known_totals_end(struct known_totals *known, const GArray *unknown, struct totals *whole)
{
    struct totals *sums = &known->totals;

    known_totals_settle(known, unknown);
    pass_spans(known, unknown, NEVER_US);
    totals_take(sums, whole->until_us, &known->status);
    sums->status = whole->status;
    memcpy(sums->codes, whole->codes, sizeof sums->codes);
    for (size_t i = 0; i < output_count; i++) {
        if (shows_fault_memory(&output_infos[i])) {
            sums->outputs[i] = whole->outputs[i];
        }
    }
    *whole = *sums;
}

void known_totals_clear(struct known_totals *known)
{
    g_clear_pointer(&known->held, g_array_unref);
}
