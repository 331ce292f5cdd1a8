#include "bench/restbus.h"

#include <math.h>
#include <string.h>

#include "core/com/encode.h"

#define DEFAULT_CYCLE_US (100 * US_PER_MS)

static bool carries(const struct restbus_stream *stream, size_t input)
{
    return (stream->inputs >> input & 1U) != 0;
}

static bool same_message(const struct input_binding *binding, const struct frame *frame)
{
    return binding->source == SOURCE_SIGNAL && binding->filter.id == frame->id &&
           binding->filter.extended == frame->extended;
}

/* The inputs that a frame with these multiplexor values holds. */
static unsigned inputs_held(const struct frame_plan *plan, const struct frame *frame)
{
    unsigned inputs = 0;

    for (size_t i = 0; i < INPUT_COUNT; i++) {
        if (same_message(&plan->inputs[i], frame) && page_holds(&plan->inputs[i], frame->data)) {
            inputs |= 1U << i;
        }
    }
    return inputs;
}

static int64_t cycle_of(const struct input_binding *binding)
{
    int64_t cycle_us = binding->cycle_us > 0 ? binding->cycle_us : DEFAULT_CYCLE_US;

    /* A map's short timeout says that the real sender is quicker than its DBC. */
    return cycle_us < binding->timeout_us ? cycle_us : binding->timeout_us / 2 + 1;
}

static struct restbus_stream stream_for(const struct frame_plan *plan, size_t input)
{
    const struct input_binding *binding = &plan->inputs[input];
    bool j1939 = binding->no_reading.count > 0 && binding->filter.extended;
    struct restbus_stream stream = {
        .frame = {.id = binding->filter.id,
                  .extended = binding->filter.extended,
                  .fd = binding->frame_bytes > FRAME_CLASSIC_BYTES,
                  .length = binding->frame_bytes},
        .cycle_us = NEVER_US,
        .due_us = NEVER_US,
    };

    /* In J1939 all ones mean "not available"; zeroes would be readings of other parameters. */
    memset(stream.frame.data, j1939 ? 0xFF : 0, sizeof stream.frame.data);
    encode_page(binding, stream.frame.data);
    stream.inputs = inputs_held(plan, &stream.frame);
    for (size_t i = 0; i < INPUT_COUNT; i++) {
        if (carries(&stream, i) && cycle_of(&plan->inputs[i]) < stream.cycle_us) {
            stream.cycle_us = cycle_of(&plan->inputs[i]);
        }
    }
    return stream;
}

void restbus_start(struct restbus *restbus, const struct frame_plan *plan)
{
    unsigned placed = 0;

    *restbus = (struct restbus){.plan = plan, .deadline_us = NEVER_US};
    for (size_t i = 0; i < INPUT_COUNT; i++) {
        restbus->values[i] = NAN;
    }
    /* The most deeply multiplexed go first, because the others ride along on their pages. */
    for (int depth = BINDING_MULTIPLEXORS_MAX; depth >= 0; depth--) {
        for (size_t i = 0; i < INPUT_COUNT; i++) {
            const struct input_binding *binding = &plan->inputs[i];

            if (binding->source == SOURCE_SIGNAL && binding->multiplexor_count == depth &&
                (placed >> i & 1U) == 0) {
                restbus->streams[restbus->stream_count] = stream_for(plan, i);
                placed |= restbus->streams[restbus->stream_count++].inputs;
            }
        }
    }
}

static void find_deadline(struct restbus *restbus)
{
    restbus->deadline_us = NEVER_US;
    for (size_t i = 0; i < restbus->stream_count; i++) {
        if (restbus->streams[i].due_us < restbus->deadline_us) {
            restbus->deadline_us = restbus->streams[i].due_us;
        }
    }
}

static void change_value(struct restbus *restbus, enum input input, double value, int64_t due_us)
{
    bool changed = value != restbus->values[input];

    restbus->values[input] = value;
    for (size_t i = 0; i < restbus->stream_count; i++) {
        struct restbus_stream *stream = &restbus->streams[i];

        /* An equal value may still be news, if restbus_update has left it waiting. */
        if (carries(stream, input) && (changed || stream->outdated)) {
            stream->outdated = true;
            stream->due_us = due_us < stream->due_us ? due_us : stream->due_us;
            restbus->deadline_us = due_us < restbus->deadline_us ? due_us : restbus->deadline_us;
        }
    }
}

void restbus_set(struct restbus *restbus, enum input input, double value, int64_t now_us)
{
    change_value(restbus, input, value, now_us);
}

void restbus_update(struct restbus *restbus, enum input input, double value, int64_t now_us)
{
    change_value(restbus, input, value, isnan(restbus->values[input]) ? now_us : NEVER_US);
}

static bool has_a_value(const struct restbus *restbus, const struct restbus_stream *stream)
{
    for (size_t i = 0; i < INPUT_COUNT; i++) {
        if (carries(stream, i) && !isnan(restbus->values[i])) {
            return true;
        }
    }
    return false;
}

void restbus_stop(struct restbus *restbus, enum input input)
{
    change_value(restbus, input, NAN, NEVER_US);
    for (size_t i = 0; i < restbus->stream_count; i++) {
        if (!has_a_value(restbus, &restbus->streams[i])) {
            restbus->streams[i].due_us = NEVER_US;
        }
    }
    find_deadline(restbus);
}

enum input restbus_companion(const struct restbus *restbus, enum input input)
{
    for (size_t i = 0; i < restbus->stream_count; i++) {
        for (enum input other = 0; other < INPUT_COUNT; other++) {
            if (other != input && !isnan(restbus->values[other]) &&
                carries(&restbus->streams[i], input) && carries(&restbus->streams[i], other)) {
                return other;
            }
        }
    }
    return INPUT_COUNT;
}

static void encode_stream(const struct restbus *restbus, struct restbus_stream *stream)
{
    for (unsigned left = stream->inputs; left != 0; left &= left - 1) {
        enum input input = (enum input)__builtin_ctz(left);
        const struct input_binding *binding = &restbus->plan->inputs[input];

        if (isnan(restbus->values[input])) {
            encode_missing(binding, input, stream->frame.data);
        }
    }
    /* Values come second: two inputs may be bound to one signal, and only one of them sent. */
    for (unsigned left = stream->inputs; left != 0; left &= left - 1) {
        enum input input = (enum input)__builtin_ctz(left);

        if (!isnan(restbus->values[input])) {
            encode_value(&restbus->plan->inputs[input], restbus->values[input], stream->frame.data);
        }
    }
    stream->outdated = false;
}

bool restbus_poll(struct restbus *restbus, int64_t now_us, struct frame *frame)
{
    if (now_us < restbus->deadline_us) {
        return false;
    }
    struct restbus_stream *stream = restbus->streams;

    while (stream->due_us != restbus->deadline_us) {
        stream++;
    }
    if (stream->outdated) {
        encode_stream(restbus, stream);
    }
    *frame = stream->frame;
    stream->due_us = (now_us / stream->cycle_us + 1) * stream->cycle_us;
    find_deadline(restbus);
    return true;
}
