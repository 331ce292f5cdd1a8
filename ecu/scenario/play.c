#include "scenario/play.h"

#include "scenario/faults_line.h"
#include "setup/profile/calibration_text.h"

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
    verdict->mismatch = (struct mismatch){step->text, g_strdup_printf("refused: %s", problem.text),
                                          .time_us = verdict->bench->now_us};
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

/* Whatever the step made of it, this is the cause. */
static void blame_halt(const struct halt *halt, struct mismatch *mismatch)
{
    g_free(mismatch->actual);
    *mismatch = (struct mismatch){"every program to keep running", g_strdup(halt->cause),
                                  .time_us = halt->time_us};
}

void play_steps(struct bench *bench, const GPtrArray *steps, struct outcome *outcome)
{
    struct verdict verdict = {.bench = bench};
    struct failure_trace trace = {0};

    *outcome = (struct outcome){.vehicle_name = g_strdup(bench->setup->vehicle.name)};
    bus_monitor_watch_steps(&bench->monitor, steps);
    bench_add_observer(bench, (struct bench_observer){&trace, .changed = failure_trace_add_change});
    for (size_t i = 0; i < steps->len && outcome->failed_step == NULL; i++) {
        if (!play_step(&verdict, steps->pdata[i], &trace) || bench_is_halted(bench)) {
            outcome->failed_step = steps->pdata[i];
        }
    }
    bench_remove_observer(bench, &trace);
    outcome->ended_us = bench->now_us;
    outcome->mismatch = verdict.mismatch;
    outcome->halted = bench_is_halted(bench);
    if (outcome->halted) {
        blame_halt(&bench->halt, &outcome->mismatch);
    }
    if (outcome->failed_step != NULL) {
        describe_failure(bench, &trace, outcome);
    }
}

bool scenario_play(const struct scenario *scenario, const struct setup *setup, struct rig *rig,
                   const struct node_observer *observer, struct outcome *outcome,
                   struct problem *problem)
{
    int64_t started_clock_us = clock_now_us();
    struct bench *bench = rig_begin(rig, setup, scenario->steps, observer, problem);

    if (bench == NULL) {
        return false;
    }
    play_steps(bench, scenario->steps, outcome);
    if (!rig_end(rig, &outcome->printed, problem)) {
        outcome_clear(outcome);
        return false;
    }
    outcome->scenario = scenario;
    outcome->cleared_codes = rig_take_cleared_codes(rig);
    outcome->took_us = clock_now_us() - started_clock_us;
    return true;
}

void outcome_clear(struct outcome *outcome)
{
    for (size_t i = 0; i < outcome->change_count; i++) {
        g_free(outcome->changes[i].text);
    }
    g_free(outcome->vehicle_name);
    g_free(outcome->faults);
    g_free(outcome->mismatch.actual);
    transcript_clear(&outcome->printed);
    cleared_codes_free(&outcome->cleared_codes);
}
