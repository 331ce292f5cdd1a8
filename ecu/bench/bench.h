/* The bench around the ECU under test. While time passes it keeps the inputs going, runs the car
 * and the scan tool, and notes what the ECU says. It judges nothing. */
#pragma once

#include "bench/bus_monitor.h"
#include "bench/car_feed.h"
#include "bench/dut_port.h"
#include "bench/tester.h"

/* Where news of the ECU comes from: each output message, and on a bus the reading of codes. */
enum {
    CODES_CHANNEL = MESSAGES_MAX,
    CHANNEL_COUNT,
};

struct ramp {
    const struct step *step; /* NULL while there is none */
    int64_t start_us;
    double start_values[INPUTS_MAX];
};

struct bench {
    const struct node_setup *setup;
    struct dut_port *dut_port;
    struct tx_scheduler restbus;
    struct tester tester;
    struct ramp ramp;
    struct car_feed feed;
    bool driving;

    struct snapshot seen;
    int64_t heard_us[CHANNEL_COUNT]; /* -1 before the first time */
    struct failure_trace failure_trace;
    struct bus_monitor bus_monitor;

    int64_t codes_due_us; /* when to ask for them on a bus; NEVER_US while nobody wants them */
    bool asking_for_codes;
};

void bench_start(struct bench *bench, const struct node_setup *setup, struct dut_port *dut_port);

void bench_send(struct bench *bench, const struct frame *frame, enum delivery delivery);

/* Lets one thing happen. Returns false once nothing more can up to and including `until_us`. */
bool bench_step(struct bench *bench, int64_t until_us);
void bench_run_until(struct bench *bench, int64_t until_us);

/* Runs one whole exchange, and leaves its result in bench->tester. */
void bench_ask(struct bench *bench, enum addressing addressing, bool functional,
               const struct message *request);
