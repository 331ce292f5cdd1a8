#include "bench/scan_tool/scan_tool.h"

#include "bench/bench.h"

static void ask_for_codes(struct bench *bench)
{
    if (bench->tester.state != TESTER_WAITING) {
        tester_ask(&bench->tester, (struct question){.request = UDS_LIST_REQUEST}, bench->now_us);
        bench->asking_for_codes = true;
    }
    bench->codes_due_us = bench->now_us + CODES_PERIOD_US;
}

static int64_t scan_tool_deadline_us(const struct bench *bench)
{
    return earlier_us(bench->tester.deadline_us, bench->codes_due_us);
}

static void send_requests(struct bench *bench)
{
    struct frame frame;

    if (bench->codes_due_us <= bench->now_us) {
        ask_for_codes(bench);
    }
    while (tester_poll(&bench->tester, bench->now_us, &frame)) {
        bench_send(bench, &frame, DELIVER_IN_ORDER);
    }
}

static void take_reply(struct bench *bench, const struct transmission *sent)
{
    struct code_list list;

    if (sent->origin != FROM_ECU) {
        return;
    }
    tester_receive(&bench->tester, sent->frame, sent->time_us);
    if (bench->asking_for_codes && bench->tester.state == TESTER_ANSWERED) {
        bench->asking_for_codes = false;
        if (code_list_read(tester_positive_reply(&bench->tester), &list)) {
            bus_monitor_see_code_list(&bench->monitor, sent->time_us, list,
                                      bench->restbus.tx.values[INPUT_IGNITION] < IGNITION_RUN);
            bench->monitor.heard_us[CODES_CHANNEL] = bench->tester.asked_us;
        }
    }
}

const struct member scan_tool = {
    .deadline_us = scan_tool_deadline_us, .work = send_requests, .receive = take_reply};

static void await_tester(struct bench *bench)
{
    while (bench->tester.state == TESTER_WAITING) {
        bench_turn(bench, NEVER_US);
    }
}

void bench_ask(struct bench *bench, struct question question)
{
    await_tester(bench);
    bench->asking_for_codes = false;
    tester_ask(&bench->tester, question, bench->now_us);
    await_tester(bench);
}

void bench_read_codes(struct bench *bench, int64_t from_us)
{
    bench->codes_due_us = from_us;
}
