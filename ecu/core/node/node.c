#include "core/node/node.h"

#include <math.h>
#include <string.h>

/* Calls one callback of each observer that has it. */
#define NOTIFY(node, callback, ...)                                                                \
    for (size_t each = 0; each < (node)->observer_count; each++) {                                 \
        const struct node_observer *observer = &(node)->observers[each];                           \
                                                                                                   \
        if (observer->callback != NULL) {                                                          \
            observer->callback(observer->context, (node)->now_us, __VA_ARGS__);                    \
        }                                                                                          \
    }

/* Returns whether the sample gave the node work. */
static bool take_sample(struct node *node, enum input input, struct sample *sample)
{
    sample->value = harness_sense(&node->harness, input, sample->value);
    return control_take_sample(&node->control, input, sample, node->now_us);
}

static void take_value(struct node *node, enum input input, double value)
{
    take_sample(node, input, &(struct sample){.value = value});
}

static void start_protocol(struct node *node, enum protocol_id id)
{
    if (node->protocol_states[id] != NULL) {
        protocols[id]->start(node->protocol_states[id], node->setup, node->now_us);
    }
}

static void boot(struct node *node, const struct fault_memory *memory)
{
    const struct node_setup *setup = node->setup;
    struct control_setup control_setup = {.profile = &setup->profile,
                                          .pages = &node->pages,
                                          .connector = harness_connector(&node->harness)};

    for (size_t input = 0; input < setup->profile.input_count; input++) {
        const struct feed *feed = &setup->feeds[input];

        control_setup.bound[input] = feed->source != SOURCE_NONE;
        control_setup.timeouts_us[input] =
            feed->source == SOURCE_SIGNAL ? feed->timeout_us : NEVER_US;
    }
    control_start(&node->control, &control_setup, memory, node->now_us);
    for (enum input input = 0; input < setup->profile.input_count; input++) {
        if (setup->feeds[input].source == SOURCE_CONSTANT) {
            take_value(node, input, setup->feeds[input].constant);
        }
    }
    rx_state_clear(&node->rx);
    sensors_sample_anew(&node->sensors, node->now_us);
    node->idle_since_us = NEVER_US;
    for (enum protocol_id id = 0; id < PROTOCOL_COUNT; id++) {
        start_protocol(node, id);
    }
    node->traffic_until_us = node->now_us + KEY_OFF_SILENCE_US;
}

static void set_power(struct node *node, bool powered)
{
    if (powered && node->unpowered) {
        boot(node, &node->control.memory);
        tx_reset_counters(&node->tx);
        tx_resume(&node->tx, node->now_us);
    }
    node->unpowered = !powered;
    circuit_set_drivers_dead(&node->harness.circuit, !powered);
}

static void apply_fault(struct node *node, const struct fault *fault)
{
    if (fault->target == TARGET_PART) {
        harness_set_fault(&node->harness, fault);
    } else if (fault->target == TARGET_MESSAGE) {
        tx_set_fault(&node->tx, fault->message, fault->misbehaviour);
    } else {
        set_power(node, fault->kind == FAULT_NONE);
    }
}

static void wire_up(struct node *node, struct fault_list faults)
{
    harness_start(&node->harness, &node->setup->profile, node->harness.storage);
    circuit_calibrate(&node->harness.circuit, node->pages.in_use);
    node->unpowered = false;
    for (size_t message = 0; message < node->tx.message_count; message++) {
        tx_set_fault(&node->tx, message, (struct misbehaviour){0});
    }
    for (size_t i = 0; i < faults.count; i++) {
        apply_fault(node, &faults.items[i]);
    }
}

/* The storage of the parts that lay out their own. */
struct shares {
    struct rx_state rx;
    struct sensors sensors;
    void *tx;
    void *protocols[PROTOCOL_COUNT];
    void *circuit;
    struct calibration_pages pages;
};

static struct shares share_out(struct arena *arena, const struct node_setup *setup)
{
    struct shares shares = {.rx = rx_state_in(arena, &setup->table)};

    shares.sensors = sensors_in(arena, setup);
    shares.pages = calibration_pages_in(arena, &setup->profile);
    shares.tx = arena_take(arena, tx_storage_bytes(&setup->table, SENT_BY_NODE), 1);
    shares.circuit = arena_take(arena, circuit_storage_bytes(&setup->profile.circuit), 1);
    for (size_t i = 0; i < PROTOCOL_COUNT; i++) {
        size_t bytes = protocols[i]->state_bytes(setup);

        shares.protocols[i] = bytes > 0 ? arena_take(arena, bytes, 1) : NULL;
    }
    return shares;
}

size_t node_storage_bytes(const struct node_setup *setup)
{
    struct arena arena = {0};

    share_out(&arena, setup);
    return arena.used_bytes;
}

void node_start(struct node *node, const struct node_setup *setup, void *storage,
                const struct node_launch *launch)
{
    struct shares shares = share_out(&(struct arena){.storage = storage}, setup);
    static const struct node_launch plain;

    launch = launch != NULL ? launch : &plain;
    /* No real status is like this one, so the first is always reported. */
    *node = (struct node){.setup = setup, .reported.outputs = {-1}};
    node->rx = shares.rx;
    node->pages = shares.pages;
    calibration_pages_start(&node->pages, launch->calibration != NULL ? launch->calibration
                                                                      : setup->profile.calibration);
    memcpy(node->protocol_states, shares.protocols, sizeof shares.protocols);
    node->harness.storage = shares.circuit;
    tx_start(&node->tx, &setup->table, SENT_BY_NODE, shares.tx);
    node->sensors = shares.sensors;
    sensors_start(&node->sensors, setup, &node->tx);
    for (size_t input = 0; input < setup->profile.input_count; input++) {
        node->sends_input[input] = table_find(&setup->table, SENT_BY_NODE, input).signal != NULL;
        node->sends_inputs |= node->sends_input[input];
    }
    fault_memory_init(&node->control.memory);
    wire_up(node, launch->faults);
    boot(node, launch->memory != NULL ? launch->memory : &node->control.memory);
}

void node_add_observer(struct node *node, struct node_observer observer)
{
    node->observers[node->observer_count++] = observer;
    node->is_heard |= observer.sent != NULL;
}

static bool speaks(const struct node *node, enum protocol_id id)
{
    return node->protocol_states[id] != NULL &&
           (!(node->unpowered || node->is_asleep) || protocols[id]->feeds_the_car);
}

/* Returns whether the frame gave the node work. */
static bool take_inputs(struct node *node, const struct frame *frame)
{
    struct reception rx = {.table = &node->setup->table,
                           .from = SENT_BY_RESTBUS,
                           .frame = frame,
                           .state = &node->rx,
                           .now_us = node->now_us};
    const struct j1939_controller *j1939 = node->protocol_states[PROTOCOL_J1939];
    bool has_work = false;

    if (j1939 != NULL) {
        node->rx.j1939_address = j1939->claim.address;
    }
    while (!node->control.suspended.receiving && reception_next(&rx)) {
        if (rx.slot < SLOT_FIRST_OUTPUT && node->setup->feeds[rx.slot].source == SOURCE_SIGNAL &&
            !sensor_is_held(&node->sensors, rx.slot)) {
            has_work |= take_sample(node, rx.slot, &rx.sample);
            has_work |= node->setup->feeds[rx.slot].is_own_sensor;
            has_work |= node->sends_input[rx.slot] && rx.sample.value != node->tx.values[rx.slot];
            NOTIFY(node, sampled, rx.slot, rx.sample)
        }
    }
    if (rx.notice.kind != NOTICE_NONE) {
        NOTIFY(node, noticed, &rx.notice)
    }
    return has_work;
}

static void serve(struct node *node, enum protocol_id id, struct instant *instant)
{
    struct protocol_event event;

    do {
        protocols[id]->poll(node->protocol_states[id], &node->control, instant, &event);
        if (event.action == ACTION_SEND) {
            NOTIFY(node, sent, &event.frame, DELIVER_IN_ORDER)
        } else if (event.action == ACTION_SAMPLE) {
            NOTIFY(node, sent, &event.frame, DELIVER_IF_ROOM)
        } else if (event.action == ACTION_INPUT) {
            take_inputs(node, &event.frame);
        } else if (event.action == ACTION_TELL) {
            NOTIFY(node, noticed, &event.notice)
        } else if (event.action == ACTION_REPEAT) {
            tx_repeat(&node->tx, event.message, node->now_us);
        } else if (event.action == ACTION_RESET) {
            boot(node, &node->control.memory);
        }
    } while (event.action != ACTION_NONE);
}

static void serve_all(struct node *node, bool only_sends, struct instant *instant)
{
    for (enum protocol_id id = 0; id < PROTOCOL_COUNT; id++) {
        if (speaks(node, id) && protocols[id]->only_sends == only_sends) {
            serve(node, id, instant);
        }
    }
}

static bool lets_out(struct node *node, struct frame *frame)
{
    for (enum protocol_id id = 0; id < PROTOCOL_COUNT; id++) {
        if (speaks(node, id) && protocols[id]->lets_out != NULL &&
            !protocols[id]->lets_out(node->protocol_states[id], frame, node->now_us)) {
            return false;
        }
    }
    return true;
}

static void sample_sensors(struct node *node, struct instant *instant)
{
    for (size_t i = 0; i < node->sensors.count; i++) {
        struct sensor *sensor = &node->sensors.items[i];
        struct sample sample;

        if (sensor_sample(sensor, node->setup, &node->tx, instant, &sample)) {
            take_sample(node, sensor->input, &sample);
            NOTIFY(node, sampled, sensor->input, sample)
        }
    }
}

/* An ECU reports what its sensor reads, even where it sets a code for that. */
static void report_sensors(struct node *node, struct instant *instant)
{
    for (size_t i = 0; i < node->sensors.count; i++) {
        enum input input = node->sensors.items[i].input;
        const struct reading *reading = &node->control.readings[input];
        bool reads = reading->quality != SAMPLE_INVALID && !reading_is_lost(reading, instant);

        tx_update(&node->tx, node->setup->feeds[input].sensor_slot, reads ? reading->actual : NAN,
                  node->now_us);
    }
}

static void sleep_or_wake(struct node *node, struct instant *instant)
{
    const struct status *status = &node->control.status;
    bool was_asleep = node->is_asleep;

    track_since(&node->idle_since_us,
                !has_flag(status->flags, FLAG_KEY_ON) && status->outputs[OUTPUT_FAN1_SPEED] == 0 &&
                    status->outputs[OUTPUT_FAN2_SPEED] == 0,
                node->now_us);
    node->is_asleep = has_come(instant, node->idle_since_us + node->setup->sleep_after_us);
    if (was_asleep && !node->is_asleep) {
        tx_resume(&node->tx, node->now_us);
        start_protocol(node, PROTOCOL_J1939); /* its address may have been taken meanwhile */
        instant->wake_us = node->now_us;      /* for the protocols, whose turn is over */
    }
}

static void transmit(struct node *node, struct instant *instant)
{
    const int32_t *outputs = node->control.status.outputs;
    struct frame frame;

    if (memcmp(outputs, node->reported.outputs, sizeof node->reported.outputs) != 0) {
        for (size_t output = 0; output < output_count; output++) {
            tx_update(&node->tx, output_slot(output), outputs[output], node->now_us);
        }
    }
    if (node->unpowered || node->is_asleep) {
        return;
    }
    report_sensors(node, instant);
    for (size_t input = 0; node->sends_inputs && input < INPUTS_MAX; input++) {
        const struct reading *reading = &node->control.readings[input];

        if (node->sends_input[input]) {
            tx_update(&node->tx, input, reading_is_fresh(reading, instant) ? reading->value : NAN,
                      node->now_us);
        }
    }
    tx_send_changes(&node->tx, node->now_us);
    serve_all(node, true, instant);
    while (tx_poll(&node->tx, node->now_us, &frame)) {
        if (!node->control.suspended.sending && lets_out(node, &frame)) {
            NOTIFY(node, sent, &frame, DELIVER_NEWEST)
        } else {
            serve_all(node, true, instant);
        }
    }
    has_come(instant, node->tx.deadline_us);
}

/* All that is due at node->now_us. */
static void work(struct node *node)
{
    struct instant instant = instant_at(node->now_us);

    serve_all(node, false, &instant);
    sample_sensors(node, &instant);
    if (node_hears_all_traffic(node->setup)) {
        take_value(node, INPUT_IGNITION,
                   has_come(&instant, node->traffic_until_us) ? IGNITION_OFF : IGNITION_RUN);
    }
    if (node->wired_revision != node->pages.revision) {
        node->wired_revision = node->pages.revision;
        circuit_calibrate(&node->harness.circuit, node->pages.in_use);
    }
    (node->unpowered ? control_step_unpowered : control_step)(&node->control, &instant);
    harness_show(&node->harness, node->control.status.outputs);
    if (node->setup->sleeps) {
        sleep_or_wake(node, &instant);
    }
    /* Frames first: the bus should not wait for a line on a terminal. */
    if (node->is_heard) {
        transmit(node, &instant);
    }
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
    for (enum protocol_id id = 0; id < PROTOCOL_COUNT; id++) {
        has_work |= speaks(node, id) && protocols[id]->receive(node->protocol_states[id],
                                                               &node->control, frame, node->now_us);
    }
    if (has_work) {
        work(node);
    }
}

void node_restart(struct node *node, int64_t time_us, struct fault_list faults)
{
    node_advance(node, time_us);
    calibration_pages_start(&node->pages, node->setup->profile.calibration);
    sensors_start(&node->sensors, node->setup, &node->tx);
    wire_up(node, faults);
    boot(node, &node->control.memory);
    work(node);
}

void node_set_fault(struct node *node, int64_t time_us, const struct fault *fault)
{
    node_advance(node, time_us);
    apply_fault(node, fault);
    work(node);
}

struct calibration_error node_calibrate(struct node *node, int64_t time_us,
                                        const struct calibration_change *changes, size_t count)
{
    node_advance(node, time_us);

    struct calibration_error error = calibration_pages_change(&node->pages, changes, count);

    if (error.kind == CALIBRATION_OK) {
        calibration_pages_use(&node->pages, false);
        work(node);
    }
    return error;
}

void node_hold(struct node *node, int64_t time_us, const struct hold *hold)
{
    if (time_us > node->now_us) {
        node_advance(node, time_us);
    }
    sensors_hold(&node->sensors, node->setup, &node->tx, hold, node->now_us);
    if (hold->at_once) {
        tx_hurry(&node->tx, hold->message);
    }
    node->deadline_us = node->now_us;
}

void node_set_unplugged(struct node *node, int64_t time_us, uint8_t part, bool unplugged)
{
    node_advance(node, time_us);
    circuit_set_unplugged(&node->harness.circuit, part, unplugged);
    work(node);
}

bool node_set_jumper(struct node *node, int64_t time_us, uint8_t from_net, uint8_t to_net,
                     bool fitted)
{
    node_advance(node, time_us);
    bool had_room = circuit_set_jumper(&node->harness.circuit, from_net, to_net, fitted);

    work(node);
    return had_room;
}

void node_clear_codes(struct node *node, int64_t time_us)
{
    node_advance(node, time_us);
    if (!node->unpowered) {
        control_clear_codes(&node->control, ALL_CODES);
        work(node);
    }
}
