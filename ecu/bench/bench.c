#include "bench/bench.h"

#include <math.h>

#define CODES_PERIOD_US (100 * US_PER_MS)

/* So that a DUT that has gone silent is noticed soon. */
#define LONGEST_SLEEP_US (100 * US_PER_MS)

static void transmit(struct bench *bench, int64_t time_us, const struct frame *frame,
                     enum delivery delivery)
{
    if (bench->port != NULL) {
        port_send(bench->port, time_us, frame, delivery);
    }
    BENCH_NOTIFY(bench, frame, time_us, frame, true)
}

static void on_node_sent(void *context, int64_t time_us, const struct frame *frame,
                         enum delivery delivery)
{
    struct bench *bench = context;

    transmit(bench, time_us, frame, delivery);
    g_array_append_vals(bench->node_frames, frame, 1);
}

void bench_start(struct bench *bench, const struct setup *setup, struct node *node,
                 struct port *port)
{
    *bench = (struct bench){
        .setup = setup,
        .node = node,
        .port = port,
        .observers = g_array_new(false, false, sizeof(struct bench_observer)),
        .node_frames = g_array_new(false, false, sizeof(struct frame)),
        .restbus_table = restbus_table_new(setup, NULL),
        .car_due_us = NEVER_US,
        .codes_due_us = NEVER_US,
    };
    tx_start(&bench->restbus, &bench->restbus_table->node.table, SENT_BY_RESTBUS);
    for (const struct fault *fault = setup->node.faults;
         fault < setup->node.faults + setup->node.fault_count; fault++) {
        if (step_kind_for(&setup->node, fault) == STEP_RESTBUS_FAULT) {
            tx_set_fault(&bench->restbus, fault->part, fault->misbehaviour);
        }
    }
    bus_monitor_start(&bench->monitor, setup);
    tester_start(&bench->tester, &setup->node.diag);
    if (node != NULL) {
        node_add_observer(node, (struct node_observer){.context = bench, .sent = on_node_sent});
    }
}

void bench_free(struct bench *bench)
{
    restbus_table_free(bench->restbus_table);
    bus_monitor_free(&bench->monitor);
    g_array_unref(bench->observers);
    g_array_unref(bench->node_frames);
}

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

void bench_send(struct bench *bench, const struct frame *frame, enum delivery delivery)
{
    transmit(bench, bench->now_us, frame, delivery);
    bus_monitor_see_restbus_frame(&bench->monitor, bench->now_us, frame);
    if (bench->node != NULL) {
        node_receive(bench->node, bench->now_us, frame);
    }
}

static void hear_ecu(struct bench *bench, const struct frame *frame)
{
    bus_monitor_see_ecu_frame(&bench->monitor, bench->now_us, frame);
    tester_receive(&bench->tester, frame, bench->now_us);
    if (bench->asking_for_codes && bench->tester.state == TESTER_ANSWERED) {
        bench->asking_for_codes = false;
        if (bus_monitor_see_code_list(&bench->monitor, bench->now_us, &bench->tester.reply,
                                      bench->restbus.values[INPUT_IGNITION] < IGNITION_RUN)) {
            bench->monitor.heard_us[CODES_CHANNEL] = bench->tester.asked_us;
        }
    }
}

static void take_node_frame(struct bench *bench)
{
    hear_ecu(bench, &g_array_index(bench->node_frames, struct frame, bench->next_node_frame++));
    if (bench->next_node_frame == bench->node_frames->len) {
        bench->next_node_frame = 0;
        g_array_set_size(bench->node_frames, 0);
    }
}

static void take_arrival(struct bench *bench)
{
    struct frame frame = port_take_arrival(bench->port);

    if (bench->node == NULL) {
        hear_ecu(bench, &frame);
        return;
    }
    BENCH_NOTIFY(bench, frame, bench->now_us, &frame, false)
    node_receive(bench->node, bench->now_us, &frame);
}

void bench_feed_restbus(struct bench *bench,
                        void (*hand_over)(struct tx_scheduler *, size_t, double, int64_t))
{
    for (enum input input = 0; bench->car_due_us != NEVER_US && input < INPUTS_MAX; input++) {
        double value = car_input(&bench->car, input);

        if ((bench->withheld_inputs >> input & 1U) == 0 && !isnan(value)) {
            hand_over(&bench->restbus, input, value, bench->now_us);
        }
    }
}

static void move_car(struct bench *bench)
{
    const int32_t *outputs =
        bench->node != NULL ? bench->node->control.status.outputs : bench->monitor.seen.outputs;

    if (bench->script != NULL) {
        drive_step(bench->script, &bench->car, outputs);
    }
    car_step(&bench->car, outputs);
    bench_feed_restbus(bench, tx_update);
    bench->car_due_us += CAR_STEP_US;
    BENCH_NOTIFY(bench, car_moved, bench->now_us)
}

static void move_ramp(struct bench *bench)
{
    const struct ramp *ramp = &bench->ramp;
    double share =
        fmin(1, (double)(bench->now_us - ramp->start_us) / (double)ramp->step->duration_us);

    for (size_t i = 0; i < ramp->step->stimuli->len; i++) {
        const struct stimulus *goal = stimulus_at(ramp->step, i);
        double start = ramp->start_values[goal->which];

        tx_update(&bench->restbus, goal->which, start + (goal->value - start) * share,
                  bench->now_us);
    }
}

static void ask_for_codes(struct bench *bench)
{
    static const struct message report_by_status = {.bytes = {0x19, 0x02, 0x0F}, .length = 3};

    if (bench->tester.state != TESTER_WAITING) {
        tester_ask(&bench->tester, ADDRESSING_11_BIT, false, &report_by_status, bench->now_us);
        bench->asking_for_codes = true;
    }
    bench->codes_due_us = bench->now_us + CODES_PERIOD_US;
}

static void work(struct bench *bench)
{
    struct frame frame;

    while (bench->car_due_us <= bench->now_us) {
        move_car(bench);
    }
    if (bench->ramp.step != NULL) {
        move_ramp(bench);
    }
    while (tx_poll(&bench->restbus, bench->now_us, &frame)) {
        bench_send(bench, &frame, DELIVER_NEWEST);
    }
    if (bench->codes_due_us <= bench->now_us) {
        ask_for_codes(bench);
    }
    while (tester_poll(&bench->tester, bench->now_us, &frame)) {
        bench_send(bench, &frame, DELIVER_IN_ORDER);
    }
}

static int64_t work_due_us(const struct bench *bench)
{
    return earlier_us(earlier_us(bench->restbus.deadline_us, bench->tester.deadline_us),
                      earlier_us(bench->codes_due_us, bench->car_due_us));
}

int64_t bench_deadline_us(const struct bench *bench)
{
    return earlier_us(work_due_us(bench),
                      bench->node != NULL ? bench->node->deadline_us : NEVER_US);
}

/* Towards the next event. Returns false if it had to sleep, in which anything may have changed. */
static bool move_on(struct bench *bench, int64_t until_us)
{
    struct port *port = bench->port;
    int64_t goal_us = earlier_us(bench_deadline_us(bench), until_us);

    if (port != NULL) {
        goal_us = earlier_us(goal_us, port_arrival_us(port));
        if (goal_us > port->present_us && bench->now_us >= port->present_us) {
            port_pass_time(port, earlier_us(goal_us, bench->now_us + LONGEST_SLEEP_US));
            return false;
        }
        goal_us = earlier_us(goal_us, port->present_us);
    }
    bench->now_us = later_us(bench->now_us, goal_us);
    if (bench->node != NULL) {
        node_advance(bench->node, bench->now_us);
    }
    return true;
}

bool bench_turn(struct bench *bench, int64_t until_us)
{
    bool more = true;

    if (bench->node_frames->len == 0 && !move_on(bench, until_us)) {
        return true;
    }
    if (bench->node_frames->len > 0) {
        take_node_frame(bench);
    } else if (bench->port != NULL && port_arrival_us(bench->port) <= bench->now_us) {
        take_arrival(bench);
    } else if (work_due_us(bench) <= bench->now_us) {
        work(bench);
    } else {
        more = bench->now_us < until_us;
    }
    if (bench->node != NULL) {
        const struct status *status = &bench->node->control.status;

        bus_monitor_see_codes(&bench->monitor, bench->now_us, status->active_codes,
                              status->stored_codes);
    }
    return more;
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

static void await_tester(struct bench *bench)
{
    while (bench->tester.state == TESTER_WAITING) {
        bench_turn(bench, NEVER_US);
    }
}

void bench_ask(struct bench *bench, enum addressing addressing, bool functional,
               const struct message *request)
{
    await_tester(bench);
    bench->asking_for_codes = false;
    tester_ask(&bench->tester, addressing, functional, request, bench->now_us);
    await_tester(bench);
}
