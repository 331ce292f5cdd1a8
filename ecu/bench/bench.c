/* The clock and the bus that the members share. */
#include "bench/bench.h"

void bench_add_observer(struct bench *bench, struct bench_observer observer)
{
    g_array_append_val(bench->observers, observer);
}

void bench_remove_observer(struct bench *bench, const void *context)
{
    for (unsigned i = bench->observers->len; i-- > 0;) {
        if (g_array_index(bench->observers, struct bench_observer, i).context == context) {
            g_array_remove_index(bench->observers, i);
        }
    }
}

static void hand_to_monitor(struct bench *bench, const struct transmission *sent,
                            const struct frame *frame)
{
    if (sent->origin == FROM_BENCH) {
        bus_monitor_see_other_frame(&bench->monitor, sent->time_us, frame);
    } else {
        g_array_append_vals(bench->unseen, &(struct queued_frame){sent->origin, *frame}, 1);
    }
}

void bench_transmit(struct bench *bench, const struct transmission *sent)
{
    struct frame whole;

    BENCH_NOTIFY(bench, frame, sent->time_us, sent->frame, !sent->from_outside)
    hand_to_monitor(bench, sent, sent->frame);
    if (long_groups_see(&bench->long_groups, sent->frame, sent->time_us, &whole)) {
        hand_to_monitor(bench, sent, &whole);
    }
    for (size_t i = 0; i < bench->member_count; i++) {
        const struct member *member = bench->members[i];

        if (member->receive != NULL && member != sent->sender) {
            member->receive(bench, sent);
        }
    }
}

void bench_send(struct bench *bench, const struct frame *frame, enum delivery delivery)
{
    bench_transmit(bench, &(struct transmission){NULL, FROM_BENCH, bench->now_us, frame,
                                                 .delivery = delivery});
}

int64_t bench_deadline_us(const struct bench *bench)
{
    int64_t deadline_us = NEVER_US;

    for (size_t i = 0; i < bench->member_count; i++) {
        deadline_us = earlier_us(deadline_us, bench->members[i]->deadline_us(bench));
    }
    return deadline_us;
}

/* Towards the next event. Returns false if a member had to sleep. */
static bool move_clock(struct bench *bench, int64_t until_us)
{
    int64_t goal_us = earlier_us(bench_deadline_us(bench), until_us);

    for (size_t i = 0; i < bench->member_count; i++) {
        if (bench->members[i]->pace != NULL &&
            !bench->members[i]->pace(bench, until_us, &goal_us)) {
            return false;
        }
    }
    bench->now_us = later_us(bench->now_us, goal_us);
    for (size_t i = 0; i < bench->member_count; i++) {
        if (bench->members[i]->advance != NULL) {
            bench->members[i]->advance(bench);
        }
    }
    return true;
}

/* One frame a turn, so that a verdict sees each state that the bus has shown. */
static bool show_frame(struct bench *bench)
{
    if (bench->unseen->len == 0) {
        return false;
    }
    struct queued_frame next = take_queued_frame(bench->unseen, &bench->next_unseen);

    (next.origin == FROM_ECU ? bus_monitor_see_ecu_frame : bus_monitor_see_other_frame)(
        &bench->monitor, bench->now_us, &next.frame);
    return true;
}

static bool let_one_work(struct bench *bench)
{
    for (size_t i = 0; i < bench->member_count; i++) {
        const struct member *member = bench->members[i];

        if (member->work != NULL && member->deadline_us(bench) <= bench->now_us) {
            member->work(bench);
            return true;
        }
    }
    return false;
}

bool bench_turn(struct bench *bench, int64_t until_us)
{
    if (bench->unseen->len == 0 && !move_clock(bench, until_us)) {
        return true;
    }
    bool more = show_frame(bench) || let_one_work(bench) || bench->now_us < until_us;

    if (bench->node != NULL) {
        const struct status *status = &bench->node->control.status;

        bus_monitor_see_codes(&bench->monitor, bench->now_us, status->active_codes,
                              status->stored_codes);
    }
    return more && !bench_is_halted(bench);
}

void bench_run_until(struct bench *bench, int64_t until_us)
{
    while (bench_turn(bench, until_us)) {
    }
}

void bench_catch_up(struct bench *bench)
{
    if (bench->port != NULL) {
        port_catch_up(bench->port);
    }
    bench_run_until(bench, bench->port != NULL ? bench->port->present_us : bench->now_us);
}
