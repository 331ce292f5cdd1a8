#include "support/bench.h"

#include <math.h>
#include <string.h>

#include "host/text/lookup.h"
#include "host/vehicle/faults.h"
#include "support/frames.h"

#define INPUT_CYCLE_US (100 * US_PER_MS)

static struct bench the_bench;

static void take_frame(void *context, int64_t time_us, const struct frame *frame,
                       enum delivery delivery)
{
    struct bench *bench = context;
    const struct frame_plan *plan = &bench->setup->node.plan;

    if (delivery == DELIVER_IN_ORDER) {
        assert_true(bench->diag_frame_count < BENCH_DIAG_FRAMES_MAX);
        bench->diag_frames[bench->diag_frame_count++] = (struct timed_frame){time_us, *frame};
        return;
    }
    size_t index = frame->id == plan->messages[0].id ? 0 : 1;

    assert_int_equal(frame->id, plan->messages[index].id);
    bench->frame_counts[index]++;
    bench->last_frames[index] = (struct timed_frame){time_us, *frame};
    for (size_t output = 0; output < OUTPUT_COUNT; output++) {
        const struct signal_layout *layout = &plan->messages[index].signals[output];

        if (layout->length_bits > 0) {
            bench->outputs[output] = (int32_t)signal_decode(layout, frame->data);
        }
    }
}

/* A slot past its count would run the fan, so that any test notices a loop that reads one. */
static void poison_spare_slots(struct node_setup *setup)
{
    struct profile *profile = &setup->profile;

    setup->faults[setup->fault_count] = (struct fault){0, FAULT_SKEW, 50};
    profile->rules[profile->rule_count] = (struct rule){.level = FAN_HIGH};
    profile->senses[profile->sense_count] = (struct sense){FLAG_FAILSAFE, NET_BATTERY};
    profile->switches[profile->switch_count] = (struct threshold_switch){
        FLAG_FAILSAFE, INPUT_COOLANT_TEMP, {AT_OR_ABOVE, -INFINITY}, {ABOVE, INFINITY}};
}

struct bench *bench_launch(const struct setup_request *request, const struct fault_memory *memory)
{
    struct bench *bench = &the_bench;
    struct problem problem;

    setup_free(bench->setup);
    *bench = (struct bench){.setup = setup_load(request, &problem)};
    if (bench->setup == NULL) {
        fail_msg("%s", problem.text);
    }
    for (size_t input = 0; input < INPUT_COUNT; input++) {
        bench->held[input] = NAN;
    }
    poison_spare_slots(&bench->setup->node);
    node_start(&bench->node, &bench->setup->node, memory);
    node_add_observer(&bench->node, (struct node_observer){.context = bench, .sent = take_frame});
    node_advance(&bench->node, 0);
    return bench;
}

struct bench *bench_start(const char *profile)
{
    struct bench *bench = bench_launch(&(struct setup_request){.profile = profile}, NULL);

    bench_hold(bench, "CoolantTemp", 70);
    bench_hold(bench, "VehicleSpeed", 0);
    bench_hold(bench, "AcRequest", 0);
    bench_wait_us(bench, 5 * US_PER_S - bench->now_us);
    return bench;
}

static enum input input_named(const char *name)
{
    struct problem problem;
    enum input input;

    if (!find_input(name, &input, &problem)) {
        fail_msg("%s", problem.text);
    }
    return input;
}

static void send_value(struct bench *bench, enum input input, double value)
{
    const struct input_binding *bindings = bench->setup->node.plan.inputs;
    struct frame frame = {.id = bindings[input].filter.id, .length = bindings[input].frame_bytes};

    /* An input that shares the message goes with it. */
    for (size_t other = 0; other < INPUT_COUNT; other++) {
        if (bindings[other].filter.id == frame.id && !isnan(bench->held[other])) {
            signal_encode(&bindings[other].layout, frame.data, bench->held[other]);
        }
    }
    signal_encode(&bindings[input].layout, frame.data, value);
    node_receive(&bench->node, bench->now_us, &frame);
}

static void wait_for_room_for_an_extra_frame(struct bench *bench)
{
    for (size_t i = 0; i < bench->setup->node.plan.message_count; i++) {
        int64_t wait_us = bench->node.publishers[i].extra_allowed_us - bench->now_us;

        bench_wait_us(bench, wait_us > 0 ? wait_us : 0);
    }
}

void bench_send(struct bench *bench, const char *input, double value)
{
    send_value(bench, input_named(input), value);
}

void bench_hold(struct bench *bench, const char *input, double value)
{
    wait_for_room_for_an_extra_frame(bench);
    bench->held[input_named(input)] = value;
    bench_send(bench, input, value);
}

void bench_stop(struct bench *bench, const char *input)
{
    bench->held[input_named(input)] = NAN;
}

void bench_receive(struct bench *bench, const char *frame_text)
{
    struct frame frame = frame_from_text(frame_text);

    node_receive(&bench->node, bench->now_us, &frame);
}

void bench_fault(struct bench *bench, const char *part, const char *how)
{
    struct problem problem;
    struct fault fault;

    if (!parse_fault(&bench->setup->node.profile, part, how, &fault, &problem)) {
        fail_msg("%s", problem.text);
    }
    wait_for_room_for_an_extra_frame(bench);
    node_set_fault(&bench->node, bench->now_us, &fault);
}

void bench_wait_us(struct bench *bench, int64_t duration_us)
{
    int64_t end_us = bench->now_us + duration_us;

    for (int64_t tick_us = (bench->now_us / INPUT_CYCLE_US + 1) * INPUT_CYCLE_US; tick_us <= end_us;
         tick_us += INPUT_CYCLE_US) {
        bench->now_us = tick_us;
        for (enum input input = 0; input < INPUT_COUNT; input++) {
            if (!isnan(bench->held[input])) {
                send_value(bench, input, bench->held[input]);
            }
        }
    }
    bench->now_us = end_us;
    node_advance(&bench->node, end_us);
}

void bench_wait_ms(struct bench *bench, int64_t duration_ms)
{
    bench_wait_us(bench, duration_ms * US_PER_MS);
}

void bench_cycle_key(struct bench *bench, int64_t on_ms)
{
    bench_hold(bench, "Ignition", IGNITION_OFF);
    bench_wait_ms(bench, 1000);
    bench_hold(bench, "Ignition", IGNITION_RUN);
    bench_wait_ms(bench, on_ms);
}

int32_t bench_output(const struct bench *bench, const char *output)
{
    struct problem problem;
    enum output index;

    if (!find_output(output, &index, &problem)) {
        fail_msg("%s", problem.text);
    }
    return bench->outputs[index];
}
