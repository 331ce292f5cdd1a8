#include "host/scenario/onlooker.h"

#include <string.h>

void onlooker_see_change(const struct onlooker *onlooker, int64_t time_us,
                         const struct sighting *seen)
{
    struct status status = {
        .active_codes = seen->active_codes & ~FOREIGN_CODE,
        .stored_codes = seen->stored_codes & ~FOREIGN_CODE,
        .flags = (onlooker->key_off ? 0 : flag_bit(FLAG_KEY_ON)) |
                 (onlooker->ac_requested ? flag_bit(FLAG_AC_REQUEST) : 0),
    };

    if (onlooker->observer != NULL) {
        memcpy(status.outputs, seen->outputs, sizeof status.outputs);
        onlooker->observer->changed(onlooker->observer->context, time_us, &status);
    }
}

/* Returns whether the flags have changed. */
static bool follow_switches(struct onlooker *onlooker, enum input input, double value)
{
    struct onlooker before = *onlooker;

    if (input == INPUT_IGNITION) {
        onlooker->key_off = value < IGNITION_RUN;
    } else if (input == INPUT_AC_REQUEST) {
        onlooker->ac_requested = value != 0;
    }
    return onlooker->key_off != before.key_off || onlooker->ac_requested != before.ac_requested;
}

void onlooker_see_sent_frame(struct onlooker *onlooker, int64_t time_us, const struct frame *frame,
                             const struct sighting *seen)
{
    for (enum input input = 0; onlooker->observer != NULL && input < INPUT_COUNT; input++) {
        const struct input_binding *binding = &onlooker->plan->inputs[input];
        struct sample sample;

        if (binding->source != SOURCE_SIGNAL || !id_filter_matches(&binding->filter, frame) ||
            !input_binding_read(binding, frame, &sample)) {
            continue;
        }
        sample = sample_checked(input, sample);
        onlooker->observer->sampled(onlooker->observer->context, time_us, input, sample);
        if (sample.quality == SAMPLE_VALID && follow_switches(onlooker, input, sample.value)) {
            onlooker_see_change(onlooker, time_us, seen);
        }
    }
}
