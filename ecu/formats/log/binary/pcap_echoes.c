#include "formats/log/binary/pcap_echoes.h"

#include <string.h>

#include "core/can/instant.h"

#define ECHO_WAIT_US US_PER_S /* a frame may lose the arbitration for a while */

static bool is_copy(const struct log_entry *one, const struct log_entry *other)
{
    const struct frame *frame = &one->frame;

    return frame->id == other->frame.id && frame->extended == other->frame.extended &&
           frame->type == other->frame.type && frame->length == other->frame.length &&
           (frame->type == FRAME_REMOTE ||
            memcmp(frame->data, other->frame.data, frame->length) == 0) &&
           strcmp(one->iface, other->iface) == 0;
}

static void forget(struct echoes *echoes, size_t place)
{
    echoes->awaited_count--;
    memmove(&echoes->awaited[place], &echoes->awaited[place + 1],
            (echoes->awaited_count - place) * sizeof echoes->awaited[0]);
}

bool echoes_take(struct echoes *echoes, const struct log_entry *entry, bool is_outgoing)
{
    while (echoes->awaited_count > 0 &&
           (entry->time_us - echoes->awaited[0].time_us > ECHO_WAIT_US ||
            (is_outgoing && echoes->awaited_count == ECHOES_AWAITED_MAX))) {
        forget(echoes, 0);
    }
    if (is_outgoing) {
        echoes->awaited[echoes->awaited_count++] = *entry;
        return false;
    }
    for (size_t i = 0; i < echoes->awaited_count; i++) {
        if (is_copy(entry, &echoes->awaited[i])) {
            forget(echoes, i);
            echoes->count++;
            return true;
        }
    }
    return false;
}
