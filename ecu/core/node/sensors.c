#include "core/node/sensors.h"

struct sensors sensors_in(struct arena *arena, const struct node_setup *setup)
{
    struct sensors sensors = {0};

    for (size_t input = 0; input < setup->profile.input_count; input++) {
        sensors.count += setup->feeds[input].is_own_sensor;
    }
    ARENA_TAKE(arena, sensors.items, sensors.count);
    return sensors;
}

void sensors_start(struct sensors *sensors, const struct node_setup *setup, struct tx_scheduler *tx)
{
    size_t count = 0;

    for (enum input input = 0; input < setup->profile.input_count; input++) {
        if (setup->feeds[input].is_own_sensor) {
            sensors->items[count++] =
                (struct sensor){input, input_row(&setup->table, input), .due_us = NEVER_US};
        }
    }
    tx_release_all(tx);
}

void sensors_hold(struct sensors *sensors, const struct node_setup *setup, struct tx_scheduler *tx,
                  const struct hold *hold, int64_t now_us)
{
    bool is_of_signal = hold->row.slot == SLOT_CONSTANT;

    if (is_of_signal) {
        tx_force(tx, hold->message, &hold->row, hold->releases ? NULL : &hold->raw, now_us);
    }
    for (size_t i = 0; i < sensors->count; i++) {
        struct sensor *sensor = &sensors->items[i];

        if (sensor->input == hold->row.slot) {
            sensor->is_held = !hold->releases;
            sensor->raw = hold->raw;
            sensor->due_us = now_us;
        } else if (is_of_signal && setup->feeds[sensor->input].sensor_message == hold->message) {
            sensor->due_us = now_us;
        }
    }
}

void sensors_sample_anew(struct sensors *sensors, int64_t now_us)
{
    for (size_t i = 0; i < sensors->count; i++) {
        sensors->items[i].due_us = now_us;
    }
}

bool sensor_is_held(const struct sensors *sensors, enum input input)
{
    for (size_t i = 0; i < sensors->count; i++) {
        if (sensors->items[i].input == input) {
            return sensors->items[i].due_us != NEVER_US;
        }
    }
    return false;
}

/* It is read from a frame, so that a marked value or a forced validity signal counts as ever. */
bool sensor_sample(struct sensor *sensor, const struct node_setup *setup,
                   const struct tx_scheduler *tx, struct instant *instant, struct sample *sample)
{
    const struct com_signal *signal = sensor->row.signal;

    if (!has_come(instant, sensor->due_us)) {
        return false;
    }
    struct frame frame = sensor->row.message->start;

    com_signal_select(signal, &frame);
    com_signal_write(signal, 0, &frame);
    signal_write_bits(&signal->layout, frame.data, sensor->raw);
    bool has_value =
        tx_show_forced(tx, setup->feeds[sensor->input].sensor_message, signal, &frame) ||
        sensor->is_held;

    sensor->due_us = has_value ? instant->now_us + sensor->row.message->cycle_us : NEVER_US;
    has_come(instant, sensor->due_us);
    return has_value && com_signal_read(signal, &frame, sample);
}
