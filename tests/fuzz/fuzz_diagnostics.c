/* ISO-TP, OBD-II and UDS, against a node with a fault memory full of codes. The input is a run of
 * frames, each a byte of ID and delay, a byte of length, and the data. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "setup/setup.h"

static void check_reply(void *context, int64_t time_us, const struct frame *frame,
                        enum delivery delivery)
{
    (void)context;
    (void)time_us;
    if (delivery == DELIVER_IN_ORDER &&
        (frame->length != FRAME_CLASSIC_BYTES || frame->data[0] == 0 || frame->data[0] > 0x32)) {
        abort();
    }
}

static void start_node(struct node *node)
{
    static struct setup *setup;
    static void *storage;
    struct fault_memory memory;
    struct problem problem;

    if (setup == NULL) {
        setup = setup_load(&(struct setup_request){.profile = "gm-3relay"}, &problem);
        storage = g_malloc(node_storage_bytes(&setup->node));
    }
    fault_memory_init(&memory);
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        fault_memory_fail(&memory, &(struct dtc_failure){.dtc = dtc, .forces_fan = dtc % 2});
    }
    node_start(node, &setup->node, storage, &(struct node_launch){.memory = &memory});
    node_add_observer(node, (struct node_observer){.sent = check_reply});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct node node;

    start_node(&node);
    for (size_t at = 0; at + 2 <= size;) {
        bool extended = (data[at] & 1) != 0;
        const struct diag_ids *ids =
            &node.setup->diag.ids[extended ? ADDRESSING_29_BIT : ADDRESSING_11_BIT];
        int64_t delay_root = data[at] >> 2;
        struct frame frame = {.id = (data[at] & 2) != 0 ? ids->functional : ids->request,
                              .extended = extended,
                              .length = data[at + 1] % (FRAME_FD_BYTES + 1)};

        at += 2;
        frame.fd = frame.length > FRAME_CLASSIC_BYTES;
        memcpy(frame.data, data + at, frame.length < size - at ? frame.length : size - at);
        at += frame.length;
        node_receive(&node, node.now_us + delay_root * delay_root * 1500, &frame);
        if (node.control.status.outputs[OUTPUT_FAILSAFE] != 0 &&
            node.control.status.outputs[OUTPUT_FAN_LEVEL] != FAN_HIGH) {
            abort();
        }
    }
    return 0;
}
