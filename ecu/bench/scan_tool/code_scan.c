#include "bench/scan_tool/code_scan.h"

#include <math.h>
#include <string.h>

#include "core/diag/obd.h"
#include "core/diag/obd_ids.h"
#include "core/diag/uds_data.h"

enum {
    SNAPSHOT_HEADER_BYTES = 6,
    PID_HEADER_BYTES = 3,
};

static void clear_code(void *code)
{
    g_bytes_unref(((struct scanned_code *)code)->snapshot);
}

struct code_scan code_scan_on(struct bench *bench)
{
    struct code_scan scan = {bench,
                             .codes = g_array_new(false, false, sizeof(struct scanned_code))};

    g_array_set_clear_func(scan.codes, clear_code);
    return scan;
}

void code_scan_free(struct code_scan *scan)
{
    g_clear_pointer(&scan->codes, g_array_unref);
}

/* Returns the positive response, or none. */
static struct payload ask(const struct code_scan *scan, bool functional, struct payload request)
{
    bench_ask(scan->bench, (struct question){scan->addressing, functional, .request = request});
    return tester_positive_reply(&scan->bench->tester);
}

/* For a request that the ECU has met with something other than a usable reply. */
static bool explain_failure(const struct code_scan *scan, const char *what, struct problem *problem)
{
    const struct tester *tester = &scan->bench->tester;
    struct payload reply = tester->reply;

    if (tester->state == TESTER_UNANSWERED) {
        return fail_outside(problem, "the ECU did not answer the request to %s", what);
    }
    if (tester->state == TESTER_BROKEN_OFF) {
        return fail_outside(problem,
                            "cannot %s: the reply broke off, or is over ISO-TP's %d bytes; check "
                            "that no other scan tool is on the bus",
                            what, TESTER_BYTES_MAX);
    }
    if (reply.length < 3 || reply.bytes[0] != NEGATIVE_RESPONSE ||
        reply.bytes[1] != tester->question.request.bytes[0]) {
        return fail_outside(problem, "cannot %s: the reply (%02X, %zu bytes) is malformed", what,
                            reply.bytes[0], reply.length);
    }
    return fail_outside(problem, "the ECU refuses to %s, with NRC %02X%s", what, reply.bytes[2],
                        reply.bytes[2] == CONDITIONS_NOT_CORRECT
                            ? " (conditions not correct); try with the key on and the engine off"
                            : "");
}

static struct scanned_code *find_code(const struct code_scan *scan, uint32_t obd_code)
{
    for (size_t i = 0; i < scan->codes->len; i++) {
        if (g_array_index(scan->codes, struct scanned_code, i).obd_code == obd_code) {
            return &g_array_index(scan->codes, struct scanned_code, i);
        }
    }
    return NULL;
}

static void add_code(const struct code_scan *scan, struct listed_code listed)
{
    struct scanned_code code = {
        .obd_code = listed.obd_code, .failure_type = listed.failure_type, .status = listed.status};

    for (size_t i = 0; i < FROZEN_VALUE_COUNT; i++) {
        code.frozen[i] = NAN;
    }
    g_array_append_val(scan->codes, code);
}

/* A snapshot does not tell how long its values are, so only one in our own layout can be read. */
static bool decode_snapshot(struct payload snapshot, struct scanned_code *code)
{
    double frozen[FROZEN_VALUE_COUNT];
    size_t at = 2; /* past the record's number and its count */

    for (enum frozen_value i = 0; i < FROZEN_VALUE_COUNT; i++) {
        struct scaling did = uds_frozen_did(i);

        if (at + 2 + did.width > snapshot.length ||
            read_big_endian(snapshot.bytes + at, 2) != did.id) {
            return false;
        }
        const uint8_t *value = snapshot.bytes + at + 2;
        bool never_seen = did.width == 2 && read_big_endian(value, 2) == UINT16_MAX;

        frozen[i] = never_seen ? NAN : read_scaled(value, &did);
        at += 2U + did.width;
    }
    if (at == snapshot.length) {
        memcpy(code->frozen, frozen, sizeof frozen);
    }
    return at == snapshot.length;
}

/* Returns whether it has given the code its frozen values. */
static bool read_snapshot(const struct code_scan *scan, struct scanned_code *code)
{
    struct payload reply =
        ask(scan, false,
            PAYLOAD(READ_DTC_INFORMATION, REPORT_SNAPSHOT, (uint8_t)(code->obd_code >> 8),
                    (uint8_t)code->obd_code, code->failure_type, 0xFF));

    if (reply.length <= SNAPSHOT_HEADER_BYTES) {
        return false;
    }
    struct payload records = {reply.bytes + SNAPSHOT_HEADER_BYTES,
                              reply.length - SNAPSHOT_HEADER_BYTES};
    bool decoded = decode_snapshot(records, code);

    code->snapshot = decoded ? NULL : g_bytes_new(records.bytes, records.length);
    return decoded;
}

/* The PID's data in freeze frame 0, or NULL. */
static const uint8_t *ask_frozen_pid(const struct code_scan *scan, uint16_t pid, size_t bytes)
{
    struct payload reply = ask(scan, true, PAYLOAD(MODE_FREEZE_FRAME, (uint8_t)pid, 0));

    return reply.length >= PID_HEADER_BYTES + bytes && reply.bytes[1] == pid
               ? reply.bytes + PID_HEADER_BYTES
               : NULL;
}

/* OBD-II has one freeze frame, which names its code. */
static void read_obd_freeze_frame(const struct code_scan *scan)
{
    const uint8_t *data = ask_frozen_pid(scan, PID_FREEZE_CODE, 2);
    struct scanned_code *code = data != NULL ? find_code(scan, read_big_endian(data, 2)) : NULL;

    if (code == NULL) {
        return;
    }
    data = ask_frozen_pid(scan, PID_SUPPORTED, 4);
    uint32_t supported = data != NULL ? read_big_endian(data, 4) : UINT32_MAX;

    for (size_t i = 0; i < FROZEN_VALUE_COUNT; i++) {
        const struct scaling *pid = &obd_frozen_pids[i];

        if (pid->id != 0 && (supported >> (32 - pid->id) & 1U) != 0 &&
            (data = ask_frozen_pid(scan, pid->id, pid->width)) != NULL) {
            code->frozen[i] = read_scaled(data, pid);
        }
    }
}

static bool read_by_uds(const struct code_scan *scan)
{
    struct code_list list;
    bool all_decoded = true;

    if (!code_list_read(ask(scan, false, UDS_LIST_REQUEST), &list)) {
        return false;
    }
    for (struct listed_code listed; code_list_next(&list, &listed);) {
        add_code(scan, listed);
    }
    for (size_t i = 0; i < scan->codes->len && scan->bench->tester.state != TESTER_UNANSWERED;
         i++) {
        all_decoded &= read_snapshot(scan, &g_array_index(scan->codes, struct scanned_code, i));
    }
    if (!all_decoded) {
        read_obd_freeze_frame(scan);
    }
    return true;
}

static bool read_obd_list(const struct code_scan *scan, uint8_t mode)
{
    struct code_list list;

    if (!code_list_read(ask(scan, true, PAYLOAD(mode)), &list)) {
        return false;
    }
    for (struct listed_code listed; code_list_next(&list, &listed);) {
        struct scanned_code *known = find_code(scan, listed.obd_code);

        if (known != NULL) {
            known->status |= listed.status;
        } else {
            add_code(scan, listed);
        }
    }
    return true;
}

static bool read_by_obd(const struct code_scan *scan)
{
    if (!read_obd_list(scan, MODE_CONFIRMED_CODES)) {
        return false;
    }
    if (!read_obd_list(scan, MODE_PENDING_CODES)) {
        tell_user("the ECU does not list its pending codes (mode 07)");
    }
    if (scan->codes->len > 0) {
        read_obd_freeze_frame(scan);
    }
    return true;
}

enum scan_result code_scan_read_at(struct code_scan *scan, enum addressing addressing,
                                   struct problem *problem)
{
    const struct tester *tester = &scan->bench->tester;

    scan->addressing = addressing;
    scan->reply_id = tester->ids[addressing].reply;
    scan->by_uds = read_by_uds(scan);
    if (scan->by_uds) {
        return SCAN_READ;
    }
    bool uds_answered = tester->state != TESTER_UNANSWERED;

    /* This stands unless OBD-II does better, or fails in a way of its own. */
    explain_failure(scan, "list its codes", problem);
    if (read_by_obd(scan)) {
        return SCAN_READ;
    }
    if (tester->state != TESTER_UNANSWERED) {
        explain_failure(scan, "list its codes", problem);
    }
    return uds_answered || tester->state != TESTER_UNANSWERED ? SCAN_FAILED : SCAN_UNANSWERED;
}

/* With the engine silent. Its own request ID follows from the one that it has replied on. */
static bool read_other_responder(struct code_scan *scan, uint32_t reply_id, struct problem *problem)
{
    bool extended = reply_id > FRAME_STANDARD_ID_MAX;
    enum addressing addressing = extended ? ADDRESSING_29_BIT : ADDRESSING_11_BIT;
    struct diag_ids *ids = &scan->bench->tester.ids[addressing];

    ids->reply = reply_id;
    ids->request = obd_request_id(reply_id, extended);
    return code_scan_read_at(scan, addressing, problem) == SCAN_READ;
}

bool code_scan_read(struct code_scan *scan, struct problem *problem)
{
    const struct tester *tester = &scan->bench->tester;
    /* Whoever has named one ECU must not get, or clear, another's codes. */
    const bool named[ADDRESSING_COUNT] = {tester->ids[ADDRESSING_11_BIT].reply != OBD_ENGINE_ID,
                                          tester->ids[ADDRESSING_29_BIT].reply != OBD_ENGINE_ID_29};
    bool takes_any = !named[ADDRESSING_11_BIT] && !named[ADDRESSING_29_BIT];
    g_autoptr(GString) silent_ids = g_string_new("");
    uint32_t other_id = 0;

    for (enum addressing addressing = 0; addressing < ADDRESSING_COUNT; addressing++) {
        if (!takes_any && !named[addressing]) {
            continue;
        }
        enum scan_result result = code_scan_read_at(scan, addressing, problem);

        if (result != SCAN_UNANSWERED) {
            return result == SCAN_READ;
        }
        other_id = other_id != 0 ? other_id : tester->other_responder;
        g_string_append_printf(silent_ids, "%s%03X", silent_ids->len > 0 ? " or " : "",
                               scan->reply_id);
    }
    if (other_id != 0 && takes_any) {
        return read_other_responder(scan, other_id, problem);
    }
    if (other_id != 0) {
        g_string_append_printf(silent_ids, " (but one on %03X)", other_id);
    }
    return fail_outside(problem,
                        "no reply on %s, to UDS or OBD-II. Check that the ECU is powered and on "
                        "this bus at its bit rate, and that a fanecu node runs without --no-diag "
                        "and --listen-only. For an ECU at another address, add for example:\n"
                        "  --set diag.request_id=0x7E1 --set diag.reply_id=0x7E9",
                        silent_ids->str);
}

bool code_scan_clear(struct code_scan *scan, struct problem *problem)
{
    struct payload request = scan->by_uds ? UDS_CLEAR_REQUEST : PAYLOAD(MODE_CLEAR);

    if (ask(scan, false, request).length != 0) {
        return true;
    }
    /* The last resort, since every OBD-II ECU on the bus obeys it. */
    if (!scan->by_uds && scan->bench->tester.state == TESTER_UNANSWERED &&
        ask(scan, true, request).length != 0) {
        tell_user("the ECU takes the clear only as a broadcast, which other ECUs obey too");
        return true;
    }
    return explain_failure(scan, "clear its codes", problem);
}
