/* What a scan tool's fan command can and cannot do in each kind of wiring. */
#include "support/fixture.h"

static void command(struct fixture *fixture, enum fan_level level)
{
    control_command_fan(&fixture->node.control, level);
    fixture_wait_ms(fixture, 3200);
}

TEST(each_wiring_allows_its_own_levels)
{
    const struct {
        const char *profile;
        bool allowed[3];
    } cases[] = {
        {"gm-3relay", {true, true, true}},
        {"l29", {true, false, true}},
        {"geo", {true, false, true}},
        {"l31-l35", {false, false, false}},
    };

    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const struct control *control = &fixture_start(cases[i].profile)->node.control;

        for (enum fan_level level = FAN_OFF; level <= FAN_HIGH; level++) {
            assert_int_equal(control_can_command(control, level), cases[i].allowed[level]);
        }
    }
}

TEST(switches_can_be_overruled_upwards_only)
{
    struct fixture *fixture = fixture_start("diesel");

    command(fixture, FAN_HIGH);
    assert_output(fixture, "Fan1Speed", 100);
    assert_output(fixture, "ReasonService", 1);
    command(fixture, FAN_OFF);
    assert_output(fixture, "Fan1Speed", 0);
    fixture_hold(fixture, "AcPressure", 2000);
    assert_output(fixture, "FanLevel", FAN_HIGH);
    assert_output(fixture, "ReasonService", 0);
}

TEST(a_computer_drops_only_the_ac_demands_above_the_commanded_level)
{
    struct fixture *fixture = fixture_start("gm-3relay");

    fixture_hold(fixture, "AcRequest", 1);
    fixture_hold(fixture, "AcPressure", 2000);
    command(fixture, FAN_LOW);
    assert_output(fixture, "FanLevel", FAN_LOW);
    assert_output(fixture, "ReasonAc", 1);
    command(fixture, FAN_OFF);
    assert_output(fixture, "FanLevel", FAN_OFF);
    assert_output(fixture, "ReasonAc", 0);
}

TEST(key_off_ends_a_command)
{
    struct fixture *fixture = fixture_start("lumina-apv");

    command(fixture, FAN_HIGH);
    fixture_cycle_key(fixture, 1000);
    assert_output(fixture, "FanLevel", FAN_OFF);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_wiring_allows_its_own_levels),
        cmocka_unit_test(switches_can_be_overruled_upwards_only),
        cmocka_unit_test(a_computer_drops_only_the_ac_demands_above_the_commanded_level),
        cmocka_unit_test(key_off_ends_a_command),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
