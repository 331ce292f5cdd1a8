#include "core/control/control.h"

#include <math.h>

#include "core/can/signal.h"

/* A computer's digital input reads high above this. */
#define SENSE_VOLTS 4

void control_start(struct control *control, const struct control_setup *setup,
                   const struct fault_memory *memory, int64_t now_us)
{
    *control =
        (struct control){.setup = *setup, .memory = *memory, .status.flags = flag_bit(FLAG_KEY_ON)};
    for (size_t input = 0; input < INPUT_COUNT; input++) {
        control->readings[input] = reading_unseen(control->setup.timeouts_us[input]);
    }
    switches_start(&control->switches);
    fan_start(&control->fan);
    circuit_start(&control->circuit, &control->setup.profile->circuit);
    monitors_start(&control->monitors, control->setup.profile, control->setup.bound, now_us);
    fault_memory_begin_cycle(&control->memory);
}

/* A good reading after a good one, on the same side of every threshold, only puts timeouts off. */
static bool is_routine(const struct control *control, enum input input, struct sample sample,
                       int64_t now_us)
{
    const struct profile *profile = control->setup.profile;
    const struct reading *last = &control->readings[input];
    struct instant instant = instant_at(now_us);

    if (sample.quality != SAMPLE_VALID || last->quality != SAMPLE_VALID ||
        !reading_is_fresh(last, &instant) ||
        (input == INPUT_COOLANT_TEMP && control->status.outputs[OUTPUT_REASON_AFTER_RUN])) {
        return false;
    }
    if (input_infos[input].quantity == QUANTITY_STATE ||
        input_infos[input].quantity == QUANTITY_VOLTS) {
        return sample.value == last->value;
    }
    return !switches_would_move(&control->switches, profile, input, sample.value) &&
           (input != INPUT_COOLANT_TEMP ||
            switch_step(&profile->monitors.overheat, control->monitors.overheated, sample.value) ==
                control->monitors.overheated);
}

bool control_take_sample(struct control *control, enum input input, struct sample *sample,
                         int64_t now_us)
{
    bool is_coolant = input == INPUT_COOLANT_TEMP;

    if (is_coolant) {
        sample->value = without_float_noise(sample->value + control->coolant_skew_degc);
    }
    *sample = sample_checked(input, *sample);
    bool routine = is_routine(control, input, *sample, now_us);

    reading_take(&control->readings[input], *sample, now_us);
    if (is_coolant && sample->quality == SAMPLE_VALID) {
        fan_take_coolant(&control->fan, control->setup.profile, sample->value);
    }
    return !routine;
}

void control_set_fault(struct control *control, const struct fault *fault)
{
    if (control->setup.profile->circuit.parts[fault->part].kind == PART_SENSOR) {
        control->coolant_skew_degc = fault->kind == FAULT_SKEW ? fault->skew_degc : 0;
    }
    circuit_set_fault(&control->circuit, fault->part, fault->kind);
}

static flag_set sensed_flags(const struct profile *profile, const struct circuit_state *circuit)
{
    flag_set flags = 0;

    for (size_t i = 0; i < profile->sense_count; i++) {
        flags |=
            flag_if(circuit->volts[profile->senses[i].net] > SENSE_VOLTS, profile->senses[i].flag);
    }
    return flags;
}

/* Rules may sense the circuit, so the order is fixed: switches, solve, sense, rules, solve. */
static flag_set work_fan(struct control *control, struct instant *instant)
{
    const struct profile *profile = control->setup.profile;
    dtc_set active = control->monitors.active;

    switches_step(&control->switches, profile, control->readings, active, instant);
    flag_set flags =
        control->switches.flags | flag_if((active & profile->forcing_codes) != 0, FLAG_FAILSAFE);

    circuit_settle(&control->circuit, flags | control->fan.command_flags);
    flags |= sensed_flags(profile, &control->circuit);
    fan_step(&control->fan, profile, flags, instant);
    flags |= control->fan.command_flags;
    circuit_settle(&control->circuit, flags);
    return flags;
}

static struct evidence gather_evidence(const struct control *control, flag_set flags,
                                       struct instant *instant)
{
    const struct profile *profile = control->setup.profile;
    struct evidence evidence = {.readings = control->readings,
                                .ignition = control->switches.ignition};

    for (unsigned i = 0; i < DRIVER_COUNT; i++) {
        if (profile->drivers[i] != NO_PART) {
            const struct part *driver = &profile->circuit.parts[profile->drivers[i]];
            double measured_volts =
                reading_in_use(control->readings, INPUT_CONTROL1_VOLTAGE + i, instant);

            evidence.wires[i].driver_on = condition_holds(driver->when, flags);
            evidence.wires[i].volts =
                isnan(measured_volts) ? control->circuit.volts[driver->from] : measured_volts;
        }
    }
    return evidence;
}

static enum failure_type failure_type_of(enum dtc dtc, const struct evidence *evidence)
{
    for (unsigned i = 0; i < DRIVER_COUNT; i++) {
        if (dtc == wire_code(i)) {
            return evidence->wires[i].driver_on ? FAILURE_SHORT_TO_BATTERY
                                                : FAILURE_SHORT_TO_GROUND_OR_OPEN;
        }
    }
    return FAILURE_UNSPECIFIED;
}

/* Returns the codes that have just set. */
static dtc_set run_monitors(struct control *control, flag_set flags, struct instant *instant)
{
    const struct profile *profile = control->setup.profile;
    struct evidence evidence = gather_evidence(control, flags, instant);
    struct verdicts news =
        monitors_step(&control->monitors, &profile->monitors, &evidence, instant);

    for (enum dtc dtc = 0; (news.failed | news.passed) >> dtc != 0; dtc++) {
        if ((news.failed & dtc_bit(dtc)) != 0) {
            struct dtc_failure failure = {
                .dtc = dtc,
                .type = failure_type_of(dtc, &evidence),
                .forces_fan = (profile->forcing_codes & dtc_bit(dtc)) != 0,
                .freeze_frame = control_snapshot(control, instant->now_us),
            };

            fault_memory_fail(&control->memory, &failure);
        } else if ((news.passed & dtc_bit(dtc)) != 0) {
            fault_memory_pass(&control->memory, dtc);
        }
    }
    return news.failed;
}

static void follow_operation_cycle(struct control *control, flag_set flags)
{
    bool key_on = has_flag(flags, FLAG_KEY_ON);

    if (key_on != has_flag(control->status.flags, FLAG_KEY_ON)) {
        (key_on ? fault_memory_begin_cycle : fault_memory_end_cycle)(&control->memory);
    }
    control->status.flags = flags;
}

static void show_fan(struct control *control, struct instant *instant)
{
    const struct profile *profile = control->setup.profile;
    int32_t *outputs = control->status.outputs;

    outputs[OUTPUT_FAN_LEVEL] = (int32_t)control->fan.level;
    for (size_t i = 0; i < RELAY_COUNT; i++) {
        outputs[OUTPUT_RELAY1 + i] =
            profile->relays[i] != NO_PART &&
            (control->circuit.energised & part_bit(profile->relays[i])) != 0;
    }
    for (size_t i = 0; i < FAN_COUNT; i++) {
        outputs[OUTPUT_FAN1_SPEED + i] =
            profile->fans[i] != NO_PART ? control->circuit.percent[profile->fans[i]] : 0;
    }
    for (size_t i = 0; i < REASON_COUNT; i++) {
        outputs[OUTPUT_REASON_COOLANT + i] = (control->fan.reasons >> i & 1) != 0;
    }
    outputs[OUTPUT_FAILSAFE] = has_flag(control->status.flags, FLAG_FAILSAFE);
    control->status.hold_until_us = fan_hold_until_us(&control->fan, profile, instant);
}

static void show_codes(struct control *control, dtc_set new_codes, struct instant *instant)
{
    struct status *status = &control->status;
    dtc_set stored = fault_memory_stored(&control->memory);

    mil_step(&control->mil, control->setup.profile, &control->memory, status->flags, instant);
    mil_show_codes(&control->mil, stored, new_codes, instant);
    status->active_codes = control->monitors.active;
    status->stored_codes = stored;
    status->outputs[OUTPUT_MIL] = control->mil.lit;
    status->outputs[OUTPUT_DTC_CODE] =
        stored != 0 ? dtc_infos[control->mil.shown_code].obd_code : 0;
    status->outputs[OUTPUT_DTC_COUNT] = dtc_count(stored);
}

void control_step(struct control *control, struct instant *instant)
{
    dtc_set new_codes = 0;
    dtc_set acted_on;

    /* A code that sets or heals moves the fan in the same instant. */
    do {
        acted_on = control->monitors.active;
        flag_set flags = work_fan(control, instant);

        follow_operation_cycle(control, flags);
        new_codes |= run_monitors(control, flags, instant);
    } while (control->monitors.active != acted_on);
    show_fan(control, instant);
    show_codes(control, new_codes, instant);
}

dtc_set control_watched_codes(const struct control *control)
{
    return control->monitors.watched;
}

struct freeze_frame control_snapshot(const struct control *control, int64_t now_us)
{
    return (struct freeze_frame){
        .coolant_degc = control->readings[INPUT_COOLANT_TEMP].value,
        .speed_kmh = control->readings[INPUT_VEHICLE_SPEED].value,
        .engine_rpm = control->readings[INPUT_ENGINE_SPEED].value,
        .intake_degc = control->readings[INPUT_INTAKE_AIR_TEMP].value,
        .run_time_s = (uint32_t)(stopwatch_us(&control->fan.engine_time, now_us) / US_PER_S),
        .fan_level = (uint8_t)control->fan.level,
    };
}

void control_clear_codes(struct control *control, dtc_set codes)
{
    fault_memory_clear(&control->memory, codes);
    monitors_clear(&control->monitors, codes);
}

bool control_can_command(const struct control *control, enum fan_level level)
{
    return can_command(control->setup.profile, level);
}

void control_command_fan(struct control *control, enum fan_level level)
{
    control->fan.overridden = true;
    control->fan.override_level = level;
}

void control_release_fan(struct control *control)
{
    control->fan.overridden = false;
}
