#include "host/sim/sender.h"

#include <math.h>
#include <string.h>

#include "host/sim/encode.h"

#define DEFAULT_CYCLE_US (100 * US_PER_MS)

static bool carries(const struct sender_stream *stream, size_t input)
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

static struct sender_stream stream_for(const struct frame_plan *plan, size_t input)
{
    const struct input_binding *binding = &plan->inputs[input];
    bool j1939 = binding->no_reading.count > 0 && binding->filter.extended;
    struct sender_stream stream = {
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

void sender_start(struct sender *sender, const struct frame_plan *plan)
{
    unsigned placed = 0;

    *sender = (struct sender){.plan = plan, .deadline_us = NEVER_US};
    for (size_t i = 0; i < INPUT_COUNT; i++) {
        sender->values[i] = NAN;
    }
    /* The most deeply multiplexed go first, because the others ride along on their pages. */
    for (int depth = BINDING_MULTIPLEXORS_MAX; depth >= 0; depth--) {
        for (size_t i = 0; i < INPUT_COUNT; i++) {
            const struct input_binding *binding = &plan->inputs[i];

            if (binding->source == SOURCE_SIGNAL && binding->multiplexor_count == depth &&
                (placed >> i & 1U) == 0) {
                sender->streams[sender->stream_count] = stream_for(plan, i);
                placed |= sender->streams[sender->stream_count++].inputs;
            }
        }
    }
}

static void find_deadline(struct sender *sender)
{
    sender->deadline_us = NEVER_US;
    for (size_t i = 0; i < sender->stream_count; i++) {
        if (sender->streams[i].due_us < sender->deadline_us) {
            sender->deadline_us = sender->streams[i].due_us;
        }
    }
}

static void change_value(struct sender *sender, enum input input, double value, int64_t due_us)
{
    bool changed = value != sender->values[input];

    sender->values[input] = value;
    for (size_t i = 0; i < sender->stream_count; i++) {
        struct sender_stream *stream = &sender->streams[i];

        /* An equal value may still be news, if sender_update has left it waiting. */
        if (carries(stream, input) && (changed || stream->outdated)) {
            stream->outdated = true;
            stream->due_us = due_us < stream->due_us ? due_us : stream->due_us;
            sender->deadline_us = due_us < sender->deadline_us ? due_us : sender->deadline_us;
        }
    }
}

void sender_set(struct sender *sender, enum input input, double value, int64_t now_us)
{
    change_value(sender, input, value, now_us);
}

void sender_update(struct sender *sender, enum input input, double value, int64_t now_us)
{
    change_value(sender, input, value, isnan(sender->values[input]) ? now_us : NEVER_US);
}

static bool has_a_value(const struct sender *sender, const struct sender_stream *stream)
{
    for (size_t i = 0; i < INPUT_COUNT; i++) {
        if (carries(stream, i) && !isnan(sender->values[i])) {
            return true;
        }
    }
    return false;
}

void sender_stop(struct sender *sender, enum input input)
{
    change_value(sender, input, NAN, NEVER_US);
    for (size_t i = 0; i < sender->stream_count; i++) {
        if (!has_a_value(sender, &sender->streams[i])) {
            sender->streams[i].due_us = NEVER_US;
        }
    }
    find_deadline(sender);
}

enum input sender_companion(const struct sender *sender, enum input input)
{
    for (size_t i = 0; i < sender->stream_count; i++) {
        for (enum input other = 0; other < INPUT_COUNT; other++) {
            if (other != input && !isnan(sender->values[other]) &&
                carries(&sender->streams[i], input) && carries(&sender->streams[i], other)) {
                return other;
            }
        }
    }
    return INPUT_COUNT;
}

static void encode_stream(const struct sender *sender, struct sender_stream *stream)
{
    for (unsigned left = stream->inputs; left != 0; left &= left - 1) {
        enum input input = (enum input)__builtin_ctz(left);
        const struct input_binding *binding = &sender->plan->inputs[input];

        if (isnan(sender->values[input])) {
            encode_missing(binding, input, stream->frame.data);
        }
    }
    /* Values come second: two inputs may be bound to one signal, and only one of them sent. */
    for (unsigned left = stream->inputs; left != 0; left &= left - 1) {
        enum input input = (enum input)__builtin_ctz(left);

        if (!isnan(sender->values[input])) {
            encode_value(&sender->plan->inputs[input], sender->values[input], stream->frame.data);
        }
    }
    stream->outdated = false;
}

bool sender_poll(struct sender *sender, int64_t now_us, struct frame *frame)
{
    if (now_us < sender->deadline_us) {
        return false;
    }
    struct sender_stream *stream = sender->streams;

    while (stream->due_us != sender->deadline_us) {
        stream++;
    }
    if (stream->outdated) {
        encode_stream(sender, stream);
    }
    *frame = stream->frame;
    stream->due_us = (now_us / stream->cycle_us + 1) * stream->cycle_us;
    find_deadline(sender);
    return true;
}
