#include "core/control/control.h"

#include <math.h>

void control_start(struct control *control, const struct control_setup *setup,
                   const struct fault_memory *memory, int64_t now_us)
{
    control->setup = *setup;
    control->memory = *memory;
    control->mil = (struct mil){0};
    control->suspended = (struct suspension){0};
    control->status = (struct status){.flags = flag_bit(FLAG_KEY_ON)};
    for (size_t input = 0; input < control->setup.profile->input_count; input++) {
        control->readings[input] = reading_unseen(&control->setup.profile->inputs[input],
                                                  control->setup.timeouts_us[input]);
    }
    switches_start(&control->switches, control->setup.pages->in_use);
    fan_start(&control->fan, control->setup.pages->in_use);
    monitors_start(&control->monitors, control->setup.profile, control->setup.pages->in_use,
                   control->setup.bound, now_us);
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
        !reading_is_fresh(last, &instant)) {
        return false;
    }
    if (last->info->quantity == QUANTITY_STATE || last->info->role == INPUT_IS_CONTROL_WIRE) {
        return sample.value == last->value;
    }
    return !switches_would_move(&control->switches, profile, input, sample.value) &&
           (input != INPUT_COOLANT_TEMP ||
            switch_step(&profile->monitors.overheat, control->setup.pages->in_use,
                        control->monitors.overheated,
                        sample.value) == control->monitors.overheated);
}

/* Else a key signal that failed while off would keep the fan off for good. It takes a new frame:
 * an engine that runs down may well be heard for longer than its key. Returns whether it turned. */
static bool turn_stale_key(struct reading *key, enum input input, double value, int64_t now_us)
{
    struct instant instant = instant_at(now_us);
    bool turns =
        key->value < IGNITION_RUN && shows_motion(input, value) && !reading_is_fresh(key, &instant);

    if (turns) {
        key->value = IGNITION_RUN;
    }
    return turns;
}

/* A control wire's range suits the profile's battery, which a calibration may have replaced. */
static double as_on_loaded_battery(const struct control_setup *setup, double volts)
{
    return volts * (setup->profile->calibration[CAL_BATTERY_VOLTAGE] /
                    setup->pages->in_use[CAL_BATTERY_VOLTAGE]);
}

bool control_take_sample(struct control *control, enum input input, struct sample *sample,
                         int64_t now_us)
{
    /* In place: copying a sample that has only just been written stalls the processor. */
    if (sample->quality == SAMPLE_VALID) {
        const struct input_info *info = control->readings[input].info;

        sample->quality =
            quality_of_value(info, info->role == INPUT_IS_CONTROL_WIRE
                                       ? as_on_loaded_battery(&control->setup, sample->value)
                                       : sample->value);
    }
    bool routine = is_routine(control, input, *sample, now_us);

    reading_take(&control->readings[input], sample, now_us);
    if (sample->quality != SAMPLE_VALID) {
        return true;
    }
    bool ends_after_run =
        fan_take_reading(&control->fan, control->setup.profile, input, sample->value);
    bool turns_key =
        turn_stale_key(&control->readings[INPUT_IGNITION], input, sample->value, now_us);

    return !routine || ends_after_run || turns_key;
}

static uint8_t pwm_duty(const struct control *control)
{
    return has_pwm(control->setup.profile) ? control->fan.duty_percent : 0;
}

static struct pins settle(const struct control *control, flag_set flags)
{
    return control->setup.connector.settle(control->setup.connector.wiring, flags,
                                           pwm_duty(control));
}

/* Rules may sense the wiring, so the order is fixed: switches, settle, sense, rules. */
static flag_set work_fan(struct control *control, struct instant *instant)
{
    const struct profile *profile = control->setup.profile;
    dtc_set active = control->monitors.active;

    switches_step(&control->switches, profile, control->readings, active, instant);
    flag_set flags =
        control->switches.flags | flag_if((active & profile->forcing_codes) != 0, FLAG_FAILSAFE);

    flags |= settle(control, flags | control->fan.command_flags).sensed;
    fan_step(&control->fan, profile, flags, control->switches.curve_duties, instant);
    return flags | control->fan.command_flags;
}

static struct evidence gather_evidence(const struct control *control, flag_set flags,
                                       struct instant *instant)
{
    struct evidence evidence = {.readings = control->readings,
                                .ignition = control->switches.ignition,
                                .flags = flags,
                                .pins = settle(control, flags)};

    for (size_t i = 0; i < DRIVER_COUNT; i++) {
        struct driver_pin *pin = &evidence.pins.drivers[i];
        double measured_volts =
            reading_in_use(&control->readings[driver_infos[i].voltage], instant);

        /* One measurement cannot stand for both phases of PWM. */
        if (pin->on != pin->off && !isnan(measured_volts)) {
            pin->on_volts = measured_volts;
            pin->off_volts = measured_volts;
        }
    }
    return evidence;
}

/* Returns the codes that have just been stored. */
static dtc_set run_monitors(struct control *control, flag_set flags, struct instant *instant)
{
    const struct profile *profile = control->setup.profile;
    struct evidence evidence = gather_evidence(control, flags, instant);
    struct verdicts verdicts = monitors_step(&control->monitors, &evidence, instant);

    if (control->suspended.storing_codes) {
        control->suspended.unstored_verdicts |= verdicts.failed | verdicts.passed;
        return 0;
    }
    for (enum dtc dtc = 0; (verdicts.failed | verdicts.passed) >> dtc != 0; dtc++) {
        if ((verdicts.failed & dtc_bit(dtc)) != 0) {
            struct dtc_failure failure = {
                .dtc = dtc,
                .type = failure_type_of(&control->monitors, &evidence, dtc),
                .forces_fan = (profile->forcing_codes & dtc_bit(dtc)) != 0,
                .freeze_frame = control_snapshot(control, instant->now_us),
            };

            fault_memory_fail(&control->memory, &failure);
        } else if ((verdicts.passed & dtc_bit(dtc)) != 0) {
            fault_memory_pass(&control->memory, dtc);
        }
    }
    return verdicts.failed;
}

static void follow_operation_cycle(struct control *control, flag_set flags)
{
    bool key_on = has_flag(flags, FLAG_KEY_ON);

    if (key_on != has_flag(control->status.flags, FLAG_KEY_ON)) {
        (key_on ? fault_memory_begin_cycle : fault_memory_end_cycle)(&control->memory);
    }
    control->status.flags = flags;
}

static void show_codes(struct control *control, dtc_set new_codes, struct instant *instant)
{
    struct status *status = &control->status;

    status->active_codes = control->monitors.active;
    status->stored_codes = fault_memory_stored(&control->memory);
    mil_step(&control->mil, control->setup.profile, &control->memory, status->flags, instant);
    mil_show_codes(&control->mil, status->stored_codes, new_codes, instant);
}

static int32_t value_of(const struct control *control, size_t output)
{
    const struct output_info *info = &output_infos[output];
    const struct status *status = &control->status;

    switch (info->role) {
    case SHOWS_LEVEL:
        return (int32_t)control->fan.level;
    case SHOWS_DUTY:
        return pwm_duty(control);
    case SHOWS_REASON:
        return (control->fan.reasons >> info->which & 1) != 0;
    case SHOWS_FLAG:
        return has_flag(status->flags, info->which);
    case SHOWS_MIL:
        return control->mil.lit;
    case SHOWS_DTC_COUNT:
        return dtc_count(status->stored_codes);
    case SHOWS_DTC_CODE:
        return status->stored_codes != 0
                   ? control->setup.profile->dtcs[control->mil.shown_code].obd_code
                   : 0;
    default:
        return status->outputs[output];
    }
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
    control->status.hold_until_us = fan_hold_until_us(&control->fan, instant);
    show_codes(control, new_codes, instant);
    for (size_t output = 0; output < output_count; output++) {
        control->status.outputs[output] = value_of(control, output);
    }
}

void control_step_unpowered(struct control *control, struct instant *instant)
{
    control->suspended = (struct suspension){0};
    switches_step(&control->switches, control->setup.profile, control->readings, 0, instant);
    settle(control, control->switches.flags);
    control->status = (struct status){.stored_codes = fault_memory_stored(&control->memory),
                                      .flags = control->switches.flags};
}

dtc_set control_watched_codes(const struct control *control)
{
    return control->monitors.watched;
}

struct freeze_frame control_snapshot(const struct control *control, int64_t now_us)
{
    return (struct freeze_frame){
        .coolant_degc = control->readings[INPUT_COOLANT_TEMP].actual,
        .speed_kmh = control->readings[INPUT_VEHICLE_SPEED].actual,
        .engine_rpm = control->readings[INPUT_ENGINE_SPEED].actual,
        .intake_degc = control->readings[INPUT_INTAKE_AIR_TEMP].actual,
        .run_time_s = (uint32_t)(stopwatch_us(&control->fan.engine_time, now_us) / US_PER_S),
        .fan_level = (uint8_t)control->fan.level,
    };
}

void control_clear_codes(struct control *control, dtc_set codes)
{
    fault_memory_clear(&control->memory, codes);
    monitors_clear(&control->monitors, codes);
}

void control_store_codes(struct control *control, bool on)
{
    control->suspended.storing_codes = !on;
    if (on) {
        monitors_clear(&control->monitors, control->suspended.unstored_verdicts);
        control->suspended.unstored_verdicts = 0;
    }
}

enum failure_type control_failure_type(const struct control *control, enum dtc dtc, int64_t now_us)
{
    struct instant instant = instant_at(now_us);
    struct evidence evidence = gather_evidence(control, control->status.flags, &instant);

    return failure_type_of(&control->monitors, &evidence, dtc);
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
