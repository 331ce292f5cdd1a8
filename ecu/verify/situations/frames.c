#include "base/wording.h"
#include "core/j1939/long_messages.h"
#include "verify/input_faults.h"
#include "verify/situations/plans.h"

static const char *const aspect_words[ASPECT_COUNT] = {"cycle", "counter", "checksum"};

static double in_ms(int64_t time_us)
{
    return (double)time_us / US_PER_MS;
}

/* A scenario judges single gaps, so it gets the audit's widest, or its strictest for a failure. */
static char *condition_for(const struct inquiry *inquiry, const struct audited_message *audited,
                           enum frame_aspect aspect, bool failed)
{
    const char *name = audited->message->name;
    int64_t longest_us = audited->cycle_us + audited->cycle_us / 10;

    if (aspect != ASPECT_CYCLE) {
        return g_strdup_printf("\"%s\" intact", name);
    }
    if (failed && audited->message->cyclic_only) {
        return g_strdup_printf("\"%s\" cycle = %g ms +- 10 %%", name, in_ms(audited->cycle_us));
    }
    return g_strdup_printf("\"%s\" cycle <= %g ms", name,
                           in_ms(longest_us + (failed ? 0 : inquiry->access.tolerance_us)));
}

static void conclude(struct inquiry *inquiry, struct check *check, size_t place,
                     enum frame_aspect aspect)
{
    const struct audited_message *audited = audited_at(&inquiry->player.audit, place);
    const struct experiment *witness = inquiry->player.witnesses[place].experiments[aspect];
    const struct experiment *shown = witness != NULL ? witness : check->planned->pdata[0];

    if (is_long_message(audited->message)) {
        check_conclude(check, CHECK_SKIPPED,
                       g_strdup("it travels by J1939's transport, whose frames are not judged"));
        return;
    }
    if (audited->gap_count == 0 && (aspect == ASPECT_CYCLE || audited->frame_count == 0)) {
        check_conclude(check, CHECK_SKIPPED, g_strdup("the ECU does not send it"));
        return;
    }
    if (witness != NULL) {
        g_autofree char *moment = describe_moment(inquiry, witness, audited->fault_us[aspect]);

        check_conclude(check, CHECK_FAIL,
                       g_strdup_printf("%s, %s", audited->faults[aspect], moment));
    } else if (aspect == ASPECT_CYCLE) {
        check_conclude(
            check, CHECK_PASS,
            g_strdup_printf("every %.1f ms", in_ms(audited->gaps_us) / (double)audited->gap_count));
    } else {
        check_conclude(check, CHECK_PASS,
                       g_strdup_printf("right in %zu frames", audited->frame_count));
    }
    check->condition = condition_for(inquiry, audited, aspect, witness != NULL);
    check_add_exhibit(check, shown, &inquiry->fitted, player_play(&inquiry->player, shown));
}

static void judge_frames(struct inquiry *inquiry, struct check *check)
{
    if (inquiry_play_planned(inquiry, check, 0) != NULL) {
        conclude(inquiry, check, check->subject / ASPECT_COUNT, check->subject % ASPECT_COUNT);
    }
}

/* Through every state of the fan, in case no other check is run. */
static struct experiment *plan_tour(const struct inquiry *inquiry, const GArray *demands)
{
    const struct states *states = &inquiry->states;
    const struct axis *coolant = &inquiry->access.axes[INPUT_COOLANT_TEMP];
    struct experiment *tour = states_launch(states);
    struct move fault;

    for (size_t i = 0; i < demands->len; i++) {
        if (demand_at(demands, i)->state != NULL) {
            states_go_to(states, tour, demand_at(demands, i)->state);
        }
    }
    states_go_to_rest(states, tour);
    if (failure_move(coolant, INPUT_COOLANT_TEMP, FAILURE_LOST, &fault)) {
        experiment_add(tour, fault)->grace_us = FAILSAFE_LIMIT_US;
    }
    return tour;
}

static char *describe_aspect(const struct audited_message *audited, enum frame_aspect aspect)
{
    const struct protection *protection = audited->message->protection;

    if (aspect == ASPECT_CYCLE) {
        return audited->cycle_us > 0 ? g_strdup_printf("every %g ms", in_ms(audited->cycle_us))
                                     : NULL;
    }
    if (aspect == ASPECT_COUNTER) {
        return protection->counter.length_bits > 0 ? g_strdup("one step a frame") : NULL;
    }
    return protection->scheme != NULL ? g_strconcat("by ", protection->scheme->name, NULL) : NULL;
}

void plan_frame_checks(struct inquiry *inquiry, const GArray *demands, GPtrArray *checks)
{
    const struct frame_audit *audit = &inquiry->player.audit;
    g_autoptr(owned_experiment) tour = plan_tour(inquiry, demands);

    for (size_t subject = 0; subject < (size_t)audit->messages->len * ASPECT_COUNT; subject++) {
        const struct audited_message *audited = audited_at(audit, subject / ASPECT_COUNT);
        char *expected = describe_aspect(audited, subject % ASPECT_COUNT);

        if (expected != NULL) {
            struct check *check =
                plan_check(checks,
                           g_strconcat(audited->message->name, "_",
                                       aspect_words[subject % ASPECT_COUNT], NULL),
                           expected);

            plan_run(check, experiment_copy(tour));
            check->judge = judge_frames;
            check->subject = subject;
        }
    }
}
