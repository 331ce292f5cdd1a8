#include "bench/scan_tool/code_scan.h"

#include <math.h>
#include <string.h>

#include "core/diag/obd.h"
#include "core/diag/obd_ids.h"
#include "core/diag/uds_data.h"

enum {
    SNAPSHOT = 0x04,
    SNAPSHOT_HEADER_BYTES = 6,
    PID_HEADER_BYTES = 3,
};

const struct frozen_info frozen_infos[FROZEN_VALUE_COUNT] = {
    [FROZEN_COOLANT] = {"CoolantTemp", QUANTITY_DEGC},
    [FROZEN_VEHICLE_SPEED] = {"VehicleSpeed", QUANTITY_KMH},
    [FROZEN_ENGINE_SPEED] = {"EngineSpeed", QUANTITY_RPM},
    [FROZEN_INTAKE_AIR] = {"IntakeAirTemp", QUANTITY_DEGC},
    [FROZEN_FAN_LEVEL] = {"FanLevel", QUANTITY_STATE},
    [FROZEN_RUN_TIME] = {"RunTime", QUANTITY_SECONDS},
};

/* Returns the positive response, or none. */
static struct payload ask(const struct code_scan *scan, bool functional, struct payload request)
{
    bench_ask(scan->bench, scan->addressing, functional, request);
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
                            "cannot %s: the reply broke off, or is over %d bytes; check that no "
                            "other scan tool is on the bus",
                            what, TESTER_BYTES_MAX);
    }
    if (reply.length < 3 || reply.bytes[0] != NEGATIVE_RESPONSE) {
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
static bool decode_snapshot(struct scanned_code *code)
{
    const struct message *snapshot = &code->snapshot;
    double frozen[FROZEN_VALUE_COUNT];
    size_t at = 2; /* past the record's number and its count */

    for (size_t i = 0; i < FROZEN_VALUE_COUNT; i++) {
        struct scaling did = uds_frozen_did(i);
        const uint8_t *value = snapshot->bytes + at + 2;
        bool never_seen = did.width == 2 && read_big_endian(value, 2) == UINT16_MAX;

        if (read_big_endian(snapshot->bytes + at, 2) != did.id) {
            return false;
        }
        frozen[i] = never_seen ? NAN : read_scaled(value, &did);
        at += 2U + did.width;
    }
    if (at == snapshot->length) {
        memcpy(code->frozen, frozen, sizeof frozen);
    }
    return at == snapshot->length;
}

/* Returns whether it has given the code its frozen values. */
static bool read_snapshot(const struct code_scan *scan, struct scanned_code *code)
{
    struct payload reply =
        ask(scan, false,
            PAYLOAD(READ_DTC_INFORMATION, SNAPSHOT, (uint8_t)(code->obd_code >> 8),
                    (uint8_t)code->obd_code, code->failure_type, 0xFF));

    for (size_t at = SNAPSHOT_HEADER_BYTES; at < reply.length; at++) {
        message_put(&code->snapshot, reply.bytes[at], 1);
    }
    if (!decode_snapshot(code)) {
        return false;
    }
    code->snapshot.length = 0;
    return true;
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

    if (!code_list_from_uds(ask(scan, false, UDS_LIST_REQUEST), &list)) {
        return false;
    }
    for (size_t i = 0; i < list.count; i++) {
        add_code(scan, code_list_at(&list, i));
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

static bool read_obd_list(const struct code_scan *scan, uint8_t mode, uint8_t status)
{
    struct payload reply = ask(scan, true, PAYLOAD(mode));

    if (reply.length < 2 || reply.length < 2U + 2U * reply.bytes[1]) {
        return false;
    }
    for (size_t i = 1; i <= reply.bytes[1]; i++) {
        uint16_t obd_code = (uint16_t)read_big_endian(reply.bytes + 2 * i, 2);
        struct scanned_code *known = find_code(scan, obd_code);

        if (known != NULL) {
            known->status |= status;
        } else {
            add_code(scan, (struct listed_code){obd_code, FAILURE_UNSPECIFIED, status});
        }
    }
    return true;
}

static bool read_by_obd(const struct code_scan *scan)
{
    if (!read_obd_list(scan, MODE_CONFIRMED_CODES, DTC_CONFIRMED)) {
        return false;
    }
    if (!read_obd_list(scan, MODE_PENDING_CODES, DTC_PENDING)) {
        tell_user("the ECU does not list its pending codes (mode 07)");
    }
    if (scan->codes->len > 0) {
        read_obd_freeze_frame(scan);
    }
    return true;
}

/* Whoever has named one ECU must not get, or clear, another's codes on the other IDs. */
static bool is_worth_asking(const struct diag_setup *diag, enum addressing addressing)
{
    const bool moved[ADDRESSING_COUNT] = {diag->ids[ADDRESSING_11_BIT].reply != OBD_ENGINE_ID,
                                          diag->ids[ADDRESSING_29_BIT].reply != OBD_ENGINE_ID_29};

    return moved[addressing] || (!moved[ADDRESSING_11_BIT] && !moved[ADDRESSING_29_BIT]);
}

bool code_scan_read(struct code_scan *scan, struct problem *problem)
{
    const struct diag_setup *diag = &scan->bench->setup->node.diag;
    const struct tester *tester = &scan->bench->tester;
    g_autoptr(GString) silent_ids = g_string_new("");

    for (scan->addressing = 0; scan->addressing < ADDRESSING_COUNT; scan->addressing++) {
        if (!is_worth_asking(diag, scan->addressing)) {
            continue;
        }
        scan->by_uds = read_by_uds(scan);
        if (scan->by_uds) {
            return true;
        }
        bool uds_answered = tester->state != TESTER_UNANSWERED;

        /* This stands unless OBD-II does better, or fails in a way of its own. */
        explain_failure(scan, "list its codes", problem);
        if (read_by_obd(scan)) {
            return true;
        }
        if (tester->state != TESTER_UNANSWERED) {
            return explain_failure(scan, "list its codes", problem);
        }
        if (uds_answered) {
            return false;
        }
        g_string_append_printf(silent_ids, "%s%03X", silent_ids->len > 0 ? " or " : "",
                               diag->ids[scan->addressing].reply);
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
