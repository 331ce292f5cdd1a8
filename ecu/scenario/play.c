#include "scenario/play.h"

#include "bench/actions.h"

#define KEY_OFF_US US_PER_S

/* How long an ECU may take to appear on the bus, and to come back from a reset. */
#define START_UP_US (3 * US_PER_S)
#define RESET_US (50 * US_PER_MS)

static void await_first_frame(struct bench *bench, int64_t from_us)
{
    int64_t until_us = from_us + START_UP_US;

    while (bench->heard_us[0] < from_us && bench_step(bench, until_us)) {
    }
}

static bool ecu_agrees(struct bench *bench, const struct message *request)
{
    bench_ask(bench, ADDRESSING_11_BIT, false, request);
    return bench->tester.state == TESTER_ANSWERED &&
           bench->tester.reply.bytes[0] == request->bytes[0] + 0x40;
}

/* The clear comes second: before the reset, inputs that nobody sends would set their codes again.
 */
static bool reset_ecu(struct bench *bench)
{
    static const struct message hard_reset = {.bytes = {0x11, 0x01}, .length = 2};
    static const struct message clear_all = {.bytes = {0x14, 0xFF, 0xFF, 0xFF}, .length = 4};

    if (!ecu_agrees(bench, &hard_reset)) {
        return false;
    }
    await_first_frame(bench, bench->dut_port->now_us + RESET_US);
    return ecu_agrees(bench, &clear_all);
}

static void prepare_bus(const struct node_setup *setup, struct dut_port *dut_port)
{
    struct bench bench;

    dut_port_restart_clock(dut_port);
    bench_start(&bench, setup, dut_port);
    await_first_frame(&bench, 0);
    if (setup->diag.enabled && !reset_ecu(&bench)) {
        tell_user("no ECU on %03X took the reset (11 01) and the clear (14 FF FF FF), so the "
                  "scenario starts from whatever state it is in; --no-diag skips both",
                  setup->diag.ids[ADDRESSING_11_BIT].request);
    }
    dut_port_restart_clock(dut_port);
}

static void wait_until(struct verdict *verdict, int64_t end_us)
{
    bench_run_until(verdict->bench, end_us);
    verdict->timed_us = verdict->bench->dut_port->now_us;
}

/* Sends what an action has changed. */
static void let_it_happen(struct verdict *verdict)
{
    verdict->acted_us = verdict->bench->dut_port->now_us;
    bench_run_until(verdict->bench, verdict->acted_us);
}

static bool play_expectation(struct verdict *verdict, const struct step *step)
{
    int64_t end_us = verdict->bench->dut_port->now_us + step->duration_us;

    if (!verdict_throughout(verdict, step, end_us)) {
        return false;
    }
    if (step->duration_us > 0) {
        wait_until(verdict, end_us);
    }
    return true;
}

static bool play_ramp(struct verdict *verdict, const struct step *step)
{
    act_begin_ramp(verdict->bench, step);
    if (!play_expectation(verdict, step)) {
        return false;
    }
    act_end_ramp(verdict->bench);
    let_it_happen(verdict);
    return verdict_throughout(verdict, step, verdict->bench->dut_port->now_us);
}

static bool play_action(struct verdict *verdict, const struct step *step)
{
    struct bench *bench = verdict->bench;
    struct dut_port *dut_port = bench->dut_port;

    failure_trace_add_step(&bench->failure_trace, dut_port->now_us, step);
    switch (step->kind) {
    case STEP_RAMP:
        return play_ramp(verdict, step);
    case STEP_REQUEST:
        if (!verdict_request(verdict, &step->query)) {
            return false;
        }
        break;
    case STEP_SET:
        act_set(bench, step);
        break;
    case STEP_STOP:
        act_stop(bench, step);
        break;
    case STEP_SEND:
        bench_send(bench, &step->frame, DELIVER_IN_ORDER);
        break;
    case STEP_DRIVE:
        act_drive(bench);
        break;
    case STEP_KEY_CYCLE:
        act_turn_key(bench, false);
        wait_until(verdict, dut_port->now_us + KEY_OFF_US);
        act_turn_key(bench, true);
        break;
    case STEP_FAULT:
        node_set_fault(dut_port->node, dut_port->now_us, &step->fault);
        break;
    case STEP_UNPLUG:
    case STEP_PLUG:
        node_set_unplugged(dut_port->node, dut_port->now_us, step->fault.part,
                           step->kind == STEP_UNPLUG);
        break;
    default:
        act_turn_key(bench, step->kind == STEP_KEY_ON);
        break;
    }
    let_it_happen(verdict);
    return true;
}

static bool play_step(struct verdict *verdict, const struct step *step)
{
    const struct dut_port *dut_port = verdict->bench->dut_port;
    bool passed = true;

    /* If we are running late, the step must not start in the past. */
    bench_run_until(verdict->bench, dut_port_present_us(dut_port));
    switch (step->kind) {
    case STEP_WAIT:
        wait_until(verdict, dut_port->now_us + step->duration_us);
        return true;
    case STEP_EXPECT:
        return play_expectation(verdict, step);
    case STEP_EXPECT_WITHIN:
        passed = verdict_within(verdict, step);
        verdict->timed_us = dut_port->now_us;
        return passed;
    default:
        return play_action(verdict, step);
    }
}

void scenario_play(const struct scenario *scenario, struct dut_port *dut_port,
                   const struct node_observer *observer, struct outcome *outcome)
{
    int64_t started_clock_us = clock_now_us();
    struct bench bench;
    struct verdict verdict = {.bench = &bench};

    if (dut_port->node == NULL) {
        prepare_bus(&scenario->setup->node, dut_port);
    }
    bench_start(&bench, &scenario->setup->node, dut_port);
    if (dut_port->node == NULL) {
        bench.bus_monitor.observer = observer;
        bus_monitor_see_change(&bench.bus_monitor, 0, &bench.seen);
    } else if (observer != NULL) {
        node_add_observer(dut_port->node, *observer);
    }
    *outcome = (struct outcome){.scenario = scenario};
    for (size_t i = 0; i < scenario->step_count && outcome->failed_step == NULL; i++) {
        if (!play_step(&verdict, &scenario->steps[i])) {
            outcome->failed_step = &scenario->steps[i];
        }
    }
    outcome->ended_us = dut_port->now_us;
    outcome->took_us = clock_now_us() - started_clock_us;
    outcome->mismatch = verdict.mismatch;
    outcome->failure_trace = bench.failure_trace;
}
