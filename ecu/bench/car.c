#include "bench/car.h"

#include <glib.h>
#include <math.h>

#define STEP_S ((double)CAR_STEP_US / (double)US_PER_S)
#define DESIGN_AMBIENT_DEGC 30.0

/* Heat, as a multiple of an idling engine's. */
#define IDLE_HEAT 1.0
#define HEAT_PER_KMH 0.015
#define FULL_LOAD_HEAT 1.5
#define AC_HEAT 0.25
#define IDLE_WARMING_DEGC_PER_S 0.1

/* The heat that each path sheds, in the same measure, at the temperature where the fan stops. */
#define BLOCK_COOLING 0.1
#define STILL_AIR_COOLING 0.15
#define FULL_FAN_COOLING 3.0
#define RAM_AIR_COOLING_PER_KMH 0.05

#define BOILING_DEGC 135.0 /* under the pressure cap */
#define OPEN_SENSOR_DEGC (-40.0)
#define COMPRESSOR_CUT_OUT_KPA 3200.0
#define ACCELERATION_KMH_PER_S 10.0

const struct car_control_info car_control_infos[CAR_CONTROL_COUNT] = {
    [CAR_KEY] = {"key", QUANTITY_STATE, 0, 1, 1},
    [CAR_SPEED] = {"speed", QUANTITY_KMH, 0, 200, 0},
    [CAR_LOAD] = {"load", QUANTITY_PERCENT, 0, 100, 0},
    [CAR_AC] = {"ac", QUANTITY_STATE, 0, 1, 0},
    [CAR_AMBIENT] = {"ambient", QUANTITY_DEGC, -30, 50, DESIGN_AMBIENT_DEGC},
};

/* 0 up to `from`, 1 beyond `to`. */
static double ramp(double value, double from, double to)
{
    return CLAMP((value - from) / (to - from), 0, 1);
}

/* One step of a first-order lag. It ends on the target, since subnormal numbers are slow. */
static double lag(double value, double target, double time_constant_s)
{
    if (fabs(target - value) < 1e-6) {
        return target;
    }
    return value + (target - value) * (STEP_S / time_constant_s);
}

static double resting_pressure_kpa(double ambient_degc)
{
    return fmax(300 + 12 * ambient_degc, 50);
}

struct hysteresis {
    double off;
    double on;
};

/* The thresholds of the input's lowest switch, whichever way round it is written. One below the
 * A/C's resting pressure guards against a loss of refrigerant, and is none of the fan's. */
static bool find_band(const struct profile *profile, enum input input, flag_set among,
                      struct hysteresis *band)
{
    bool found = false;

    for (size_t i = 0; i < profile->switch_count; i++) {
        const struct threshold_switch *candidate = &profile->switches[i];
        double off = fmin(profile->calibration[candidate->sets.threshold],
                          profile->calibration[candidate->clears.threshold]);
        double on = fmax(profile->calibration[candidate->sets.threshold],
                         profile->calibration[candidate->clears.threshold]);

        if (candidate->input == input && (among & flag_bit(candidate->flag)) != 0 &&
            (input != INPUT_AC_PRESSURE || on > resting_pressure_kpa(DESIGN_AMBIENT_DEGC)) &&
            (!found || on < band->on)) {
            *band = (struct hysteresis){.off = off, .on = on};
            found = true;
        }
    }
    return found;
}

/* The band in which the input first starts the fan. A switch that no rule reads comes second: it
 * may work the wiring, or have some other job. */
static bool find_fan_band(const struct profile *profile, enum input input, enum reason reason,
                          struct hysteresis *band)
{
    flag_set read = 0;

    for (size_t i = 0; i < profile->rule_count; i++) {
        if (profile->rules[i].reason == reason) {
            read |= profile->rules[i].when.all_of | profile->rules[i].when.none_of;
        }
    }
    for (size_t i = 0; i < profile->curve_count; i++) {
        if (profile->curves[i].reason == reason) {
            read |= profile->curves[i].when.all_of | profile->curves[i].when.none_of;
        }
    }
    return read != 0 &&
           (find_band(profile, input, read, band) || find_band(profile, input, ~read, band));
}

static struct car_design design_for(const struct profile *profile)
{
    struct hysteresis coolant = {.off = 100, .on = 105};
    struct hysteresis pressure = {.off = 1200, .on = 1500};
    bool electric = find_fan_band(profile, INPUT_COOLANT_TEMP, REASON_COOLANT, &coolant);

    find_fan_band(profile, INPUT_AC_PRESSURE, REASON_AC, &pressure);
    return (struct car_design){
        .profile = profile,
        .fan_off_degc = CLAMP(coolant.off, 50, 120),
        .pressure_on_kpa = pressure.on,
        .pressure_off_kpa = pressure.off,
        .engine_drives_fan = !electric,
        .has_two_fans = profile->output_parts[OUTPUT_FAN2_SPEED] != NO_PART,
        .ecu_works_clutch =
            profile->has_computer && profile->output_parts[OUTPUT_AC_CLUTCH_RELAY] != NO_PART,
    };
}

void car_start(struct car *car, const struct profile *profile)
{
    *car = (struct car){
        .coolant_degc = DESIGN_AMBIENT_DEGC,
        .design = design_for(profile),
        .heat = IDLE_HEAT,
        .pressure_kpa = resting_pressure_kpa(DESIGN_AMBIENT_DEGC),
        .intake_degc = DESIGN_AMBIENT_DEGC,
    };
    for (size_t i = 0; i < CAR_CONTROL_COUNT; i++) {
        car->controls[i] = car_control_infos[i].initial;
    }
}

static bool engine_runs(const struct car *car)
{
    return car->controls[CAR_KEY] != 0;
}

static bool compressor_runs(const struct car *car)
{
    return engine_runs(car) && car->controls[CAR_AC] != 0 && !car->clutch_released;
}

/* From 0 to 1. Where there are two fans, the first has `first_share` of it. */
static double fan_airflow(const struct car *car, const int32_t outputs[OUTPUTS_MAX],
                          double first_share)
{
    double share = car->design.has_two_fans ? first_share : 1;

    return (share * outputs[OUTPUT_FAN1_SPEED] + (1 - share) * outputs[OUTPUT_FAN2_SPEED]) / 100;
}

static void step_speed(struct car *car)
{
    double target_kmh = engine_runs(car) ? car->controls[CAR_SPEED] : 0;
    double most_kmh = ACCELERATION_KMH_PER_S * STEP_S;

    car->speed_kmh = CLAMP(target_kmh, car->speed_kmh - most_kmh, car->speed_kmh + most_kmh);
}

static double engine_heat(const struct car *car)
{
    if (!engine_runs(car)) {
        return 0;
    }
    return IDLE_HEAT + HEAT_PER_KMH * car->speed_kmh +
           FULL_LOAD_HEAT * car->controls[CAR_LOAD] / 100 + (compressor_runs(car) ? AC_HEAT : 0);
}

static double radiator_cooling(const struct car *car, const int32_t outputs[OUTPUTS_MAX])
{
    double fan_off_degc = car->design.fan_off_degc;
    double thermostat = ramp(car->coolant_degc, fan_off_degc - 16, fan_off_degc - 4);
    double circulation = engine_runs(car) ? 1 : 0.2;
    double fans = fan_airflow(car, outputs, 0.7);

    if (car->design.engine_drives_fan && engine_runs(car)) {
        /* Its viscous clutch tightens with the heat. */
        fans += ramp(car->coolant_degc, fan_off_degc - 8, fan_off_degc + 4);
    }
    return thermostat * circulation *
           (STILL_AIR_COOLING + FULL_FAN_COOLING * fans + RAM_AIR_COOLING_PER_KMH * car->speed_kmh);
}

static void step_coolant(struct car *car, const int32_t outputs[OUTPUTS_MAX])
{
    double above_ambient = (car->coolant_degc - car->controls[CAR_AMBIENT]) /
                           (car->design.fan_off_degc - DESIGN_AMBIENT_DEGC);
    double shed = (BLOCK_COOLING + radiator_cooling(car, outputs)) * above_ambient;

    /* The block passes its heat on late, so the coolant still climbs a little after key-off. */
    car->heat = lag(car->heat, engine_heat(car), 20);
    car->coolant_degc += (car->heat - shed) * IDLE_WARMING_DEGC_PER_S * STEP_S;
    car->coolant_degc = MIN(car->coolant_degc, BOILING_DEGC);
}

static void step_pressure(struct car *car, const int32_t outputs[OUTPUTS_MAX])
{
    double ambient_degc = car->controls[CAR_AMBIENT];
    double target_kpa = resting_pressure_kpa(ambient_degc);

    if (compressor_runs(car)) {
        double airflow = CLAMP(fan_airflow(car, outputs, 0.5) + car->speed_kmh / 70, 0, 1);
        double still_air_kpa = 1.6 * car->design.pressure_on_kpa;
        double full_air_kpa = 0.85 * car->design.pressure_off_kpa;
        double weather = 1 + (ambient_degc - DESIGN_AMBIENT_DEGC) / 100;

        target_kpa = CLAMP(weather * (still_air_kpa + (full_air_kpa - still_air_kpa) * airflow),
                           target_kpa, COMPRESSOR_CUT_OUT_KPA);
    }
    car->pressure_kpa = lag(car->pressure_kpa, target_kpa, 25);
}

/* The air under the hood warms up when the car stands. */
static void step_intake(struct car *car)
{
    double ambient_degc = car->controls[CAR_AMBIENT];
    double soak = 0.4 / (1 + car->speed_kmh / 30);

    car->intake_degc =
        lag(car->intake_degc, ambient_degc + soak * (car->coolant_degc - ambient_degc), 30);
}

void car_step(struct car *car, const int32_t outputs[OUTPUTS_MAX])
{
    car->clutch_released = car->design.ecu_works_clutch && outputs[OUTPUT_AC_CLUTCH_RELAY] == 0;
    step_speed(car);
    step_coolant(car, outputs);
    step_pressure(car, outputs);
    step_intake(car);
}

double car_input(const struct car *car, enum input input)
{
    const struct profile *profile = car->design.profile;

    switch (input) {
    case INPUT_COOLANT_TEMP:
        return car->coolant_sensor_open ? OPEN_SENSOR_DEGC : car->coolant_degc;
    case INPUT_AC_REQUEST:
        return car->controls[CAR_AC];
    case INPUT_VEHICLE_SPEED:
        return car->speed_kmh;
    case INPUT_AC_PRESSURE:
        return car->pressure_kpa;
    case INPUT_IGNITION:
        return engine_runs(car) ? IGNITION_RUN : IGNITION_OFF;
    case INPUT_ENGINE_SPEED:
        return engine_runs(car) ? 750 + 16 * car->speed_kmh + 8 * car->controls[CAR_LOAD] : 0;
    case INPUT_INTAKE_AIR_TEMP:
        return car->intake_degc;
    default:
        return input >= builtin_input_count && input < profile->input_count
                   ? profile->inputs[input].fallback
                   : NAN;
    }
}
