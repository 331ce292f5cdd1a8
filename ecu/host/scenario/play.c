#include "host/scenario/play.h"

#include "host/scenario/actions.h"

#define KEY_OFF_US US_PER_S

/* How long an ECU may take to appear on the bus, and to come back from a reset. */
#define START_UP_US (3 * US_PER_S)
#define RESET_US (50 * US_PER_MS)

static void await_first_frame(struct rig *rig, int64_t from_us)
{
    int64_t until_us = from_us + START_UP_US;

    while (rig->heard_us[0] < from_us && rig_step(rig, until_us)) {
    }
}

static bool ecu_agrees(struct rig *rig, const struct message *request)
{
    rig_ask(rig, ADDRESSING_11_BIT, false, request);
    return rig->tester.state == TESTER_ANSWERED &&
           rig->tester.reply.bytes[0] == request->bytes[0] + 0x40;
}

/* The clear comes second: before the reset, inputs that nobody sends would set their codes again.
 */
static bool reset_ecu(struct rig *rig)
{
    static const struct message hard_reset = {.bytes = {0x11, 0x01}, .length = 2};
    static const struct message clear_all = {.bytes = {0x14, 0xFF, 0xFF, 0xFF}, .length = 4};

    if (!ecu_agrees(rig, &hard_reset)) {
        return false;
    }
    await_first_frame(rig, rig->tether->now_us + RESET_US);
    return ecu_agrees(rig, &clear_all);
}

static void prepare_bus(const struct node_setup *setup, struct tether *tether)
{
    struct rig rig;

    tether_restart_clock(tether);
    rig_start(&rig, setup, tether);
    await_first_frame(&rig, 0);
    if (setup->diag.enabled && !reset_ecu(&rig)) {
        tell_user("no ECU on %03X took the reset (11 01) and the clear (14 FF FF FF), so the "
                  "scenario starts from whatever state it is in; --no-diag skips both",
                  setup->diag.ids[ADDRESSING_11_BIT].request);
    }
    tether_restart_clock(tether);
}

static void wait_until(struct judge *judge, int64_t end_us)
{
    rig_run_until(judge->rig, end_us);
    judge->timed_us = judge->rig->tether->now_us;
}

/* Sends what an action has changed. */
static void let_it_happen(struct judge *judge)
{
    judge->acted_us = judge->rig->tether->now_us;
    rig_run_until(judge->rig, judge->acted_us);
}

static bool play_expectation(struct judge *judge, const struct step *step)
{
    int64_t end_us = judge->rig->tether->now_us + step->duration_us;

    if (!judge_throughout(judge, step, end_us)) {
        return false;
    }
    if (step->duration_us > 0) {
        wait_until(judge, end_us);
    }
    return true;
}

static bool play_ramp(struct judge *judge, const struct step *step)
{
    act_begin_ramp(judge->rig, step);
    if (!play_expectation(judge, step)) {
        return false;
    }
    act_end_ramp(judge->rig);
    let_it_happen(judge);
    return judge_throughout(judge, step, judge->rig->tether->now_us);
}

static bool play_action(struct judge *judge, const struct step *step)
{
    struct rig *rig = judge->rig;
    struct tether *tether = rig->tether;

    journal_add_step(&rig->journal, tether->now_us, step);
    switch (step->kind) {
    case STEP_RAMP:
        return play_ramp(judge, step);
    case STEP_REQUEST:
        if (!judge_request(judge, &step->query)) {
            return false;
        }
        break;
    case STEP_SET:
        act_set(rig, step);
        break;
    case STEP_STOP:
        act_stop(rig, step);
        break;
    case STEP_SEND:
        rig_send(rig, &step->frame, DELIVER_IN_ORDER);
        break;
    case STEP_DRIVE:
        act_drive(rig);
        break;
    case STEP_KEY_CYCLE:
        act_turn_key(rig, false);
        wait_until(judge, tether->now_us + KEY_OFF_US);
        act_turn_key(rig, true);
        break;
    case STEP_FAULT:
        node_set_fault(tether->node, tether->now_us, &step->fault);
        break;
    case STEP_UNPLUG:
    case STEP_PLUG:
        node_set_unplugged(tether->node, tether->now_us, step->fault.part,
                           step->kind == STEP_UNPLUG);
        break;
    default:
        act_turn_key(rig, step->kind == STEP_KEY_ON);
        break;
    }
    let_it_happen(judge);
    return true;
}

static bool play_step(struct judge *judge, const struct step *step)
{
    const struct tether *tether = judge->rig->tether;
    bool passed = true;

    /* If we are running late, the step must not start in the past. */
    rig_run_until(judge->rig, tether_present_us(tether));
    switch (step->kind) {
    case STEP_WAIT:
        wait_until(judge, tether->now_us + step->duration_us);
        return true;
    case STEP_EXPECT:
        return play_expectation(judge, step);
    case STEP_EXPECT_WITHIN:
        passed = judge_within(judge, step);
        judge->timed_us = tether->now_us;
        return passed;
    default:
        return play_action(judge, step);
    }
}

void scenario_play(const struct scenario *scenario, struct tether *tether,
                   const struct node_observer *observer, struct outcome *outcome)
{
    int64_t started_clock_us = clock_now_us();
    struct rig rig;
    struct judge judge = {.rig = &rig};

    if (tether->node == NULL) {
        prepare_bus(&scenario->setup->node, tether);
    }
    rig_start(&rig, &scenario->setup->node, tether);
    if (tether->node == NULL) {
        rig.onlooker = (struct onlooker){.observer = observer, .plan = &rig.setup->plan};
        onlooker_see_change(&rig.onlooker, 0, &rig.seen);
    } else if (observer != NULL) {
        node_add_observer(tether->node, *observer);
    }
    *outcome = (struct outcome){.scenario = scenario};
    for (size_t i = 0; i < scenario->step_count && outcome->failed_step == NULL; i++) {
        if (!play_step(&judge, &scenario->steps[i])) {
            outcome->failed_step = &scenario->steps[i];
        }
    }
    outcome->ended_us = tether->now_us;
    outcome->took_us = clock_now_us() - started_clock_us;
    outcome->mismatch = judge.mismatch;
    outcome->journal = rig.journal;
}
