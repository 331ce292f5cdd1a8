#include "bench/bench.h"

#include <math.h>
#include <string.h>

#include "setup/profile/rows.h"

#define CODES_PERIOD_US (100 * US_PER_MS)

enum {
    CODE_LIST_HEADER_BYTES = 3, /* 59 02, and the status bits that the ECU supports */
    CODE_RECORD_BYTES = 4,      /* the code, its failure type, its status */
};

void bench_start(struct bench *bench, const struct node_setup *setup, struct dut_port *dut_port)
{
    *bench = (struct bench){.setup = setup, .dut_port = dut_port, .codes_due_us = NEVER_US};
    tx_start(&bench->restbus, &setup->table, SENT_BY_RESTBUS);
    bench->bus_monitor.setup = setup;
    bench->failure_trace.profile = &setup->profile;
    tester_start(&bench->tester, &setup->diag);
    for (size_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        bench->heard_us[channel] = -1;
    }
}

void bench_send(struct bench *bench, const struct frame *frame, enum delivery delivery)
{
    dut_port_send(bench->dut_port, frame, delivery);
    bus_monitor_see_sent_frame(&bench->bus_monitor, bench->dut_port->now_us, frame, &bench->seen);
}

static void note(struct bench *bench, const struct snapshot *snapshot)
{
    if (memcmp(&bench->seen, snapshot, sizeof *snapshot) != 0) {
        failure_trace_add_change(&bench->failure_trace, bench->dut_port->now_us, &bench->seen,
                                 snapshot);
        bench->seen = *snapshot;
        bus_monitor_see_change(&bench->bus_monitor, bench->dut_port->now_us, snapshot);
    }
}

static void note_codes(struct bench *bench, dtc_set active_codes, dtc_set stored_codes)
{
    if (active_codes != bench->seen.active_codes || stored_codes != bench->seen.stored_codes) {
        struct snapshot snapshot = bench->seen;

        snapshot.active_codes = active_codes;
        snapshot.stored_codes = stored_codes;
        note(bench, &snapshot);
    }
}

static void read_outputs(struct bench *bench, const struct frame *frame)
{
    const struct message_table *table = &bench->setup->table;
    struct reception rx = {.table = table, .from = SENT_BY_NODE, .frame = frame};
    struct snapshot snapshot = bench->seen;

    while (reception_next(&rx) && frame->length >= table->messages[rx.message].start.length) {
        double value = rx.sample.value;

        snapshot.outputs[rx.slot - SLOT_FIRST_OUTPUT] =
            fabs(value) < INT32_MAX ? (int32_t)lrint(value) : INT32_MAX;
        bench->heard_us[rx.message] = bench->dut_port->now_us;
    }
    note(bench, &snapshot);
}

static void read_code_list(struct bench *bench, const struct message *reply)
{
    /* "Failed" outlives a key cycle, where "active" ends with it. */
    const unsigned failing_now = DTC_FAILED | DTC_FAILED_THIS_CYCLE;
    bool key_off = bench->restbus.values[INPUT_IGNITION] < IGNITION_RUN;
    dtc_set active_codes = 0;
    dtc_set stored_codes = 0;

    if (reply->length % CODE_RECORD_BYTES != CODE_LIST_HEADER_BYTES ||
        read_big_endian(reply->bytes, 2) != 0x5902) {
        return;
    }
    unsigned supported = reply->bytes[2] | DTC_FAILED;

    for (size_t at = CODE_LIST_HEADER_BYTES; at < reply->length; at += CODE_RECORD_BYTES) {
        dtc_set code =
            dtc_bit(dtc_with_code(&bench->setup->profile, read_big_endian(reply->bytes + at, 2)));
        unsigned status = reply->bytes[at + CODE_RECORD_BYTES - 1];

        active_codes |= !key_off && (~status & failing_now & supported) == 0 ? code : 0;
        stored_codes |= (status & DTC_STORED) != 0 ? code : 0;
    }
    note_codes(bench, active_codes, stored_codes);
    bench->heard_us[CODES_CHANNEL] = bench->tester.asked_us;
}

static void take_frame(struct bench *bench, const struct frame *frame)
{
    read_outputs(bench, frame);
    tester_receive(&bench->tester, frame, bench->dut_port->now_us);
    if (bench->asking_for_codes && bench->tester.state == TESTER_ANSWERED) {
        bench->asking_for_codes = false;
        read_code_list(bench, &bench->tester.reply);
    }
}

static void ask_for_codes(struct bench *bench, int64_t now_us)
{
    static const struct message report_by_status = {.bytes = {0x19, 0x02, 0x0F}, .length = 3};

    if (bench->tester.state != TESTER_WAITING) {
        tester_ask(&bench->tester, ADDRESSING_11_BIT, false, &report_by_status, now_us);
        bench->asking_for_codes = true;
    }
    bench->codes_due_us = now_us + CODES_PERIOD_US;
}

static void move_ramp(struct bench *bench, int64_t now_us)
{
    const struct step *step = bench->ramp.step;
    double share = fmin(1, (double)(now_us - bench->ramp.start_us) / (double)step->duration_us);

    for (size_t i = 0; i < step->stimulus_count; i++) {
        enum input input = step->stimuli[i].which;
        double start = bench->ramp.start_values[input];

        tx_update(&bench->restbus, input, start + (step->stimuli[i].value - start) * share, now_us);
    }
}

static void do_due_work(struct bench *bench)
{
    int64_t now_us = bench->dut_port->now_us;
    struct frame frame;

    while (bench->driving && bench->feed.due_us <= now_us) {
        car_feed_step(&bench->feed, bench->seen.outputs);
    }
    if (bench->ramp.step != NULL) {
        move_ramp(bench, now_us);
    }
    while (tx_poll(&bench->restbus, now_us, &frame)) {
        bench_send(bench, &frame, DELIVER_NEWEST);
    }
    if (bench->codes_due_us <= now_us) {
        ask_for_codes(bench, now_us);
    }
    while (tester_poll(&bench->tester, now_us, &frame)) {
        bench_send(bench, &frame, DELIVER_IN_ORDER);
    }
}

static int64_t work_due_us(const struct bench *bench)
{
    int64_t due_us = earlier_us(bench->restbus.deadline_us, bench->tester.deadline_us);

    return earlier_us(earlier_us(due_us, bench->codes_due_us),
                      bench->driving ? bench->feed.due_us : NEVER_US);
}

bool bench_step(struct bench *bench, int64_t until_us)
{
    struct dut_port *dut_port = bench->dut_port;
    int64_t due_us = work_due_us(bench);
    const struct frame *frame = dut_port_receive(dut_port, earlier_us(due_us, until_us));
    bool more = true;

    if (frame != NULL) {
        take_frame(bench, frame);
    } else if (due_us <= dut_port->now_us) {
        do_due_work(bench);
    } else {
        more = dut_port->now_us < until_us;
    }
    if (dut_port->node != NULL) {
        note_codes(bench, dut_port->node->control.status.active_codes,
                   dut_port->node->control.status.stored_codes);
    }
    return more;
}

void bench_run_until(struct bench *bench, int64_t until_us)
{
    while (bench_step(bench, until_us)) {
    }
}

static void await_tester(struct bench *bench)
{
    while (bench->tester.state == TESTER_WAITING) {
        bench_step(bench, NEVER_US);
    }
}

void bench_ask(struct bench *bench, enum addressing addressing, bool functional,
               const struct message *request)
{
    await_tester(bench);
    bench->asking_for_codes = false;
    tester_ask(&bench->tester, addressing, functional, request, bench->dut_port->now_us);
    await_tester(bench);
}
