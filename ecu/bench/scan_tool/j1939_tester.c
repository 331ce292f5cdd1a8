#include "bench/scan_tool/j1939_tester.h"

enum {
    SERVICE_TOOL_ADDRESS = 0xF9,
    TRANSFERS_AT_ONCE = 64,
};

/* Function 81, an off-board tool, with all else as high as can be: a real tool keeps the address.
 */
#define SERVICE_TOOL_NAME (NAME_MAY_MOVE | UINT64_C(0x0F0081FFFFFFFFFF))

void j1939_tester_start(struct j1939_tester *tester)
{
    *tester = (struct j1939_tester){.deadline_us = NEVER_US};
}

void j1939_tester_free(struct j1939_tester *tester)
{
    g_clear_pointer(&tester->storage, g_free);
    g_clear_pointer(&tester->requests, g_array_unref);
}

static void join(struct j1939_tester *tester, int64_t now_us)
{
    struct arena needed = {0};

    tp_receiver_in(&needed, TRANSFERS_AT_ONCE, TP_BYTES_MAX);
    tester->storage = g_malloc(needed.used_bytes);
    tester->receiver = tp_receiver_in(&(struct arena){.storage = tester->storage},
                                      TRANSFERS_AT_ONCE, TP_BYTES_MAX);
    tester->requests = g_array_new(false, false, sizeof(struct frame));
    claim_start(&tester->claim, SERVICE_TOOL_NAME, SERVICE_TOOL_ADDRESS, now_us);
    tp_receiver_start(&tester->receiver, SERVICE_TOOL_ADDRESS);
}

/* It gets its source when it goes out. */
static struct frame request_frame(uint32_t pgn, uint8_t destination)
{
    uint8_t data[PGN_BYTES];

    write_little_endian(data, pgn, PGN_BYTES);
    return frame_of_group(&(struct group){
        PGN_REQUEST, J1939_USUAL_PRIORITY, J1939_NULL_ADDRESS, destination, {data, sizeof data}});
}

void j1939_tester_request(struct j1939_tester *tester, uint32_t pgn, uint8_t destination,
                          int64_t now_us)
{
    struct frame request = request_frame(pgn, destination);

    if (tester->storage == NULL) {
        join(tester, now_us);
    }
    if (tester->claim.address != J1939_NULL_ADDRESS) {
        g_array_append_val(tester->requests, request);
        tester->deadline_us = now_us;
    }
}

bool j1939_tester_receive(struct j1939_tester *tester, const struct frame *frame, int64_t now_us,
                          struct heard_group *heard)
{
    if (tester->storage == NULL || !frame->extended || frame->type != FRAME_DATA) {
        return false;
    }
    if (claim_receive(&tester->claim, frame, now_us)) {
        tester->deadline_us = now_us;
    }
    if (tester->receiver.address != tester->claim.address) {
        tp_receiver_start(&tester->receiver, tester->claim.address);
    }
    if (!is_transport_frame(frame)) {
        *heard = (struct heard_group){group_in(frame), now_us};
        return j1939_reaches(frame->id, tester->claim.address);
    }
    bool is_whole = tp_receive(&tester->receiver, frame, now_us, &heard->group);

    tester->deadline_us = now_us;
    heard->started_us = tester->receiver.started_us;
    return is_whole;
}

bool j1939_tester_poll(struct j1939_tester *tester, int64_t now_us, struct frame *frame)
{
    struct instant instant = instant_at(now_us);

    if (now_us < tester->deadline_us) {
        return false;
    }
    if (claim_poll(&tester->claim, &instant, frame) ||
        tp_receiver_poll(&tester->receiver, &instant, frame)) {
        return true;
    }
    if (tester->requests->len > 0 && claim_is_held(&tester->claim, &instant)) {
        *frame = g_array_index(tester->requests, struct frame, 0);
        frame->id = j1939_from(frame->id, tester->claim.address);
        g_array_remove_index(tester->requests, 0);
        return true;
    }
    tester->deadline_us = instant.wake_us;
    return false;
}

bool j1939_tester_awaits_list(const struct j1939_tester *tester, uint8_t source)
{
    return tester->storage != NULL && (tp_is_receiving(&tester->receiver, source, PGN_DM1) ||
                                       tp_is_receiving(&tester->receiver, source, PGN_DM2));
}
