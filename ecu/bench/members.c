/* The bench's own members, and the order in which they take their turns. */
#include <math.h>

#include "bench/bench.h"
#include "bench/programs.h"
#include "bench/scan_tool/code_reader.h"
#include "bench/scan_tool/scan_tool.h"
#include "bench/seen_fans.h"
#include "setup/map/message_fault.h"
#include "setup/node_fault.h"

/* So that a DUT that has gone silent is noticed soon. */
#define LONGEST_SLEEP_US (100 * US_PER_MS)

static const struct member real_bus, our_node, simulated_car, restbus;

static bool keep_real_time(struct bench *bench, int64_t until_us, int64_t *goal_us)
{
    struct port *port = bench->port;

    (void)until_us;
    if (*goal_us > port->present_us && bench->now_us >= port->present_us) {
        port_pass_time(port, earlier_us(*goal_us, bench->now_us + LONGEST_SLEEP_US));
        return false;
    }
    *goal_us = earlier_us(*goal_us, port->present_us);
    return true;
}

static int64_t arrival_us(const struct bench *bench)
{
    return port_arrival_us(bench->port);
}

static void take_arrival(struct bench *bench)
{
    struct frame frame = port_take_arrival(bench->port);
    enum origin origin = bench->lineup.ecu == ECU_ON_BUS ? FROM_ECU : FROM_PEER;

    bench_transmit(bench, &(struct transmission){&real_bus, origin, bench->now_us, &frame,
                                                 DELIVER_IN_ORDER, .from_outside = true});
}

static void put_on_bus(struct bench *bench, const struct transmission *sent)
{
    port_send(bench->port, sent->time_us, sent->frame, sent->delivery);
}

static const struct member real_bus = {
    .pace = keep_real_time, .deadline_us = arrival_us, .work = take_arrival, .receive = put_on_bus};

static void on_node_sent(void *bench, int64_t time_us, const struct frame *frame,
                         enum delivery delivery)
{
    bench_transmit(
        bench, &(struct transmission){&our_node, FROM_ECU, time_us, frame, .delivery = delivery});
}

static void advance_node(struct bench *bench)
{
    if (restbus_has_holds(&bench->restbus)) {
        g_autoptr(GPtrArray) holds = restbus_take_holds(&bench->restbus);

        for (size_t i = 0; i < holds->len; i++) {
            bench_act(bench, holds->pdata[i]);
        }
    }
    node_advance(bench->node, bench->now_us);
}

static int64_t node_deadline_us(const struct bench *bench)
{
    return restbus_has_holds(&bench->restbus) ? bench->now_us : bench->node->deadline_us;
}

static void give_to_node(struct bench *bench, const struct transmission *sent)
{
    node_receive(bench->node, sent->time_us, sent->frame);
}

static const struct member our_node = {
    .advance = advance_node, .deadline_us = node_deadline_us, .receive = give_to_node};

void bench_feed_restbus(struct bench *bench,
                        void (*hand_over)(struct tx_scheduler *, size_t, double, int64_t))
{
    for (enum input input = 0; bench->car_due_us != NEVER_US && input < INPUTS_MAX; input++) {
        double value = car_input(&bench->car, input);

        if ((bench->withheld_inputs >> input & 1U) == 0 && !isnan(value)) {
            hand_over(&bench->restbus.tx, input, value, bench->now_us);
        }
    }
}

static int64_t car_deadline_us(const struct bench *bench)
{
    return bench->car_due_us;
}

static void move_car(struct bench *bench)
{
    int32_t seen[OUTPUTS_MAX];
    const int32_t *outputs = bench->node != NULL ? bench->node->control.status.outputs : seen;

    if (bench->node == NULL) {
        see_fans(&bench->monitor, seen);
    }
    if (bench->script != NULL) {
        drive_step(bench->script, &bench->car, outputs);
    }
    car_step(&bench->car, outputs);
    bench_feed_restbus(bench, tx_update);
    bench->car_due_us += CAR_STEP_US;
    BENCH_NOTIFY(bench, car_moved, bench->now_us)
}

static const struct member simulated_car = {.deadline_us = car_deadline_us, .work = move_car};

static int64_t restbus_deadline_us(const struct bench *bench)
{
    return earlier_us(bench->restbus.tx.deadline_us, bench->long_groups.deadline_us);
}

static void send_long_group(struct bench *bench, struct frame *frame)
{
    /* With J1939 off our node answers no RTS, but it takes what is sent to all. */
    if (bench->node != NULL && !bench->setup->node.j1939.enabled) {
        frame->id = j1939_to(frame->id, J1939_GLOBAL_ADDRESS);
    }
    long_groups_send(&bench->long_groups, &bench->restbus.table, frame, bench->now_us);
}

static void send_restbus_frames(struct bench *bench)
{
    struct frame frame;

    restbus_move_ramp(&bench->restbus, bench->now_us);
    while (tx_poll(&bench->restbus.tx, bench->now_us, &frame)) {
        if (frame_needs_transport(&frame)) {
            send_long_group(bench, &frame);
        } else {
            bench_send(bench, &frame, DELIVER_NEWEST);
        }
    }
    while (long_groups_poll(&bench->long_groups, bench->now_us, &frame)) {
        bench_send(bench, &frame, DELIVER_IN_ORDER);
    }
}

static const struct member restbus = {.deadline_us = restbus_deadline_us,
                                      .work = send_restbus_frames};

static void on_ecu_changed(void *bench, int64_t time_us, const struct snapshot *before,
                           const struct snapshot *after)
{
    BENCH_NOTIFY((struct bench *)bench, changed, time_us, before, after)
}

static void join(struct bench *bench, const struct member *member)
{
    bench->members[bench->member_count++] = member;
}

void bench_start(struct bench *bench, const struct setup *setup, struct node *node,
                 struct port *port)
{
    *bench = (struct bench){
        .setup = setup,
        .node = node,
        .port = port,
        .observers = g_array_new(false, false, sizeof(struct bench_observer)),
        .lineup.ecu = node != NULL ? ECU_OUR_NODE : ECU_ON_BUS,
        .unseen = g_array_new(false, false, sizeof(struct queued_frame)),
        .car_due_us = NEVER_US,
    };
    restbus_open(&bench->restbus, setup);
    tx_open_delay_line(&bench->restbus.tx);
    for (size_t i = 0; i < setup->faults.count; i++) {
        const struct fault *fault = &setup->faults.items[i];

        if (step_kind_for(&setup->node, fault) == STEP_RESTBUS_FAULT) {
            restbus_set_fault(&bench->restbus, fault_target_name(&setup->node, fault),
                              fault->misbehaviour);
        }
    }
    bus_monitor_start(&bench->monitor, setup, on_ecu_changed, bench);
    long_groups_start(&bench->long_groups);
    tester_start(&bench->tester, &setup->node.diag);
    j1939_tester_start(&bench->j1939_tester);
    code_reader_start(&bench->code_reader, &setup->node);
    if (port != NULL) {
        join(bench, &real_bus);
    }
    if (node != NULL) {
        node_add_observer(node, (struct node_observer){.context = bench, .sent = on_node_sent});
        tx_open_delay_line(&node->tx);
        join(bench, &our_node);
    }
    join(bench, &simulated_car);
    join(bench, &restbus);
    join(bench, &scan_tool);
}

void bench_free(struct bench *bench)
{
    if (bench->node != NULL) {
        tx_close_delay_line(&bench->node->tx);
    }
    tx_close_delay_line(&bench->restbus.tx);
    restbus_close(&bench->restbus);
    long_groups_free(&bench->long_groups);
    j1939_tester_free(&bench->j1939_tester);
    bus_monitor_free(&bench->monitor);
    g_array_unref(bench->observers);
    g_array_unref(bench->unseen);
    g_free(bench->halt.cause);
}

bool bench_seat(struct bench *bench, const struct lineup *lineup, struct problem *problem)
{
    bench->lineup = *lineup;
    if (!lineup_has_programs(lineup)) {
        return true;
    }
    for (size_t i = 0; lineup->ecu == ECU_PROGRAM && i < bench->setup->faults.count; i++) {
        const struct fault *fault = &bench->setup->faults.items[i];

        bench->program_unpowered |= fault->target == TARGET_ECU && fault->kind != FAULT_NONE;
    }
    join(bench, &user_programs);
    return programs_start(bench, problem);
}

bool bench_unseat(struct bench *bench, struct problem *problem)
{
    return bench->programs == NULL || programs_end(bench, problem);
}
