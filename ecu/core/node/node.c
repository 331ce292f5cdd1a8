#include "core/node/node.h"

#include <string.h>

#include "core/node/identifiers.h"

/* Calls one callback of each observer that has it. */
#define NOTIFY(node, callback, ...)                                                                \
    for (size_t each = 0; each < (node)->observer_count; each++) {                                 \
        const struct node_observer *observer = &(node)->observers[each];                           \
                                                                                                   \
        if (observer->callback != NULL) {                                                          \
            observer->callback(observer->context, (node)->now_us, __VA_ARGS__);                    \
        }                                                                                          \
    }

static void take_value(struct node *node, enum input input, double value)
{
    control_take_sample(&node->control, input, &(struct sample){SAMPLE_VALID, value}, node->now_us);
}

static void boot(struct node *node, const struct fault_memory *memory)
{
    const struct node_setup *setup = node->setup;
    struct control_setup control_setup = {.profile = &setup->profile};

    for (size_t input = 0; input < INPUT_COUNT; input++) {
        const struct input_binding *binding = &setup->plan.inputs[input];

        control_setup.bound[input] = binding->source != SOURCE_NONE;
        control_setup.timeouts_us[input] =
            binding->source == SOURCE_SIGNAL ? binding->timeout_us : NEVER_US;
    }
    control_start(&node->control, &control_setup, memory, node->now_us);
    for (size_t i = 0; i < setup->fault_count; i++) {
        control_set_fault(&node->control, &setup->faults[i]);
    }
    for (enum input input = 0; input < INPUT_COUNT; input++) {
        if (setup->plan.inputs[input].source == SOURCE_CONSTANT) {
            take_value(node, input, setup->plan.inputs[input].constant);
        }
    }
    diag_start(&node->diag, &setup->diag);
    node->traffic_until_us = node->now_us + KEY_OFF_SILENCE_US;
}

void node_start(struct node *node, const struct node_setup *setup,
                const struct fault_memory *memory)
{
    struct fault_memory empty;

    fault_memory_init(&empty);
    /* No real status is like this one, so the first is always news. */
    *node = (struct node){.setup = setup, .reported.hold_until_us = -1};
    boot(node, memory != NULL ? memory : &empty);
}

void node_add_observer(struct node *node, struct node_observer observer)
{
    node->observers[node->observer_count++] = observer;
}

static void serve_diagnostics(struct node *node, struct instant *instant)
{
    struct frame frame;
    enum diag_event event;

    while ((event = diag_poll(&node->diag, &node->control, instant, &frame)) != DIAG_IDLE) {
        if (event == DIAG_RESET) {
            boot(node, &node->control.memory);
        } else {
            NOTIFY(node, sent, &frame, DELIVER_IN_ORDER)
        }
    }
}

static void publish(struct node *node, struct instant *instant)
{
    const struct frame_plan *plan = &node->setup->plan;
    struct frame frame;

    for (size_t i = 0; i < plan->message_count; i++) {
        if (tx_scheduler_step(&node->tx_schedulers[i], &plan->messages[i],
                              node->control.status.outputs, instant, &frame)) {
            NOTIFY(node, sent, &frame, DELIVER_NEWEST)
        }
    }
}

/* All that is due at node->now_us. */
static void work(struct node *node)
{
    struct instant instant = instant_at(node->now_us);

    if (node->setup->diag.enabled) {
        serve_diagnostics(node, &instant);
    }
    if (node_hears_all_traffic(node->setup)) {
        take_value(node, INPUT_IGNITION,
                   has_come(&instant, node->traffic_until_us) ? IGNITION_OFF : IGNITION_RUN);
    }
    control_step(&node->control, &instant);
    /* Frames first: the bus should not wait for a line on a terminal. */
    publish(node, &instant);
    if (memcmp(&node->reported, &node->control.status, sizeof node->reported) != 0) {
        node->reported = node->control.status;
        NOTIFY(node, changed, &node->reported)
    }
    node->deadline_us = instant.wake_us;
}

void node_advance(struct node *node, int64_t time_us)
{
    if (time_us < node->now_us) {
        time_us = node->now_us;
    }
    while (node->deadline_us <= time_us) {
        node->now_us = node->deadline_us;
        work(node);
    }
    node->now_us = time_us;
}

/* Returns whether the frame gave the node work. */
static bool take_inputs(struct node *node, const struct frame *frame)
{
    const struct frame_plan *plan = &node->setup->plan;
    bool has_work = false;

    for (enum input input = 0; input < INPUT_COUNT; input++) {
        struct sample sample;

        if (plan->inputs[input].source == SOURCE_SIGNAL &&
            id_filter_matches(&plan->inputs[input].filter, frame) &&
            input_binding_read(&plan->inputs[input], frame, &sample)) {
            has_work |= control_take_sample(&node->control, input, &sample, node->now_us);
            NOTIFY(node, sampled, input, sample)
        }
    }
    return has_work;
}

/* Returns whether the frame turned the key on. */
static bool take_traffic(struct node *node, const struct frame *frame)
{
    if (!node_hears_all_traffic(node->setup) || frame->type == FRAME_ERROR) {
        return false;
    }
    node->traffic_until_us = node->now_us + KEY_OFF_SILENCE_US;
    return !has_flag(node->control.status.flags, FLAG_KEY_ON);
}

void node_receive(struct node *node, int64_t time_us, const struct frame *frame)
{
    node_advance(node, time_us);
    bool has_work = take_traffic(node, frame);

    has_work |= take_inputs(node, frame);
    has_work |=
        node->setup->diag.enabled && diag_receive(&node->diag, &node->control, frame, node->now_us);
    if (has_work) {
        work(node);
    }
}

void node_restart(struct node *node, int64_t time_us)
{
    node_advance(node, time_us);
    boot(node, &node->control.memory);
    work(node);
}

void node_set_fault(struct node *node, int64_t time_us, const struct fault *fault)
{
    node_advance(node, time_us);
    control_set_fault(&node->control, fault);
    work(node);
}

void node_set_unplugged(struct node *node, int64_t time_us, uint8_t part, bool unplugged)
{
    node_advance(node, time_us);
    circuit_set_unplugged(&node->control.circuit, part, unplugged);
    work(node);
}
