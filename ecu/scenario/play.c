#include "scenario/play.h"

#include "scenario/faults_line.h"
#include "setup/profile/calibration_text.h"

/* How long an ECU may take to appear on the bus, and to come back from a reset. */
#define START_UP_US (3 * US_PER_S)
#define RESET_US (50 * US_PER_MS)

static void await_first_frame(struct bench *bench, int64_t from_us)
{
    while (bench->monitor.last_frame_us < from_us && bench_turn(bench, from_us + START_UP_US)) {
    }
}

static bool ecu_agrees(struct bench *bench, struct payload request)
{
    bench_ask(bench, (struct question){.request = request});
    return tester_positive_reply(&bench->tester).length != 0;
}

/* The clear comes second: before the reset, inputs that nobody sends would set their codes again.
 */
static bool reset_ecu(struct bench *bench)
{
    if (!ecu_agrees(bench, PAYLOAD(ECU_RESET, 0x01))) {
        return false;
    }
    await_first_frame(bench, bench->now_us + RESET_US);
    return ecu_agrees(bench, UDS_CLEAR_REQUEST);
}

/* From the start, since a frame that an action brings about may come before the step that judges
 * it. */
static void start_watches(struct bench *bench, const GPtrArray *steps)
{
    for (size_t i = 0; i < steps->len; i++) {
        const struct step *step = steps->pdata[i];

        for (size_t each = 0; each < step->expectations->len; each++) {
            if (expectation_at(step, each)->path != NULL) {
                bus_monitor_watch(&bench->monitor, expectation_at(step, each)->path);
            }
        }
    }
}

static void prepare_dut(const struct setup *setup, const GPtrArray *steps, struct port *port)
{
    struct bench bench;

    port_start_clock(port);
    bench_start(&bench, setup, NULL, port);
    start_watches(&bench, steps);
    await_first_frame(&bench, 0);
    if (setup->node.diag.enabled && !reset_ecu(&bench)) {
        tell_user("no ECU on %03X took the reset (11 01) and the clear (14 FF FF FF), so the "
                  "scenario starts from whatever state it is in; --no-diag skips both",
                  setup->node.diag.ids[ADDRESSING_11_BIT].request);
    }
    bench_free(&bench);
    port_start_clock(port);
}

static void wait_until(struct verdict *verdict, int64_t end_us)
{
    bench_run_until(verdict->bench, end_us);
    verdict->timed_us = verdict->bench->now_us;
}

static bool play_expectation(struct verdict *verdict, const struct step *step)
{
    int64_t end_us = verdict->bench->now_us + step->duration_us;

    if (!verdict_throughout(verdict, step, end_us)) {
        return false;
    }
    if (step->duration_us > 0) {
        wait_until(verdict, end_us);
    }
    return true;
}

/* The steps were checked as they were read, but an XCP master may have written since. */
static bool check_calibrated(struct verdict *verdict, const struct step *step)
{
    const struct bench *bench = verdict->bench;
    struct problem problem;

    if (bench->calibration_error.kind == CALIBRATION_OK) {
        return true;
    }
    fail_calibration(&bench->setup->vehicle.calibrations, bench->node->pages.draft,
                     bench->calibration_error, &problem);
    verdict->mismatch = (struct mismatch){step->text, g_strdup_printf("refused: %s", problem.text)};
    return false;
}

static bool play_action(struct verdict *verdict, const struct step *step)
{
    struct bench *bench = verdict->bench;

    bench_act(bench, step);
    if (step->kind == STEP_CALIBRATE && !check_calibrated(verdict, step)) {
        return false;
    }
    if (step->kind == STEP_REQUEST && !verdict_reply(verdict, step->query)) {
        return false;
    }
    if (step->kind == STEP_RAMP) {
        bool arrived = play_expectation(verdict, step);

        bench_end_ramp(bench, step, arrived);
        if (!arrived) {
            return false;
        }
    }
    verdict->acted_us = bench->now_us;
    bench_run_until(bench, bench->now_us);
    return step->kind != STEP_RAMP || verdict_throughout(verdict, step, bench->now_us);
}

static bool play_step(struct verdict *verdict, const struct step *step, struct failure_trace *trace)
{
    struct bench *bench = verdict->bench;
    bool passed = true;

    /* If we are running late, the step must not start in the past. */
    bench_catch_up(bench);
    switch (step->kind) {
    case STEP_WAIT:
        wait_until(verdict, bench->now_us + step->duration_us);
        return true;
    case STEP_EXPECT:
        return play_expectation(verdict, step);
    case STEP_EXPECT_WITHIN:
        passed = verdict_within(verdict, step);
        verdict->timed_us = bench->now_us;
        return passed;
    default:
        failure_trace_add_step(trace, bench->now_us, step);
        return play_action(verdict, step);
    }
}

static void describe_failure(const struct bench *bench, const struct failure_trace *trace,
                             struct outcome *outcome)
{
    const struct event *event;

    outcome->faults = describe_faults(bench);
    while ((event = failure_trace_at(trace, outcome->change_count)) != NULL) {
        outcome->changes[outcome->change_count++] =
            (struct change){event->time_us, describe_event(&bench->setup->node.profile, event)};
    }
}

void play_steps(struct bench *bench, const GPtrArray *steps, struct outcome *outcome)
{
    struct verdict verdict = {.bench = bench};
    struct failure_trace trace = {0};

    *outcome = (struct outcome){.vehicle_name = g_strdup(bench->setup->vehicle.name)};
    start_watches(bench, steps);
    bench_add_observer(bench, (struct bench_observer){&trace, .changed = failure_trace_add_change});
    for (size_t i = 0; i < steps->len && outcome->failed_step == NULL; i++) {
        if (!play_step(&verdict, steps->pdata[i], &trace)) {
            outcome->failed_step = steps->pdata[i];
        }
    }
    bench_remove_observer(bench, &trace);
    outcome->ended_us = bench->now_us;
    outcome->mismatch = verdict.mismatch;
    if (outcome->failed_step != NULL) {
        describe_failure(bench, &trace, outcome);
    }
}

void scenario_play(const struct scenario *scenario, const struct setup *setup, struct port *port,
                   const struct node_observer *observer, struct outcome *outcome)
{
    int64_t started_clock_us = clock_now_us();
    struct bench bench;
    struct node node;
    g_autofree void *storage = g_malloc(node_storage_bytes(&setup->node));

    if (port != NULL) {
        prepare_dut(setup, scenario->steps, port);
        bench_start(&bench, setup, NULL, port);
        bus_monitor_observe_dut(&bench.monitor, observer);
    } else {
        node_start(&node, &setup->node, storage, &(struct node_launch){.faults = setup->faults});
        bench_start(&bench, setup, &node, NULL);
        if (observer != NULL) {
            node_add_observer(&node, *observer);
        }
    }
    play_steps(&bench, scenario->steps, outcome);
    bench_free(&bench);
    outcome->scenario = scenario;
    outcome->took_us = clock_now_us() - started_clock_us;
}

void outcome_clear(struct outcome *outcome)
{
    for (size_t i = 0; i < outcome->change_count; i++) {
        g_free(outcome->changes[i].text);
    }
    g_free(outcome->vehicle_name);
    g_free(outcome->faults);
    g_free(outcome->mismatch.actual);
}
