/* What each step does to the bench. */
#include "bench/bench.h"
#include "bench/programs.h"

static void take_from_car(struct bench *bench, const struct step *step)
{
    for (size_t i = 0; i < step->stimuli->len; i++) {
        const struct stimulus *stimulus = stimulus_at(step, i);

        if (stimulus->target == TARGET_INPUT) {
            bench->withheld_inputs |= 1U << stimulus->which;
        }
    }
}

static void pause_script(struct bench *bench)
{
    if (bench->script != NULL) {
        drive_hand_over(bench->script, &bench->car);
    }
}

static void set(struct bench *bench, const struct step *step)
{
    for (size_t i = 0; i < step->stimuli->len; i++) {
        const struct stimulus *stimulus = stimulus_at(step, i);

        switch (stimulus->target) {
        case TARGET_INPUT:
        case TARGET_SIGNAL:
            restbus_set(&bench->restbus, stimulus, bench->now_us);
            break;
        case TARGET_CAR_CONTROL:
            pause_script(bench);
            bench->car.controls[stimulus->which] = stimulus->value;
            break;
        case TARGET_CAR_COOLANT:
            bench->car.coolant_degc = stimulus->value;
            break;
        }
    }
    bench_feed_restbus(bench, tx_set);
}

static void drive(struct bench *bench)
{
    if (bench->car_due_us == NEVER_US) {
        car_start(&bench->car, &bench->setup->node.profile);
        bench->car_due_us = (bench->now_us / CAR_STEP_US + 1) * CAR_STEP_US;
    }
    if (bench->script != NULL && bench->script->phase == DRIVE_BY_HAND) {
        drive_resume(bench->script, &bench->car);
    }
    bench->withheld_inputs = 0;
    bench_feed_restbus(bench, tx_set);
}

static void turn_key(struct bench *bench, bool on)
{
    struct stimulus ignition = {TARGET_INPUT, INPUT_IGNITION, on ? IGNITION_RUN : IGNITION_OFF,
                                .path = NULL};

    pause_script(bench);
    bench->car.controls[CAR_KEY] = on;
    restbus_set(&bench->restbus, &ignition, bench->now_us);
    bench_feed_restbus(bench, tx_set);
}

static void request(struct bench *bench, const struct query *query)
{
    uint8_t bytes[TESTER_BYTES_MAX];

    if (query->clears_codes) {
        bench->dut_took_clear = bench_clear_dut_codes(bench);
        return;
    }
    for (size_t i = 0; i < query->request.count; i++) {
        bytes[i] = (uint8_t)query->request.bytes[i];
    }
    bench_ask(bench, (struct question){query->addressing,
                                       query->functional,
                                       {bytes, query->request.count},
                                       .takes_busy = query->reply.bytes[0] == NEGATIVE_RESPONSE &&
                                                     query->reply.bytes[2] == BUSY_REPEAT_REQUEST});
}

void bench_act(struct bench *bench, const struct step *step)
{
    BENCH_NOTIFY(bench, acting, bench->now_us, step)
    switch (step->kind) {
    case STEP_SET:
        take_from_car(bench, step);
        set(bench, step);
        break;
    case STEP_RAMP:
        take_from_car(bench, step);
        restbus_start_ramp(&bench->restbus, step, bench->now_us);
        break;
    case STEP_STOP:
        take_from_car(bench, step);
        for (size_t i = 0; i < step->stimuli->len; i++) {
            restbus_stop(&bench->restbus, stimulus_at(step, i));
        }
        break;
    case STEP_SEND:
        bench_send(bench, &step->frame, DELIVER_IN_ORDER);
        break;
    case STEP_KEY_OFF:
    case STEP_KEY_ON:
        turn_key(bench, step->kind == STEP_KEY_ON);
        break;
    case STEP_KEY_CYCLE:
        turn_key(bench, false);
        bench_run_until(bench, bench->now_us + step->duration_us);
        turn_key(bench, true);
        break;
    case STEP_DRIVE:
        drive(bench);
        break;
    case STEP_PAUSE_SCRIPT:
        pause_script(bench);
        break;
    case STEP_REQUEST:
        request(bench, step->query);
        break;
    case STEP_RESTBUS_FAULT:
        restbus_set_fault(&bench->restbus, step->message, step->fault.misbehaviour);
        break;
    default:
        if (bench->lineup.ecu == ECU_PROGRAM && step->kind == STEP_FAULT) {
            programs_power_ecu(bench, step->fault.kind == FAULT_NONE);
        } else if (step_bypasses_bus(step)) {
            bench->calibration_error = step_apply_to_node(step, bench->node, bench->now_us);
        }
        break;
    }
}

void bench_end_ramp(struct bench *bench, const struct step *ramp, bool arrived)
{
    restbus_end_ramp(&bench->restbus);
    if (arrived) {
        set(bench, ramp);
    }
}

void bench_start_script(struct bench *bench, struct drive *script, bool loops)
{
    drive(bench);
    drive_start(script, &bench->car, loops);
    bench->script = script;
}
