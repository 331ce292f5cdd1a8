/* J1939's transport, claim and requests: against a node with a memory full of codes, and against
 * the reader of a log's DM1. The input is a run of frames, each a byte of kind and delay, a byte of
 * addresses and length, and the data. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "replay/logged_faults.h"
#include "setup/setup.h"

static struct node node;

/* Every frame is a classic one from the address that it holds, and without one only a claim. */
static void check_frame(void *context, int64_t time_us, const struct frame *frame,
                        enum delivery delivery)
{
    const struct j1939_controller *controller = node.protocol_states[PROTOCOL_J1939];

    (void)context;
    (void)delivery;
    if (frame->length != FRAME_CLASSIC_BYTES ||
        j1939_source(frame->id) != controller->claim.address ||
        (time_us < controller->claim.held_from_us && !frame_has_pgn(frame, PGN_ADDRESS_CLAIM))) {
        abort();
    }
}

static void start_node(bool may_move)
{
    static struct setup *setup;
    static void *storage;
    struct fault_memory memory;
    struct problem problem;

    if (setup == NULL) {
        setup = setup_load(&(struct setup_request){.binding.map = "j1939-fan"}, &problem);
        storage = g_malloc(node_storage_bytes(&setup->node));
    }
    setup->node.j1939.name = may_move ? NAME_MAY_MOVE : NAME_MAY_MOVE - 1;
    fault_memory_init(&memory);
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        fault_memory_fail(&memory, &(struct dtc_failure){.dtc = dtc, .forces_fan = dtc % 2});
    }
    node_start(&node, &setup->node, storage, &(struct node_launch){.memory = &memory});
    node_add_observer(&node, (struct node_observer){.sent = check_frame});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint32_t pgns[] = {PGN_TP_CONTROL, PGN_TP_DATA, PGN_REQUEST, PGN_ADDRESS_CLAIM};
    static const uint8_t addresses[] = {0xF9, 0x4E, 0xFF, 0x80};
    struct logged_faults logged = {0};

    start_node(size % 2 != 0);
    for (size_t at = 0; at + 2 <= size;) {
        int64_t delay_root = data[at] >> 2;
        struct log_entry entry = {
            .time_us = node.now_us + delay_root * delay_root * 400,
            .frame = {.id = pgns[data[at] & 3] << 8 | (uint32_t)addresses[data[at + 1] >> 6] << 8 |
                            addresses[data[at + 1] >> 4 & 3],
                      .extended = true,
                      .length = (uint8_t)MIN(data[at + 1] & 15, FRAME_CLASSIC_BYTES)}};
        struct group group;

        at += 2;
        memcpy(entry.frame.data, data + at, MIN(entry.frame.length, size - at));
        at += entry.frame.length;
        node_receive(&node, entry.time_us, &entry.frame);
        if (assemble_group(&logged.assembler, &entry, &group)) {
            logged_faults_take(&logged, &group, entry.time_us);
        }
    }
    logged_faults_clear(&logged);
    return 0;
}
