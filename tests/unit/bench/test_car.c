/* The simulated car's physics, as properties that hold with the real node of every profile. */
#include <glib.h>
#include <math.h>

#include "bench/bench.h"
#include "setup/setup.h"
#include "support/storage.h"
#include "support/unit.h"

/* From the manuals, and the rulings in docs/reference/vehicles.md. 0: no electric fan answers to
 * it. */
static const struct known_vehicle {
    const char *profile;
    double fan_on_degc;
    double pressure_on_kpa;
} vehicles[] = {
    {"geo", 90, 1323},         {"geo-no-ac", 90, 0},   {"gm-3relay", 106, 1655},
    {"lumina-apv", 106, 1379}, {"truck-7.4l", 107, 0}, {"l29", 107, 1551},
    {"l31-l35", 0, 0},         {"diesel", 0, 1551},    {"l65", 107, 1551},
};

#define FOR_EACH_VEHICLE(vehicle)                                                                  \
    for (const struct known_vehicle *(vehicle) = vehicles;                                         \
         (vehicle) < vehicles + G_N_ELEMENTS(vehicles); (vehicle)++)

#define assert_for(vehicle, condition)                                                             \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg("%s: not true: %s", (vehicle)->profile, #condition);                          \
        }                                                                                          \
    } while (0)

static const int32_t fans_still[OUTPUTS_MAX] = {0};
static const int32_t fans_half[OUTPUTS_MAX] = {[OUTPUT_FAN1_SPEED] = 50, [OUTPUT_FAN2_SPEED] = 50};
static const int32_t fans_full[OUTPUTS_MAX] = {
    [OUTPUT_FAN1_SPEED] = 100, [OUTPUT_FAN2_SPEED] = 100};

static struct setup *setup;
static struct node node;
static struct bench bench;

struct trip {
    double coldest_degc;
    double hottest_degc;
    unsigned fan_starts;
    bool fan_turned;
};

static void start_with(const struct setup_request *request)
{
    struct problem problem = {0};

    if (setup != NULL) {
        bench_free(&bench);
        setup_free(setup);
    }
    setup = setup_load(request, &problem);
    if (setup == NULL) {
        fail_msg("%s", problem.text);
    }
    node_start(&node, &setup->node, storage_for(&setup->node), NULL);
    bench_start(&bench, setup, &node, NULL);

    struct step *drive = step_new(STEP_DRIVE);

    bench_act(&bench, drive);
    step_free(drive);
}

static void start(const char *profile)
{
    start_with(&(struct setup_request){.profile = profile});
}

static bool fan_turns(void)
{
    const int32_t *outputs = node.control.status.outputs;

    return outputs[OUTPUT_FAN1_SPEED] + outputs[OUTPUT_FAN2_SPEED] > 0;
}

static struct trip drive_minutes(int minutes)
{
    struct trip trip = {.coldest_degc = INFINITY, .hottest_degc = -INFINITY};
    int64_t end_us = bench.car_due_us + 60 * US_PER_S * minutes;

    while (bench.car_due_us < end_us) {
        bool turned = fan_turns();

        bench_run_until(&bench, bench.car_due_us);
        trip.coldest_degc = fmin(trip.coldest_degc, bench.car.coolant_degc);
        trip.hottest_degc = fmax(trip.hottest_degc, bench.car.coolant_degc);
        trip.fan_starts += !turned && fan_turns();
        trip.fan_turned |= fan_turns();
    }
    return trip;
}

static void start_warm(const char *profile)
{
    start(profile);
    bench.car.coolant_degc = bench.car.design.fan_off_degc;
}

/* With no node: the fans are held. */
static struct car settled(struct car car, const int32_t fans[OUTPUTS_MAX])
{
    for (int step = 0; step < 20000; step++) {
        car_step(&car, fans);
    }
    return car;
}

TEST(at_hot_idle_the_fan_cycles_around_its_thresholds)
{
    FOR_EACH_VEHICLE(vehicle)
    {
        if (vehicle->fan_on_degc == 0) {
            continue;
        }
        start_warm(vehicle->profile);
        struct trip trip = drive_minutes(15);

        assert_for(vehicle, trip.fan_starts >= 3);
        assert_for(vehicle, fabs(trip.hottest_degc - vehicle->fan_on_degc) < 0.5);
        assert_for(vehicle, trip.coldest_degc > vehicle->fan_on_degc - 20);
    }
}

TEST(the_fan_still_cycles_at_thresholds_of_the_users_own)
{
    const char *const settings[] = {"coolant_on=70", "coolant_off=65"};

    start_with(&(struct setup_request){.profile = "l29", .settings = {settings, 2}});
    struct trip trip = drive_minutes(30);

    assert_true(trip.fan_starts >= 3);
    assert_true(trip.hottest_degc < 71);
}

TEST(on_the_highway_the_fan_rests_and_the_thermostat_keeps_the_engine_warm)
{
    FOR_EACH_VEHICLE(vehicle)
    {
        start_warm(vehicle->profile);
        bench.car.controls[CAR_SPEED] = 100;
        drive_minutes(2);
        struct trip trip = drive_minutes(5);

        assert_for(vehicle, !trip.fan_turned);
        assert_for(vehicle, trip.coldest_degc > 70);
    }
}

TEST(the_compressor_raises_the_pressure_past_its_switch_and_each_fan_speed_lowers_it)
{
    FOR_EACH_VEHICLE(vehicle)
    {
        start(vehicle->profile);
        double resting_kpa = settled(bench.car, fans_still).pressure_kpa;

        bench.car.controls[CAR_AC] = 1;
        double still_kpa = settled(bench.car, fans_still).pressure_kpa;
        double half_kpa = settled(bench.car, fans_half).pressure_kpa;
        double full_kpa = settled(bench.car, fans_full).pressure_kpa;

        assert_for(vehicle, resting_kpa < full_kpa && full_kpa < half_kpa && half_kpa < still_kpa);
        assert_for(vehicle, still_kpa > vehicle->pressure_on_kpa);
        assert_for(vehicle, vehicle->pressure_on_kpa == 0 || full_kpa < vehicle->pressure_on_kpa);
    }
}

TEST(load_and_weather_heat_the_coolant_and_fans_and_wind_cool_it)
{
    start("gm-3relay");
    double base_degc = settled(bench.car, fans_half).coolant_degc;
    struct car loaded = bench.car;
    struct car summer = bench.car;
    struct car moving = bench.car;

    loaded.controls[CAR_LOAD] = 50;
    summer.controls[CAR_AMBIENT] = 45;
    moving.controls[CAR_SPEED] = 60;
    assert_true(settled(loaded, fans_half).coolant_degc > base_degc + 1);
    assert_true(settled(summer, fans_half).coolant_degc > base_degc + 1);
    assert_true(settled(bench.car, fans_still).coolant_degc > base_degc + 1);
    assert_true(settled(moving, fans_half).coolant_degc < base_degc - 1);
    assert_true(settled(bench.car, fans_full).coolant_degc < base_degc - 1);
}

TEST(a_healthy_car_sets_no_code_in_the_worst_heat_or_cold)
{
    static const double conditions[][CAR_CONTROL_COUNT] = {
        {[CAR_KEY] = 1, [CAR_LOAD] = 100, [CAR_AMBIENT] = 50},
        {[CAR_KEY] = 1, [CAR_LOAD] = 100, [CAR_AMBIENT] = 50, [CAR_AC] = 1},
        {[CAR_KEY] = 1, [CAR_LOAD] = 100, [CAR_AMBIENT] = 50, [CAR_AC] = 1, [CAR_SPEED] = 200},
        {[CAR_KEY] = 1, [CAR_AMBIENT] = -30, [CAR_AC] = 1, [CAR_SPEED] = 200},
        {[CAR_KEY] = 0, [CAR_AMBIENT] = -30},
    };

    FOR_EACH_VEHICLE(vehicle)
    {
        start_warm(vehicle->profile);
        for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++) {
            for (size_t control = 0; control < CAR_CONTROL_COUNT; control++) {
                bench.car.controls[control] = conditions[i][control];
            }
            assert_for(vehicle, drive_minutes(12).hottest_degc < 125);
            assert_for(vehicle, node.control.status.stored_codes == 0);
        }
    }
}

TEST(dead_fans_end_in_p0217_alone)
{
    FOR_EACH_VEHICLE(vehicle)
    {
        if (vehicle->fan_on_degc == 0) {
            continue;
        }
        start_warm(vehicle->profile);
        for (size_t i = 0; i < output_count; i++) {
            if (shows_part(&setup->node.profile, i, SHOWS_MOTOR)) {
                node_set_fault(&node, 0,
                               &(struct fault){.part = setup->node.profile.output_parts[i],
                                               .kind = FAULT_OPEN});
            }
        }
        assert_for(vehicle, !drive_minutes(30).fan_turned);
        assert_for(vehicle, node.control.status.stored_codes == dtc_bit(DTC_P0217));
    }
}

TEST(with_the_key_off_the_car_stops_and_cools_to_the_air_around_it)
{
    start_warm("l29");
    bench.car.controls[CAR_SPEED] = 100;
    bench.car.controls[CAR_AC] = 1;
    struct car car = settled(bench.car, fans_still);

    car.controls[CAR_KEY] = 0;
    for (int i = 0; i < 20; i++) {
        car = settled(car, fans_still);
    }
    assert_true(car_input(&car, INPUT_IGNITION) == IGNITION_OFF);
    assert_true(car_input(&car, INPUT_ENGINE_SPEED) == 0);
    assert_true(car_input(&car, INPUT_VEHICLE_SPEED) == 0);
    assert_true(fabs(car.coolant_degc - car.controls[CAR_AMBIENT]) < 1);
}

TEST(a_hot_lumina_goes_into_after_run)
{
    start_warm("lumina-apv");
    bench.car.controls[CAR_LOAD] = 100;
    bench.car.controls[CAR_AMBIENT] = 50;
    drive_minutes(6);
    bench.car.controls[CAR_KEY] = 0;
    drive_minutes(1);
    assert_int_equal(node.control.status.outputs[OUTPUT_REASON_AFTER_RUN], 1);
}

TEST(an_input_that_the_caller_withholds_is_left_alone)
{
    start("l29");
    bench.withheld_inputs = 1U << INPUT_COOLANT_TEMP;
    tx_set(&bench.restbus.tx, INPUT_COOLANT_TEMP, 110, 0);
    drive_minutes(1);
    assert_true(fan_turns());
    assert_true(bench.car.coolant_degc < 50);
}

static int free_setup(void **state)
{
    (void)state;
    bench_free(&bench);
    setup_free(setup);
    return 0;
}

TEST(the_compressor_stops_when_the_ecu_releases_its_clutch)
{
    const int32_t clutch_on[OUTPUTS_MAX] = {[OUTPUT_AC_CLUTCH_RELAY] = 1};

    start("gm-pwm");
    double resting_kpa = settled(bench.car, fans_still).pressure_kpa;

    bench.car.controls[CAR_AC] = 1;
    assert_true(settled(bench.car, clutch_on).pressure_kpa > 1100);
    assert_true(settled(bench.car, fans_still).pressure_kpa == resting_kpa);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(at_hot_idle_the_fan_cycles_around_its_thresholds),
        cmocka_unit_test(the_fan_still_cycles_at_thresholds_of_the_users_own),
        cmocka_unit_test(on_the_highway_the_fan_rests_and_the_thermostat_keeps_the_engine_warm),
        cmocka_unit_test(
            the_compressor_raises_the_pressure_past_its_switch_and_each_fan_speed_lowers_it),
        cmocka_unit_test(load_and_weather_heat_the_coolant_and_fans_and_wind_cool_it),
        cmocka_unit_test(a_healthy_car_sets_no_code_in_the_worst_heat_or_cold),
        cmocka_unit_test(dead_fans_end_in_p0217_alone),
        cmocka_unit_test(with_the_key_off_the_car_stops_and_cools_to_the_air_around_it),
        cmocka_unit_test(a_hot_lumina_goes_into_after_run),
        cmocka_unit_test(an_input_that_the_caller_withholds_is_left_alone),
        cmocka_unit_test(the_compressor_stops_when_the_ecu_releases_its_clutch),
    };

    return cmocka_run_group_tests(tests, NULL, free_setup);
}
