#include "scenario/dut_reset.h"

#include "base/escape.h"
#include "bench/scan_tool/code_text.h"
#include "bench/scan_tool/j1939_text.h"

/* A frame this soon after the reply to a reset may be from before it. */
#define RESET_US (50 * US_PER_MS)

#define UNPREPARED "so the scenario starts from whatever state it is in; --no-diag skips"

void cleared_codes_free(struct cleared_codes *codes)
{
    g_clear_pointer(&codes->text, g_free);
    g_clear_pointer(&codes->list, json_decref);
}

static void await_first_frame(struct bench *bench, int64_t from_us)
{
    while (bench->monitor.last_frame_us < from_us && bench_turn(bench, from_us + START_UP_US)) {
    }
}

static bool ecu_agrees(struct bench *bench, struct payload request)
{
    bench_ask(bench, (struct question){.request = request});
    return tester_positive_reply(&bench->tester).length != 0;
}

static enum scan_result read_codes(struct bench *bench, struct cleared_codes *codes,
                                   struct problem *problem)
{
    const struct profile *profile = &bench->setup->node.profile;
    struct code_scan scan = code_scan_on(bench);
    enum scan_result result = code_scan_read_at(&scan, ADDRESSING_11_BIT, problem);

    if (result == SCAN_READ && scan.codes->len > 0) {
        g_autofree char *text = scanned_codes_text(profile, &scan);

        codes->text = g_strconcat("read from the ECU before its reset and clear:\n", text, NULL);
        codes->list = scanned_codes_json(profile, &scan);
    }
    code_scan_free(&scan);
    return result;
}

static bool show_codes(FILE *stream, const char *text, struct problem *problem)
{
    if (stream == NULL) {
        g_autofree char *lines = g_strchomp(g_strdup(text));

        tell_user("%s", lines);
        return true;
    }
    print_for_terminal(stream, text);
    return check_codes_were_shown(stream, problem);
}

/* J1939 has no reset. */
static bool clear_by_j1939(struct bench *bench, FILE *stream, struct cleared_codes *codes,
                           struct problem *problem)
{
    const struct node_setup *setup = &bench->setup->node;
    g_autofree struct j1939_scan *scan = g_new(struct j1939_scan, 1);
    bool were_read = j1939_scan_read_one(scan, bench, setup->j1939.address);
    json_t *list = were_read ? j1939_scan_json(&setup->profile, scan) : NULL;

    if (json_array_size(list) > 0) {
        g_autofree char *text = j1939_scan_text(&setup->profile, scan);

        codes->text = g_strconcat("read from the ECU before its clear:\n", text, NULL);
        codes->list = json_incref(list);
    }
    json_decref(list);
    j1939_scan_free(scan);
    if (codes->text != NULL && !show_codes(stream, codes->text, problem)) {
        return false;
    }
    if (!were_read || !j1939_clear_ecu(bench, setup->j1939.address)) {
        tell_user("the ECU at J1939 address %02X did not %s, so the scenario starts from whatever "
                  "state it is in",
                  setup->j1939.address,
                  were_read ? "take the clear (DM11, DM3)" : "list its faults (DM1, DM2)");
    }
    return true;
}

bool dut_reset(struct bench *bench, FILE *stream, struct cleared_codes *codes,
               struct problem *problem)
{
    const struct diag_setup *diag = &bench->setup->node.diag;
    uint32_t id = diag->ids[ADDRESSING_11_BIT].request;
    struct problem unread;

    await_first_frame(bench, 0);
    enum scan_result result = diag->enabled ? read_codes(bench, codes, &unread) : SCAN_UNANSWERED;
    bool were_read = result == SCAN_READ;

    if (result == SCAN_UNANSWERED && bench->setup->node.j1939.enabled) {
        return clear_by_j1939(bench, stream, codes, problem);
    }
    if (!diag->enabled) {
        return true;
    }
    if (codes->text != NULL && !show_codes(stream, codes->text, problem)) {
        return false;
    }
    if (!ecu_agrees(bench, PAYLOAD(ECU_RESET, 0x01))) {
        tell_user("no ECU on %03X took the reset (11 01), " UNPREPARED " it", id);
        return true;
    }
    /* The clear comes second: before the reset, inputs that nobody sends would set codes again. */
    await_first_frame(bench, bench->now_us + RESET_US);
    if (!were_read) {
        tell_user("%s, so they were not cleared; a \"clear codes\" step clears them unseen",
                  unread.text);
    } else if (!ecu_agrees(bench, UDS_CLEAR_REQUEST)) {
        tell_user("the ECU on %03X did not take the clear (14 FF FF FF), " UNPREPARED " it", id);
    }
    return true;
}
