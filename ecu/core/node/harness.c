#include "core/node/harness.h"

#include "core/can/signal.h"
#include "core/wiring/network.h"

/* A computer's digital input reads high above this, on the usual battery. */
#define SENSE_VOLTS 4

void harness_start(struct harness *harness, const struct profile *profile, void *storage)
{
    *harness = (struct harness){.profile = profile, .storage = storage};
    circuit_start(&harness->circuit, &profile->circuit, storage);
}

static struct driver_pin pin_of(const struct circuit_state *state, uint8_t part)
{
    const struct part *driver = &state->circuit->parts[part];
    bool on = part_is_worked(state, part);

    return (struct driver_pin){.on = on,
                               .off = !on || (driver->pwm && state->duty_percent < FULL_DUTY),
                               .on_volts = state->pulse_volts[driver->from],
                               .off_volts = state->gap_volts[driver->from]};
}

static struct pins settle(void *wiring, flag_set flags, uint8_t duty_percent)
{
    struct harness *harness = wiring;
    const struct profile *profile = harness->profile;
    const double *volts = harness->circuit.volts;
    double high_volts = in_step_with_battery(SENSE_VOLTS, battery_volts_of(&harness->circuit));
    struct pins pins = {0};

    circuit_set_duty(&harness->circuit, duty_percent);
    circuit_settle(&harness->circuit, flags);
    for (size_t i = 0; i < profile->sense_count; i++) {
        pins.sensed |= flag_if(volts[profile->senses[i].net] > high_volts, profile->senses[i].flag);
    }
    for (size_t i = 0; i < DRIVER_COUNT; i++) {
        if (profile->drivers[i] != NO_PART) {
            pins.drivers[i] = pin_of(&harness->circuit, profile->drivers[i]);
        }
    }
    return pins;
}

struct connector harness_connector(struct harness *harness)
{
    return (struct connector){harness, settle};
}

void harness_set_fault(struct harness *harness, const struct fault *fault)
{
    if (harness->profile->circuit.parts[fault->part].kind == PART_SENSOR) {
        harness->coolant_skew_degc = fault->kind == FAULT_SKEW ? fault->skew_degc : 0;
    }
    circuit_set_fault(&harness->circuit, fault->part, fault->kind);
}

double harness_sense(const struct harness *harness, enum input input, double value)
{
    bool skewed = input == INPUT_COOLANT_TEMP && harness->coolant_skew_degc != 0;

    return skewed ? without_float_noise(value + harness->coolant_skew_degc) : value;
}

void harness_show(const struct harness *harness, int32_t outputs[OUTPUTS_MAX])
{
    for (size_t output = 0; output < output_count; output++) {
        uint8_t part = harness->profile->output_parts[output];

        if (part != NO_PART) {
            outputs[output] = output_infos[output].role == SHOWS_MOTOR
                                  ? harness->circuit.percent[part]
                                  : (harness->circuit.energised & part_bit(part)) != 0;
        }
    }
}
