#include "bench/scan_tool/code_reader.h"

#include "core/diag/obd.h"
#include "setup/profile/rows.h"

#define UDS_ANSWER_US (50 * US_PER_MS) /* P2 */

void code_reader_start(struct code_reader *reader, const struct node_setup *setup)
{
    *reader = (struct code_reader){.protocol = setup->diag.enabled ? CODES_BY_ANY : CODES_BY_J1939,
                                   .due_us = NEVER_US,
                                   .probe_due_us = NEVER_US,
                                   .alive_us = NEVER_US,
                                   .may_be_j1939 = setup->j1939.enabled,
                                   .listed_us = NEVER_US};
    for (size_t i = 0; i < setup->table.message_count; i++) {
        reader->may_be_j1939 |= setup->table.messages[i].j1939;
    }
}

int64_t code_reader_deadline_us(const struct code_reader *reader)
{
    return reader->due_us != NEVER_US && reader->protocol == CODES_BY_ANY
               ? earlier_us(reader->due_us, reader->probe_due_us)
               : reader->due_us;
}

static void ask(struct bench *bench, struct question question)
{
    tester_ask(&bench->tester, question, bench->now_us);
    bench->code_reader.has_tester = true;
}

static void ask_by_uds(struct bench *bench)
{
    ask(bench, (struct question){.request = UDS_LIST_REQUEST});
    bench->code_reader.probe_due_us = bench->now_us + UDS_ANSWER_US;
}

static void ask_by_obd(struct bench *bench, uint8_t mode)
{
    ask(bench, (struct question){.functional = true, .request = PAYLOAD(mode)});
}

static void ask_by_j1939(struct bench *bench, uint32_t pgn)
{
    j1939_tester_request(&bench->j1939_tester, pgn, bench->setup->node.j1939.address,
                         bench->now_us);
}

static void start_round(struct bench *bench)
{
    struct code_reader *reader = &bench->code_reader;

    reader->due_us = bench->now_us + CODES_PERIOD_US;
    if (reader->protocol == CODES_BY_J1939) {
        reader->wants_dm2 = true;
        if (!j1939_tester_awaits_list(&bench->j1939_tester, bench->setup->node.j1939.address)) {
            ask_by_j1939(bench, PGN_DM1);
        }
    } else if (bench->tester.state == TESTER_WAITING) {
        return;
    } else if (reader->protocol == CODES_BY_OBD) {
        /* These first: a code that is confirmed in between is then in one list or the other. */
        ask_by_obd(bench, MODE_PENDING_CODES);
    } else {
        ask_by_uds(bench);
    }
}

/* Beside the tester, which goes on waiting. Every OBD-II ECU answers PID 00, and in one frame. */
static void probe(struct bench *bench)
{
    struct code_reader *reader = &bench->code_reader;
    const struct tester *tester = &bench->tester;

    reader->probe_due_us = bench->now_us + CODES_PERIOD_US;
    if (!reader->refuses_uds && (!reader->has_tester || tester->verdict == TESTER_BROKEN_OFF)) {
        return;
    }
    bench_send(bench,
               &(struct frame){.id = tester->ids[ADDRESSING_11_BIT].functional,
                               .length = FRAME_CLASSIC_BYTES,
                               .data = {2, MODE_LIVE_DATA, PID_SUPPORTED}},
               DELIVER_IN_ORDER);
    if (reader->may_be_j1939) {
        ask_by_j1939(bench, PGN_DM1);
    }
}

void code_reader_work(struct bench *bench)
{
    struct code_reader *reader = &bench->code_reader;

    if (reader->due_us <= bench->now_us) {
        start_round(bench);
    }
    if (code_reader_deadline_us(reader) <= bench->now_us) {
        probe(bench);
    }
}

static void tell_of_pending_codes(void)
{
    static gint has_told;

    if (g_atomic_int_compare_and_exchange(&has_told, false, true)) {
        tell_user("notice: the ECU lists its codes only by OBD-II, so a pending one (mode 07) "
                  "counts as active, even once its fault has gone");
    }
}

/* A DUT that was still starting up has missed the first request by UDS, so it gets another. */
static void take_sign_of(struct bench *bench, enum code_protocol protocol)
{
    struct code_reader *reader = &bench->code_reader;
    const struct tester *tester = &bench->tester;
    bool is_unanswered = reader->has_tester && tester->verdict != TESTER_BROKEN_OFF &&
                         bench->now_us >= tester->asked_us + UDS_ANSWER_US;

    if (reader->refuses_uds || (is_unanswered && reader->alive_us <= tester->asked_us)) {
        reader->protocol = protocol;
    } else if (is_unanswered) {
        reader->alive_us = bench->now_us;
        ask_by_uds(bench);
    }
    if (reader->protocol == CODES_BY_OBD) {
        tell_of_pending_codes();
        ask_by_obd(bench, MODE_PENDING_CODES);
    }
}

static dtc_set codes_of_dm(const struct profile *profile, struct dm_list list)
{
    dtc_set codes = 0;

    for (struct dm_code code; dm_list_next(&list, &code);) {
        codes |= dtc_bit(dtc_with_fault(profile, code.fault));
    }
    return codes;
}

static void show_stored(struct bench *bench, dtc_set codes, int64_t as_of_us)
{
    struct bus_monitor *monitor = &bench->monitor;

    bus_monitor_see_codes(monitor, bench->now_us, monitor->seen.active_codes, codes);
    monitor->stored_heard_us = as_of_us;
    bench->code_reader.listed_us = NEVER_US;
}

static void take_dm1(struct bench *bench, dtc_set codes, int64_t started_us)
{
    struct code_reader *reader = &bench->code_reader;
    struct bus_monitor *monitor = &bench->monitor;

    bus_monitor_see_codes(monitor, bench->now_us, codes, monitor->seen.stored_codes | codes);
    monitor->heard_us[CODES_CHANNEL] = started_us;
    if (reader->listed_us != NEVER_US) {
        show_stored(bench, reader->listed_codes | codes, reader->listed_us);
    }
    if (reader->wants_dm2) {
        reader->wants_dm2 = false;
        ask_by_j1939(bench, PGN_DM2);
    }
}

/* A code that is in neither list may have just become active again, which the next DM1 shows. */
static void take_dm2(struct bench *bench, dtc_set codes)
{
    struct code_reader *reader = &bench->code_reader;
    const struct bus_monitor *monitor = &bench->monitor;

    reader->listed_codes = codes | monitor->seen.active_codes;
    reader->listed_us = monitor->heard_us[CODES_CHANNEL];
    if ((monitor->seen.stored_codes & ~reader->listed_codes) == 0) {
        show_stored(bench, reader->listed_codes, reader->listed_us);
    }
}

static bool answers_probe(const struct tester *tester, const struct frame *frame)
{
    struct id_filter replies = id_filter_exact(tester->ids[ADDRESSING_11_BIT].reply, false);
    struct payload reply = id_filter_matches(&replies, frame) && frame->length > 0
                               ? isotp_read_single(frame)
                               : (struct payload){0};

    return reply.length > 0 && reply.bytes[0] == MODE_LIVE_DATA + POSITIVE_RESPONSE;
}

static bool starts_dm1(const struct frame *frame)
{
    const struct tp_heading broadcast = {PGN_DM1, 0, j1939_source(frame->id), J1939_GLOBAL_ADDRESS};

    return frame_has_pgn(frame, PGN_DM1) || tp_is_about(frame, &broadcast, false);
}

void code_reader_receive(struct bench *bench, const struct frame *frame,
                         const struct heard_group *heard)
{
    struct code_reader *reader = &bench->code_reader;
    const struct node_setup *setup = &bench->setup->node;
    bool is_searching = reader->protocol == CODES_BY_ANY && reader->due_us != NEVER_US;
    struct dm_list list;

    reader->sends_dm1 |= starts_dm1(frame) && j1939_source(frame->id) == setup->j1939.address;
    reader->may_be_j1939 |= reader->sends_dm1;
    if (is_searching && !reader->sends_dm1 && answers_probe(&bench->tester, frame)) {
        take_sign_of(bench, CODES_BY_OBD);
    }
    if (heard == NULL || heard->group.source != setup->j1939.address ||
        !dm_list_read(heard->group.data, &list)) {
        return;
    }
    if (is_searching && heard->group.pgn == PGN_DM1) {
        take_sign_of(bench, CODES_BY_J1939);
        reader->wants_dm2 = true;
    }
    if (reader->protocol == CODES_BY_J1939 && heard->group.pgn == PGN_DM1) {
        take_dm1(bench, codes_of_dm(&setup->profile, list), heard->started_us);
    } else if (reader->protocol == CODES_BY_J1939 && heard->group.pgn == PGN_DM2) {
        take_dm2(bench, codes_of_dm(&setup->profile, list));
    }
}

/* Those that have all of the first bits, and any of the second. */
static dtc_set codes_of_list(const struct bench *bench, struct code_list list, unsigned all_of,
                             unsigned any_of)
{
    dtc_set codes = 0;

    for (struct listed_code listed; code_list_next(&list, &listed);) {
        if ((all_of & ~(unsigned)listed.status) == 0 && (listed.status & any_of) != 0) {
            codes |= dtc_bit(dtc_with_code(&bench->setup->node.profile, listed.obd_code));
        }
    }
    return codes;
}

/* "Failed" and "pending" outlive a key cycle, where "active" ends with it. */
static void show_lists(struct bench *bench, dtc_set failing_codes, dtc_set stored_codes)
{
    bool key_off = bench->restbus.tx.values[INPUT_IGNITION] < IGNITION_RUN;

    bus_monitor_see_codes(&bench->monitor, bench->now_us, key_off ? 0 : failing_codes,
                          stored_codes);
    bench->monitor.heard_us[CODES_CHANNEL] = bench->tester.asked_us;
}

static void take_uds_list(struct bench *bench, struct code_list list)
{
    unsigned failing = DTC_FAILED | (list.supported_status & DTC_FAILED_THIS_CYCLE);

    bench->code_reader.protocol = CODES_BY_UDS;
    show_lists(bench, codes_of_list(bench, list, failing, DTC_FAILED),
               codes_of_list(bench, list, 0, DTC_STORED));
    bench->monitor.stored_heard_us = bench->tester.asked_us;
}

/* `list` is NULL if the DUT has given none. */
static void take_obd_list(struct bench *bench, const struct code_list *list)
{
    struct code_reader *reader = &bench->code_reader;
    dtc_set codes = list != NULL ? codes_of_list(bench, *list, 0, DTC_STORED) : 0;

    if (bench->tester.question.request.bytes[0] == MODE_PENDING_CODES) {
        reader->listed_codes = codes;
        reader->listed_us = bench->tester.asked_us;
        if (list != NULL) {
            show_lists(bench, codes, bench->monitor.seen.stored_codes | codes);
        }
        ask_by_obd(bench, MODE_CONFIRMED_CODES);
    } else if (list != NULL) {
        show_stored(bench, reader->listed_codes | codes, reader->listed_us);
    }
}

bool lacks_service(struct payload reply)
{
    return reply.length == 3 && reply.bytes[0] == NEGATIVE_RESPONSE &&
           (reply.bytes[2] == SERVICE_NOT_SUPPORTED ||
            reply.bytes[2] == SUB_FUNCTION_NOT_SUPPORTED);
}

void code_reader_take_reply(struct bench *bench)
{
    struct code_reader *reader = &bench->code_reader;
    struct code_list list;
    bool has_list = code_list_read(tester_positive_reply(&bench->tester), &list);

    reader->has_tester = false;
    if (bench->tester.question.functional) {
        take_obd_list(bench, has_list ? &list : NULL);
    } else if (has_list) {
        take_uds_list(bench, list);
    } else if (lacks_service(bench->tester.reply)) {
        reader->refuses_uds = true;
        reader->probe_due_us = bench->now_us;
    }
}
