#include "bench/scan_tool/scan_tool.h"

#include "bench/scan_tool/code_reader.h"
#include "bench/scan_tool/j1939_scan.h"
#include "core/diag/obd.h"

static int64_t scan_tool_deadline_us(const struct bench *bench)
{
    return earlier_us(earlier_us(bench->tester.deadline_us, bench->j1939_tester.deadline_us),
                      code_reader_deadline_us(&bench->code_reader));
}

static void hand_reply_to_reader(struct bench *bench)
{
    if (bench->code_reader.has_tester && bench->tester.state != TESTER_WAITING) {
        code_reader_take_reply(bench);
    }
}

static void send_requests(struct bench *bench)
{
    struct frame frame;

    code_reader_work(bench);
    while (tester_poll(&bench->tester, bench->now_us, &frame) ||
           j1939_tester_poll(&bench->j1939_tester, bench->now_us, &frame)) {
        bench_send(bench, &frame, DELIVER_IN_ORDER);
    }
    hand_reply_to_reader(bench);
}

static void take_frame(struct bench *bench, const struct transmission *sent)
{
    const struct group_listener *listener = &bench->group_listener;
    struct heard_group heard;
    /* A peer may be a rival for its address. */
    bool has_group = sent->origin != FROM_BENCH &&
                     j1939_tester_receive(&bench->j1939_tester, sent->frame, sent->time_us, &heard);

    if (sent->origin != FROM_ECU) {
        return;
    }
    if (has_group && listener->take != NULL) {
        listener->take(listener->context, &heard.group);
    }
    tester_receive(&bench->tester, sent->frame, sent->time_us);
    hand_reply_to_reader(bench);
    if (bench->node == NULL) {
        code_reader_receive(bench, sent->frame, has_group ? &heard : NULL);
    }
}

const struct member scan_tool = {
    .deadline_us = scan_tool_deadline_us, .work = send_requests, .receive = take_frame};

static void await_tester(struct bench *bench)
{
    while (bench->tester.state == TESTER_WAITING) {
        bench_turn(bench, NEVER_US);
    }
}

void bench_ask(struct bench *bench, struct question question)
{
    /* A DUT that has turned out to speak J1939 will not answer the reader's question by UDS. */
    if (bench->code_reader.protocol != CODES_BY_J1939) {
        await_tester(bench);
    }
    bench->code_reader.has_tester = false;
    tester_ask(&bench->tester, question, bench->now_us);
    await_tester(bench);
}

void bench_read_codes(struct bench *bench, int64_t from_us)
{
    bench->code_reader.due_us = from_us;
    bench->code_reader.probe_due_us = from_us;
}

static bool dut_agrees(struct bench *bench, struct payload request)
{
    bench_ask(bench, (struct question){.request = request});
    return tester_positive_reply(&bench->tester).length != 0;
}

bool bench_clear_dut_codes(struct bench *bench)
{
    const struct code_reader *reader = &bench->code_reader;
    bool tries_all = reader->protocol == CODES_BY_ANY;

    if (tries_all || reader->protocol == CODES_BY_UDS) {
        if (dut_agrees(bench, UDS_CLEAR_REQUEST)) {
            return true;
        }
        tries_all &= bench->tester.state == TESTER_UNANSWERED || lacks_service(bench->tester.reply);
    }
    return ((reader->protocol == CODES_BY_J1939 || (tries_all && reader->may_be_j1939)) &&
            j1939_clear_ecu(bench, bench->setup->node.j1939.address)) ||
           ((reader->protocol == CODES_BY_OBD || tries_all) &&
            dut_agrees(bench, PAYLOAD(MODE_CLEAR)));
}
