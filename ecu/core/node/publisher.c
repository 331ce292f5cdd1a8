#include "core/node/publisher.h"

#include <string.h>

#include "core/can/crc8.h"

#define EXTRA_FRAME_GAP_US (10 * US_PER_MS)

/* Keeps the payload in step with the outputs, which seldom change. */
static void encode(struct publisher *publisher, const struct output_message *message,
                   const int32_t outputs[OUTPUT_COUNT])
{
    bool first = publisher->frames_sent == 0;

    if (!first && memcmp(publisher->outputs, outputs, sizeof publisher->outputs) == 0) {
        return;
    }
    for (size_t output = 0; output < OUTPUT_COUNT; output++) {
        if ((first || outputs[output] != publisher->outputs[output]) &&
            message->signals[output].length_bits > 0) {
            signal_encode(&message->signals[output], publisher->payload, outputs[output]);
        }
        publisher->outputs[output] = outputs[output];
    }
    publisher->has_news = memcmp(publisher->payload, publisher->sent_payload, message->length) != 0;
}

static bool is_due(struct publisher *publisher, int64_t cycle_us, struct instant *instant)
{
    if (has_come(instant, publisher->cycle_due_us)) {
        publisher->cycle_due_us += cycle_us;
        has_come(instant, publisher->cycle_due_us);
        return true;
    }
    if (publisher->has_news && has_come(instant, publisher->extra_allowed_us)) {
        publisher->extra_allowed_us = instant->now_us + EXTRA_FRAME_GAP_US;
        return true;
    }
    return false;
}

bool publisher_step(struct publisher *publisher, const struct output_message *message,
                    const int32_t outputs[OUTPUT_COUNT], struct instant *instant,
                    struct frame *frame)
{
    encode(publisher, message, outputs);
    if (!is_due(publisher, message->cycle_us, instant)) {
        return false;
    }
    memcpy(publisher->sent_payload, publisher->payload, sizeof publisher->sent_payload);
    publisher->has_news = false;

    *frame = (struct frame){.id = message->id,
                            .extended = message->extended,
                            .fd = message->fd,
                            .length = message->length};
    memcpy(frame->data, publisher->payload, sizeof frame->data);
    signal_write_bits(&message->counter, frame->data, publisher->frames_sent++);
    signal_write_bits(&message->crc, frame->data,
                      crc8_j1850(frame->data, frame->length, message->crc.start_bit / 8U));
    return true;
}
