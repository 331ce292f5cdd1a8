#include "bench/watch.h"

#include <math.h>
#include <string.h>

#include "setup/map/any_signal.h"
#include "setup/map/message_rules.h"
#include "setup/map/signal_row.h"

bool watch_start(struct watch *watch, const struct setup *setup, const char *path,
                 struct problem *problem)
{
    struct dbc_place place = {0};

    *watch = (struct watch){.heard_us = -1, .previous_us = -1};
    if (strchr(path, '.') == NULL
            ? !bindings_find_message(&setup->bindings, &setup->node, path, &place.message, problem)
            : !bindings_find_signal(&setup->bindings, &setup->node, path, &place, problem) ||
                  !plain_signal(place, &watch->signal, problem)) {
        return false;
    }
    watch->message = bindings_describe_message(&setup->bindings, &setup->node, place.message);
    watch->message.cycle_us =
        watch->message.cycle_us > 0 ? watch->message.cycle_us : DEFAULT_CYCLE_US;
    watch->dbc_signal = place.signal;
    return true;
}

double watch_value(const struct watch *watch)
{
    return watch->heard_us >= 0 ? com_signal_value_of(&watch->signal, watch->raw) : NAN;
}

bool watch_is_repeated_by(const struct watch *watch, const struct frame *frame)
{
    return watch->heard_us >= 0 && dbc_frame_holds(watch->dbc_signal, frame) &&
           signal_read_bits(&watch->signal.layout, frame->data) == watch->raw;
}

bool watch_see(struct watch *watch, int64_t time_us, const struct frame *frame)
{
    const struct com_message *message = &watch->message;

    if (!id_filter_matches(&message->filter, frame) ||
        (watch->dbc_signal != NULL && !dbc_frame_holds(watch->dbc_signal, frame))) {
        return false;
    }
    if (watch->dbc_signal != NULL) {
        watch->raw = signal_read_bits(&watch->signal.layout, frame->data);
    } else {
        watch->integrity = frame->length < message->start.length
                               ? INTEGRITY_TOO_SHORT
                               : protection_check(message->protection, &watch->counter, frame);
    }
    watch->previous_us = watch->heard_us;
    watch->heard_us = time_us;
    return true;
}
