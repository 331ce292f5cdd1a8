#include "core/com/tx_scheduler.h"

#include <string.h>

#include "core/com/crc8.h"

#define EXTRA_FRAME_GAP_US (10 * US_PER_MS)

/* Keeps the payload in step with the outputs, which seldom change. */
static void encode(struct tx_scheduler *tx_scheduler, const struct output_message *message,
                   const int32_t outputs[OUTPUT_COUNT])
{
    bool first = tx_scheduler->frames_sent == 0;

    if (!first && memcmp(tx_scheduler->outputs, outputs, sizeof tx_scheduler->outputs) == 0) {
        return;
    }
    for (size_t output = 0; output < OUTPUT_COUNT; output++) {
        if ((first || outputs[output] != tx_scheduler->outputs[output]) &&
            message->signals[output].length_bits > 0) {
            signal_encode(&message->signals[output], tx_scheduler->payload, outputs[output]);
        }
        tx_scheduler->outputs[output] = outputs[output];
    }
    tx_scheduler->has_news =
        memcmp(tx_scheduler->payload, tx_scheduler->sent_payload, message->length) != 0;
}

static bool is_due(struct tx_scheduler *tx_scheduler, int64_t cycle_us, struct instant *instant)
{
    if (has_come(instant, tx_scheduler->cycle_due_us)) {
        tx_scheduler->cycle_due_us += cycle_us;
        has_come(instant, tx_scheduler->cycle_due_us);
        return true;
    }
    if (tx_scheduler->has_news && has_come(instant, tx_scheduler->extra_allowed_us)) {
        tx_scheduler->extra_allowed_us = instant->now_us + EXTRA_FRAME_GAP_US;
        return true;
    }
    return false;
}

bool tx_scheduler_step(struct tx_scheduler *tx_scheduler, const struct output_message *message,
                       const int32_t outputs[OUTPUT_COUNT], struct instant *instant,
                       struct frame *frame)
{
    encode(tx_scheduler, message, outputs);
    if (!is_due(tx_scheduler, message->cycle_us, instant)) {
        return false;
    }
    memcpy(tx_scheduler->sent_payload, tx_scheduler->payload, sizeof tx_scheduler->sent_payload);
    tx_scheduler->has_news = false;

    *frame = (struct frame){.id = message->id,
                            .extended = message->extended,
                            .fd = message->fd,
                            .length = message->length};
    memcpy(frame->data, tx_scheduler->payload, sizeof frame->data);
    signal_write_bits(&message->counter, frame->data, tx_scheduler->frames_sent++);
    signal_write_bits(&message->crc, frame->data,
                      crc8_j1850(frame->data, frame->length, message->crc.start_bit / 8U));
    return true;
}
