/* Each threshold of each vehicle from both sides, one step of the signal apart. The numbers are the
 * manuals' and the assumed ones of docs/reference/vehicles.md. 1 psi is 6.894757 kPa. */
#include <string.h>

#include "support/fixture.h"

struct band {
    const char *input;
    double still_off; /* rising */
    double on;
    double still_on; /* falling */
    double off;
};

/* Long enough for any timer to run out. */
static int32_t settled_level(struct fixture *fixture, const char *input, double value)
{
    fixture_hold(fixture, input, value);
    fixture_wait_ms(fixture, fixture->node.pages.in_use[CAL_MIN_ON_TIME] > 0 ? 51000 : 4100);
    return fixture_output(fixture, "FanLevel");
}

static void assert_band(struct fixture *fixture, struct band band, int32_t off_level,
                        int32_t on_level)
{
    assert_int_equal(settled_level(fixture, band.input, band.still_off), off_level);
    assert_int_equal(settled_level(fixture, band.input, band.on), on_level);
    assert_int_equal(settled_level(fixture, band.input, band.still_on), on_level);
    assert_int_equal(settled_level(fixture, band.input, band.off), off_level);
    assert_int_equal(settled_level(fixture, band.input, band.still_off), off_level);
}

static struct fixture *with_ac(const char *profile, double speed_kmh, double pressure_kpa)
{
    struct fixture *fixture = fixture_start(profile);

    fixture_hold(fixture, "VehicleSpeed", speed_kmh);
    fixture_hold(fixture, "AcPressure", pressure_kpa);
    fixture_hold(fixture, "AcRequest", 1);
    return fixture;
}

static const struct band coolant_90_83 = {"CoolantTemp", 89.9, 90, 83.1, 83};
static const struct band coolant_107_103 = {"CoolantTemp", 107, 107.1, 103.1, 103};
static const struct band pressure_225_180_psi = {"AcPressure", 1551, 1552, 1242, 1241};
static const struct band ram_air = {"VehicleSpeed", 56, 56.1, 48, 47.9};

TEST(geo_runs_from_90_until_83_degrees)
{
    assert_band(fixture_start("geo"), coolant_90_83, FAN_OFF, FAN_HIGH);
    assert_band(fixture_start("geo-no-ac"), coolant_90_83, FAN_OFF, FAN_HIGH);
}

TEST(geo_goes_to_full_speed_above_1323_until_below_980_kpa)
{
    assert_band(with_ac("geo", 0, 0), (struct band){"AcPressure", 1323, 1324, 980, 979}, FAN_LOW,
                FAN_HIGH);
}

TEST(gm_3relay_has_a_coolant_band_for_each_speed)
{
    struct fixture *fixture = fixture_start("gm-3relay");

    assert_band(fixture, (struct band){"CoolantTemp", 106, 106.1, 102.1, 102}, FAN_OFF, FAN_LOW);
    assert_band(fixture, (struct band){"CoolantTemp", 112, 112.1, 106.1, 106}, FAN_LOW, FAN_HIGH);
}

TEST(gm_3relay_runs_high_above_240_until_200_psi_at_any_speed)
{
    assert_band(with_ac("gm-3relay", 100, 0), (struct band){"AcPressure", 1654, 1655, 1379, 1378},
                FAN_OFF, FAN_HIGH);
}

TEST(lumina_runs_above_106_until_99_degrees)
{
    assert_band(fixture_start("lumina-apv"), (struct band){"CoolantTemp", 106, 106.1, 99.1, 99},
                FAN_OFF, FAN_HIGH);
}

TEST(lumina_runs_above_200_until_160_psi_at_any_speed)
{
    assert_band(with_ac("lumina-apv", 100, 0), (struct band){"AcPressure", 1378, 1379, 1104, 1103},
                FAN_OFF, FAN_HIGH);
}

TEST(the_trucks_run_above_107_until_103_degrees)
{
    assert_band(fixture_start("truck-7.4l"), coolant_107_103, FAN_OFF, FAN_HIGH);
    assert_band(fixture_start("l29"), coolant_107_103, FAN_OFF, FAN_HIGH);
    assert_band(fixture_start("l65"), coolant_107_103, FAN_OFF, FAN_HIGH);
}

TEST(the_trucks_run_above_225_until_180_psi)
{
    assert_band(with_ac("l29", 0, 0), pressure_225_180_psi, FAN_OFF, FAN_HIGH);
    assert_band(with_ac("diesel", 100, 0), pressure_225_180_psi, FAN_OFF, FAN_HIGH);
    assert_band(with_ac("l65", 100, 0), pressure_225_180_psi, FAN_OFF, FAN_HIGH);
}

/* Whole kilopascals never hit a threshold in psi, so here the signal counts in psi. */
static void assert_psi_band(const char *profile, double speed_kmh, double on_psi, double off_psi)
{
    const double kpa = 6.894757;
    struct fixture *fixture = with_ac(profile, speed_kmh, 0);

    ((struct com_signal *)input_row(&fixture->setup->node.table, INPUT_AC_PRESSURE).signal)
        ->layout.factor = kpa;
    assert_band(fixture,
                (struct band){"AcPressure", on_psi * kpa, (on_psi + 1) * kpa, (off_psi + 1) * kpa,
                              off_psi * kpa},
                FAN_OFF, FAN_HIGH);
}

TEST(a_threshold_in_psi_is_exact)
{
    assert_psi_band("gm-3relay", 100, 240, 200);
    assert_psi_band("lumina-apv", 100, 200, 160);
    assert_psi_band("l29", 0, 225, 180);
    assert_psi_band("diesel", 0, 225, 180);
    assert_psi_band("l65", 0, 225, 180);
}

TEST(ram_air_cancels_the_ac_above_56_until_below_48_kmh)
{
    assert_band(with_ac("gm-3relay", 0, 900), ram_air, FAN_LOW, FAN_OFF);
    assert_band(with_ac("lumina-apv", 0, 900), ram_air, FAN_HIGH, FAN_OFF);
    assert_band(with_ac("l29", 0, 1600), ram_air, FAN_HIGH, FAN_OFF);
}

TEST(the_diesel_and_the_l31_ignore_coolant)
{
    assert_int_equal(settled_level(fixture_start("diesel"), "CoolantTemp", 149), FAN_OFF);
    assert_int_equal(settled_level(fixture_start("l31-l35"), "CoolantTemp", 149), FAN_OFF);
}

TEST(cars_without_a_pressure_switch_ignore_the_ac)
{
    assert_int_equal(settled_level(with_ac("geo-no-ac", 0, 0), "AcPressure", 4000), FAN_OFF);
    assert_int_equal(settled_level(with_ac("truck-7.4l", 0, 0), "AcPressure", 4000), FAN_OFF);
    assert_int_equal(settled_level(with_ac("l31-l35", 0, 0), "AcPressure", 4000), FAN_OFF);
}

/* A threshold moved to just under and onto the assumed pressure shows what that is. */
static void assert_assumed_pressure(const char *profile, const char *just_under,
                                    const char *exactly)
{
    for (int32_t trips = 0; trips <= 1; trips++) {
        const char *settings[] = {trips ? just_under : exactly, "pressure_off=100 kPa"};
        struct fixture *fixture = fixture_launch(&(struct setup_request){.profile = profile,
                                                                         .settings = {settings, 2},
                                                                         .no_timeouts = true},
                                                 NULL);

        fixture_hold(fixture, "VehicleSpeed", strcmp(profile, "l29") == 0 ? 0 : 100);
        assert_int_equal(settled_level(fixture, "AcRequest", 1) == FAN_HIGH, trips);
    }
}

TEST(each_car_assumes_its_own_pressure_until_it_hears_one)
{
    assert_assumed_pressure("geo", "pressure_on=899 kPa", "pressure_on=900 kPa");
    assert_assumed_pressure("gm-3relay", "pressure_on=899 kPa", "pressure_on=900 kPa");
    assert_assumed_pressure("lumina-apv", "pressure_on=899 kPa", "pressure_on=900 kPa");
    assert_assumed_pressure("l29", "pressure_on=1599 kPa", "pressure_on=1600 kPa");
    assert_assumed_pressure("diesel", "pressure_on=1599 kPa", "pressure_on=1600 kPa");
    assert_assumed_pressure("l65", "pressure_on=1599 kPa", "pressure_on=1600 kPa");
}

TEST(the_luminas_low_pressure_switch_opens_below_170_until_above_310)
{
    struct fixture *fixture = fixture_start("lumina-apv");
    const double cases[][2] = {{170, 1}, {169, 0}, {310, 0}, {311, 1}};

    fixture_hold(fixture, "AcRequest", 1);
    assert_output(fixture, "ReasonAc", 1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        fixture_hold(fixture, "AcPressure", cases[i][0]);
        assert_output(fixture, "ReasonAc", cases[i][1]);
    }
}

TEST(a_falling_switch_with_one_threshold_clears_at_that_threshold)
{
    struct fixture *fixture = fixture_start(fixture_profile(
        "[switches]\nslow = VehicleSpeed < 50 km/h\n[high]\nac = slow\n[failsafe]\ncodes = none\n"
        "[wiring]\nF = fuse battery a\nS = switch a b when slow\nM = motor b ground as Fan1\n"));

    fixture_hold(fixture, "VehicleSpeed", 49.9);
    assert_output(fixture, "Fan1Speed", 100);
    fixture_hold(fixture, "VehicleSpeed", 50);
    assert_output(fixture, "Fan1Speed", 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(geo_runs_from_90_until_83_degrees),
        cmocka_unit_test(geo_goes_to_full_speed_above_1323_until_below_980_kpa),
        cmocka_unit_test(gm_3relay_has_a_coolant_band_for_each_speed),
        cmocka_unit_test(gm_3relay_runs_high_above_240_until_200_psi_at_any_speed),
        cmocka_unit_test(lumina_runs_above_106_until_99_degrees),
        cmocka_unit_test(lumina_runs_above_200_until_160_psi_at_any_speed),
        cmocka_unit_test(the_trucks_run_above_107_until_103_degrees),
        cmocka_unit_test(the_trucks_run_above_225_until_180_psi),
        cmocka_unit_test(a_threshold_in_psi_is_exact),
        cmocka_unit_test(ram_air_cancels_the_ac_above_56_until_below_48_kmh),
        cmocka_unit_test(the_diesel_and_the_l31_ignore_coolant),
        cmocka_unit_test(cars_without_a_pressure_switch_ignore_the_ac),
        cmocka_unit_test(each_car_assumes_its_own_pressure_until_it_hears_one),
        cmocka_unit_test(the_luminas_low_pressure_switch_opens_below_170_until_above_310),
        cmocka_unit_test(a_falling_switch_with_one_threshold_clears_at_that_threshold),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
