/* When each trouble code sets and heals, and what it does to the fan. */
#include <math.h>

#include "support/fixture.h"

#define assert_sets_after_ms(fixture, duration_ms, codes)                                          \
    do {                                                                                           \
        fixture_wait_ms(fixture, (duration_ms)-1);                                                 \
        assert_active_codes(fixture, 0);                                                           \
        fixture_wait_ms(fixture, 1);                                                               \
        assert_active_codes(fixture, codes);                                                       \
    } while (0)

static struct fixture *silent_fixture(const char *profile)
{
    return fixture_launch(&(struct setup_request){.profile = profile}, NULL);
}

TEST(coolant_is_lost_after_1_second_and_heals_after_5)
{
    struct fixture *fixture = fixture_start("lumina-apv");

    fixture_wait_ms(fixture, 37);
    fixture_send(fixture, "CoolantTemp", 70);
    fixture_stop(fixture, "CoolantTemp");
    assert_sets_after_ms(fixture, 1000, dtc_bit(DTC_U0100));
    assert_output(fixture, "Fan1Speed", 100);
    assert_output(fixture, "ReasonDtc", 1);
    assert_output(fixture, "Mil", 1);
    assert_output(fixture, "DtcCode", 0xC100);
    assert_int_equal(fixture->node.control.status.stored_codes, dtc_bit(DTC_U0100));
    fixture_wait_ms(fixture, 9000);
    fixture_hold(fixture, "CoolantTemp", 70);
    assert_change_after_ms(fixture, 5000, "Failsafe", 1, 0);
    assert_output(fixture, "Fan1Speed", 0);
    assert_output(fixture, "DtcCount", 1);
}

TEST(one_bad_frame_starts_the_healing_over)
{
    struct fixture *fixture = fixture_start("lumina-apv");

    fixture_hold(fixture, "CoolantTemp", 150);
    fixture_wait_ms(fixture, 1000);
    fixture_hold(fixture, "CoolantTemp", 70);
    fixture_wait_ms(fixture, 4000);
    fixture_send(fixture, "CoolantTemp", 150);
    fixture_send(fixture, "CoolantTemp", 70);
    assert_change_after_ms(fixture, 5000, "Failsafe", 1, 0);
}

TEST(what_a_vehicle_watches_is_lost_3_seconds_after_launch)
{
    const dtc_set coolant = dtc_bit(DTC_U0100);
    const dtc_set ac = coolant | dtc_bit(DTC_U0164);
    const dtc_set speed = ac | dtc_bit(DTC_U0121);
    const struct {
        const char *profile;
        dtc_set codes;
        int32_t fan_percent;
    } cases[] = {
        {"geo", ac, 100},
        {"geo-no-ac", coolant, 100},
        {"gm-3relay", speed, 100},
        {"lumina-apv", speed, 100},
        {"truck-7.4l", coolant, 100},
        {"l29", speed, 100},
        {"l31-l35", coolant, 0},
        {"diesel", ac, 0},
        {"l65", ac, 100},
    };

    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct fixture *fixture = silent_fixture(cases[i].profile);

        assert_sets_after_ms(fixture, 3000, cases[i].codes);
        assert_output(fixture, "Fan1Speed", cases[i].fan_percent);
        assert_output(fixture, "Mil", cases[i].fan_percent > 0);
    }
}

TEST(each_range_has_its_code_and_only_coolant_forces_the_fan)
{
    const struct {
        const char *input;
        double valid;
        double invalid;
        enum dtc dtc;
        int32_t failsafe;
    } cases[] = {
        {"CoolantTemp", 149, 149.1, DTC_P0117, 1},  {"CoolantTemp", -39, -39.1, DTC_P0118, 1},
        {"VehicleSpeed", 300, 300.1, DTC_P0500, 0}, {"AcRequest", 1, 2, DTC_U0424, 0},
        {"AcPressure", 4000, 4001, DTC_P0530, 0},
    };

    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct fixture *fixture = fixture_start("l29");

        fixture_hold(fixture, cases[i].input, cases[i].valid);
        fixture_wait_ms(fixture, 1537);
        fixture_hold(fixture, cases[i].input, cases[i].invalid);
        assert_sets_after_ms(fixture, 1000, dtc_bit(cases[i].dtc));
        assert_output(fixture, "Failsafe", cases[i].failsafe);
    }
}

TEST(every_coolant_code_forces_every_fan_that_depends_on_coolant)
{
    const char *const profiles[] = {"geo",        "geo-no-ac", "gm-3relay", "lumina-apv",
                                    "truck-7.4l", "l29",       "l65"};
    const char *const frames[] = {"6E0#", "6E0#0000", "6E0#09C4", "6E0#0708"};
    const enum dtc codes[] = {DTC_P0115, DTC_P0118, DTC_P0117, DTC_P0217};

    for (size_t i = 0; i < sizeof profiles / sizeof profiles[0] * 4; i++) {
        struct fixture *fixture = fixture_launch(
            &(struct setup_request){.profile = profiles[i / 4], .no_timeouts = true}, NULL);

        fixture_receive(fixture, frames[i % 4]);
        fixture_wait_ms(fixture, 8000);
        assert_active_codes(fixture, dtc_bit(codes[i % 4]));
        assert_output(fixture, "Failsafe", 1);
        assert_output(fixture, "Fan1Speed", 100);
    }
}

TEST(an_invalid_value_is_never_used)
{
    struct fixture *fixture = fixture_start("truck-7.4l");

    fixture_hold(fixture, "CoolantTemp", 180);
    assert_output(fixture, "Relay1", 0);
    fixture_hold(fixture, "CoolantTemp", 110);
    fixture_hold(fixture, "CoolantTemp", -45);
    assert_output(fixture, "Relay1", 1);
}

static struct fixture *invalid_for_600_ms_then_good_for(int64_t good_ms)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_hold(fixture, "CoolantTemp", 180);
    fixture_wait_ms(fixture, 600);
    fixture_hold(fixture, "CoolantTemp", 70);
    fixture_wait_ms(fixture, good_ms);
    fixture_hold(fixture, "CoolantTemp", -45);
    return fixture;
}

TEST(time_spent_invalid_adds_up_until_a_whole_second_is_good)
{
    struct fixture *fixture = invalid_for_600_ms_then_good_for(999);

    assert_sets_after_ms(fixture, 400, dtc_bit(DTC_P0118));
    fixture = invalid_for_600_ms_then_good_for(1000);
    assert_sets_after_ms(fixture, 1000, dtc_bit(DTC_P0118));
}

TEST(being_lost_wins_a_tie_and_ends_being_invalid)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_stop(fixture, "CoolantTemp");
    fixture_send(fixture, "CoolantTemp", 180);
    assert_sets_after_ms(fixture, 1000, dtc_bit(DTC_U0100));
    fixture_hold(fixture, "CoolantTemp", 180);
    assert_change_after_ms(fixture, 1000, "DtcCount", 1, 2);
}

TEST(overheating_sets_after_5_seconds_above_125_degrees_and_holds_until_120)
{
    struct fixture *fixture = fixture_start("lumina-apv");

    fixture_hold(fixture, "CoolantTemp", 125);
    fixture_wait_ms(fixture, 6037);
    fixture_hold(fixture, "CoolantTemp", 125.1);
    fixture_hold(fixture, "CoolantTemp", 120.1);
    assert_sets_after_ms(fixture, 5000, dtc_bit(DTC_P0217));
    fixture_wait_ms(fixture, 6000);
    fixture_hold(fixture, "CoolantTemp", 120);
    assert_change_after_ms(fixture, 5000, "Failsafe", 1, 0);
}

TEST(a_stale_hot_reading_is_no_overheating)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_stop(fixture, "CoolantTemp");
    fixture_send(fixture, "CoolantTemp", 130);
    fixture_wait_ms(fixture, 10000);
    assert_active_codes(fixture, dtc_bit(DTC_U0100));
    assert_output(fixture, "ReasonCoolant", 1);
}

TEST(a_control_wire_that_is_low_with_its_driver_off_holds_its_code_until_key_off)
{
    const struct {
        const char *profile;
        const char *wire;
        enum dtc dtc;
    } cases[] = {
        {"gm-3relay", "Control circuit 1", DTC_P0480},
        {"gm-3relay", "Control circuit 2", DTC_P0481},
        {"lumina-apv", "Circuit 335", DTC_P0480},
        {"l29", "Control wire", DTC_P0480},
    };

    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct fixture *fixture = fixture_start(cases[i].profile);

        fixture_wait_ms(fixture, 37);
        fixture_fault(fixture, cases[i].wire, "open");
        assert_sets_after_ms(fixture, 1000, dtc_bit(cases[i].dtc));
        fixture_fault(fixture, cases[i].wire, "ok");
        fixture_wait_ms(fixture, 10000);
        assert_output(fixture, "Failsafe", 1);
        fixture_cycle_key(fixture, 5000);
        assert_active_codes(fixture, 0);
    }
}

TEST(a_control_wire_shorted_to_battery_shows_only_with_its_driver_on)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_fault(fixture, "Control wire", "short-to-battery");
    fixture_wait_ms(fixture, 5000);
    fixture_hold(fixture, "CoolantTemp", 110);
    assert_sets_after_ms(fixture, 1000, dtc_bit(DTC_P0480));
    assert_output(fixture, "Relay1", 0);
}

TEST(a_measured_control_voltage_replaces_the_circuits_own_while_it_is_fresh)
{
    struct fixture *fixture = fixture_start("gm-3relay");

    fixture_hold(fixture, "Control2Voltage", 4);
    fixture_hold(fixture, "Control1Voltage", 4);
    fixture_wait_ms(fixture, 2000);
    fixture_hold(fixture, "CoolantTemp", 108);
    fixture_wait_ms(fixture, 2000);
    fixture_hold(fixture, "Control1Voltage", 4.01);
    assert_sets_after_ms(fixture, 1000, dtc_bit(DTC_P0480));

    fixture = fixture_start("gm-3relay");
    fixture_hold(fixture, "Control1Voltage", 12);
    fixture_hold(fixture, "Control2Voltage", 3.99);
    assert_sets_after_ms(fixture, 1000, dtc_bit(DTC_P0481));

    fixture = fixture_start("gm-3relay");
    fixture_send(fixture, "Control1Voltage", 0); /* and so the other, in the same frame */
    fixture_wait_ms(fixture, 5000);
    assert_active_codes(fixture, 0);
}

TEST(switch_only_vehicles_watch_no_control_wire)
{
    struct fixture *fixture = fixture_start("truck-7.4l");

    fixture_fault(fixture, "Dark Green wire", "open");
    fixture_hold(fixture, "Control1Voltage", 0);
    fixture_wait_ms(fixture, 5000);
    assert_active_codes(fixture, 0);
}

TEST(monitors_pause_with_the_key_off_and_for_3_seconds_after_it_turns)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_hold(fixture, "Ignition", IGNITION_ACCESSORY);
    fixture_stop(fixture, "CoolantTemp");
    fixture_wait_ms(fixture, 10037);
    fixture_hold(fixture, "Ignition", IGNITION_START);
    fixture_wait_ms(fixture, 2000);
    fixture_hold(fixture, "Ignition", IGNITION_RUN);
    assert_sets_after_ms(fixture, 3000, dtc_bit(DTC_U0100));
}

static void assert_timer_restarts(struct fixture *fixture, int64_t timer_ms, enum dtc dtc)
{
    fixture_wait_ms(fixture, 900);
    fixture_hold(fixture, "Ignition", IGNITION_START);
    assert_sets_after_ms(fixture, 3000 + timer_ms, dtc_bit(dtc));
}

TEST(timers_start_afresh_after_a_pause)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_hold(fixture, "CoolantTemp", 180);
    assert_timer_restarts(fixture, 1000, DTC_P0117);
    fixture_hold(fixture, "CoolantTemp", 70);
    fixture_wait_ms(fixture, 4000);
    fixture_hold(fixture, "Ignition", IGNITION_RUN);
    assert_change_after_ms(fixture, 3000 + 5000, "Failsafe", 1, 0);

    fixture = fixture_start("l29");
    fixture_hold(fixture, "CoolantTemp", 130);
    assert_timer_restarts(fixture, 5000, DTC_P0217);

    fixture = fixture_start("l29");
    fixture_fault(fixture, "Control wire", "open");
    assert_timer_restarts(fixture, 1000, DTC_P0480);
}

TEST(key_off_ends_the_failsafe_and_a_lasting_fault_sets_again)
{
    struct fixture *fixture = silent_fixture("truck-7.4l");

    fixture_wait_ms(fixture, 3000);
    fixture_hold(fixture, "Ignition", IGNITION_OFF);
    assert_output(fixture, "Failsafe", 0);
    assert_output(fixture, "DtcCount", 1);
    fixture_hold(fixture, "Ignition", IGNITION_RUN);
    assert_sets_after_ms(fixture, 3000, dtc_bit(DTC_U0100));
}

static dtc_set untested_codes(const struct fixture *fixture)
{
    return fault_memory_matching(&fixture->node.control.memory, DTC_UNTESTED_THIS_CYCLE) &
           control_watched_codes(&fixture->node.control);
}

TEST(a_monitor_with_nothing_to_judge_by_passes_nothing)
{
    struct fixture *fixture = silent_fixture("truck-7.4l");

    fixture_wait_ms(fixture, 10000);
    assert_int_equal(untested_codes(fixture), dtc_bit(DTC_P0115) | dtc_bit(DTC_P0117) |
                                                  dtc_bit(DTC_P0118) | dtc_bit(DTC_P0217));
}

TEST(each_verdict_is_given_once_a_cycle)
{
    struct fixture *fixture = fixture_start("truck-7.4l");
    struct dtc_record *record = &fixture->node.control.memory.records[DTC_P0115];

    assert_int_equal(untested_codes(fixture), 0);
    /* A second pass would wipe this mark. */
    record->status = DTC_UNTESTED_THIS_CYCLE;
    fixture_hold(fixture, "CoolantTemp", 130);
    fixture_wait_ms(fixture, 7000);
    assert_int_equal(record->status, DTC_UNTESTED_THIS_CYCLE);

    fixture_stop(fixture, "CoolantTemp");
    fixture_send(fixture, "Ignition", IGNITION_OFF);
    fixture_send(fixture, "Ignition", IGNITION_RUN);
    for (int frame = 0; frame < 50; frame++) {
        fixture_receive(fixture, "6E0#");
        fixture_wait_ms(fixture, 100);
    }
    assert_int_equal(record->occurrences, 1);
}

TEST(a_clear_gives_a_control_wire_a_whole_new_trial)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_fault(fixture, "Control wire", "open");
    fixture_wait_ms(fixture, 599);
    control_clear_codes(&fixture->node.control, ALL_CODES);
    fixture_wait_ms(fixture, 1);
    assert_sets_after_ms(fixture, 1000, dtc_bit(DTC_P0480));
}

TEST(stored_codes_take_turns_and_a_new_one_comes_first)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_stop(fixture, "VehicleSpeed");
    fixture_stop(fixture, "AcRequest");
    assert_change_after_ms(fixture, 1000, "DtcCode", 0, 0xC121);
    assert_change_after_ms(fixture, 1000, "DtcCode", 0xC121, 0xC164);
    fixture_wait_ms(fixture, 499);
    fixture_hold(fixture, "CoolantTemp", 180);
    assert_change_after_ms(fixture, 501, "DtcCode", 0xC164, 0xC121);
    assert_change_after_ms(fixture, 499, "DtcCode", 0xC121, 0x0117);
    assert_output(fixture, "DtcCount", 3);
    assert_change_after_ms(fixture, 501, "DtcCode", 0x0117, 0xC121);
}

TEST(every_code_gets_its_turn_in_order_with_no_frame_to_wake_the_node)
{
    struct mil mil = {0};
    struct instant instant = instant_at(0);

    mil_show_codes(&mil, ALL_CODES, ALL_CODES, &instant);
    for (unsigned turn = 0; turn <= DTCS_MAX; turn++) {
        assert_int_equal(mil.shown_code, turn % DTCS_MAX);
        assert_int_equal(instant.wake_us, (turn + 1) * US_PER_S);
        instant = instant_at(instant.wake_us);
        mil_show_codes(&mil, ALL_CODES, 0, &instant);
    }
    mil_show_codes(&mil, dtc_bit(DTC_P0530), 0, &instant);
    assert_int_equal(mil.shown_code, DTC_P0530);
}

TEST(a_clear_does_not_put_off_the_healing)
{
    struct fixture *fixture = fixture_start("lumina-apv");

    fixture_hold(fixture, "CoolantTemp", 180);
    fixture_wait_ms(fixture, 1000);
    fixture_hold(fixture, "CoolantTemp", 70);
    fixture_wait_ms(fixture, 2000);
    control_clear_codes(&fixture->node.control, ALL_CODES);
    assert_change_after_ms(fixture, 3000, "Failsafe", 1, 0);
    assert_output(fixture, "DtcCount", 0);
}

TEST(a_code_that_sets_late_in_a_second_is_shown_for_the_next_one_too)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_stop(fixture, "VehicleSpeed");
    fixture_wait_ms(fixture, 500);
    fixture_hold(fixture, "CoolantTemp", 180);
    fixture_wait_ms(fixture, 1000);
    assert_change_after_ms(fixture, 1500, "DtcCode", 0x0117, 0xC121);
}

/* Returns the time from the fault until the failsafe, with a turn of the key at each period. */
static int64_t failsafe_after_ms(double coolant_degc, int64_t first_turn_ms, int64_t period_ms)
{
    struct fixture *fixture = fixture_start("l29");
    int64_t waited_ms = 0;

    fixture->held[INPUT_COOLANT_TEMP] = coolant_degc;
    for (int turns = 0; fixture_output(fixture, "Failsafe") == 0 && waited_ms < 30000;) {
        fixture_wait_ms(fixture, 100);
        waited_ms += 100;
        if (waited_ms == first_turn_ms + turns * period_ms) {
            fixture_hold(fixture, "Ignition", turns++ % 2 == 0 ? IGNITION_START : IGNITION_RUN);
        }
    }
    return waited_ms;
}

TEST(turns_between_run_and_start_put_a_coolant_code_off_by_10_seconds_at_most)
{
    const double faults_degc[] = {NAN, -45, 130};

    for (size_t i = 0; i < G_N_ELEMENTS(faults_degc); i++) {
        int64_t undisturbed_ms = failsafe_after_ms(faults_degc[i], 0, 0);

        for (int64_t period_ms = 200; period_ms < 8000; period_ms += 600) {
            assert_in_range(failsafe_after_ms(faults_degc[i], 500, period_ms), undisturbed_ms + 1,
                            undisturbed_ms + 10000);
        }
    }
    /* Lost at 1 s. A turn at 7 s is the last to pause the monitors. */
    assert_int_equal(failsafe_after_ms(NAN, 500, 1300), 10000);
    assert_int_equal(failsafe_after_ms(NAN, 600, 1300), 8800);
}

static void turn_key_for_8_seconds(struct fixture *fixture)
{
    for (int turn = 0; turn < 4; turn++) {
        fixture_hold(fixture, "Ignition", turn % 2 == 0 ? IGNITION_START : IGNITION_RUN);
        fixture_wait_ms(fixture, 2000);
    }
}

TEST(a_short_break_in_a_fault_wins_it_no_new_pauses)
{
    for (int64_t break_ms = 900; break_ms <= 1000; break_ms += 100) {
        struct fixture *fixture = fixture_start("diesel");

        fixture_hold(fixture, "CoolantTemp", 150);
        turn_key_for_8_seconds(fixture);
        fixture_hold(fixture, "CoolantTemp", 70);
        fixture_wait_ms(fixture, break_ms);
        fixture_hold(fixture, "CoolantTemp", 150);
        fixture_hold(fixture, "Ignition", IGNITION_START);
        fixture_wait_ms(fixture, 2000);
        assert_active_codes(fixture, break_ms < 1000 ? dtc_bit(DTC_P0117) : 0);
    }
}

TEST(only_a_fault_that_the_fan_has_yet_to_answer_ends_the_pauses)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_stop(fixture, "CoolantTemp");
    fixture_wait_ms(fixture, 10000);
    fixture_stop(fixture, "VehicleSpeed");
    turn_key_for_8_seconds(fixture);
    turn_key_for_8_seconds(fixture);
    assert_active_codes(fixture, dtc_bit(DTC_U0100));

    for (int i = 0; i < 2; i++) {
        fixture = fixture_start(i == 0 ? "l29" : "diesel");
        fixture_fault(fixture, "Control wire", "open");
        fixture_hold(fixture, "CoolantTemp", i == 0 ? 70 : 130);
        turn_key_for_8_seconds(fixture);
        turn_key_for_8_seconds(fixture);
        assert_active_codes(fixture, dtc_bit(i == 0 ? DTC_P0480 : DTC_P0217));
    }
}

TEST(key_on_pauses_the_monitors_however_old_the_fault)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_stop(fixture, "CoolantTemp");
    turn_key_for_8_seconds(fixture);
    fixture_cycle_key(fixture, 0);
    assert_sets_after_ms(fixture, 3000, dtc_bit(DTC_U0100));
}

static void assert_waits(const struct fixture *fixture, enum dtc dtc, enum heal_wait wait,
                         int64_t left_ms)
{
    struct healing healing =
        monitors_healing(&fixture->node.control.monitors, dtc, fixture->now_us);

    assert_int_equal(healing.wait, wait);
    assert_int_equal(healing.until_us, left_ms > 0 ? fixture->now_us + left_ms * 1000 : NEVER_US);
}

TEST(an_active_code_says_what_it_waits_for)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_fault(fixture, "Control wire", "open");
    fixture_hold(fixture, "CoolantTemp", 150);
    fixture_wait_ms(fixture, 1100);
    assert_waits(fixture, DTC_P0480, WAITS_FOR_KEY_OFF_OR_CLEAR, 0);
    assert_waits(fixture, DTC_P0117, WAITS_FOR_REPAIR, 0);
    fixture_hold(fixture, "CoolantTemp", 70);
    fixture_wait_ms(fixture, 1000);
    assert_waits(fixture, DTC_P0117, WAITS_FOR_TIME, 4000);
    fixture_hold(fixture, "Ignition", IGNITION_START);
    assert_waits(fixture, DTC_P0117, WAITS_FOR_PAUSE, 3000);
    fixture_wait_ms(fixture, 3000);
    assert_waits(fixture, DTC_P0117, WAITS_FOR_TIME, 5000);
}

TEST(with_no_pause_a_code_sets_at_launch_and_waits_only_for_a_repair)
{
    const char *setting = "monitor_pause_time=0 s";
    struct fixture *fixture =
        fixture_launch(&(struct setup_request){.profile = "l29", .settings = {&setting, 1}}, NULL);

    assert_output(fixture, "Failsafe", 1);
    assert_waits(fixture, DTC_U0100, WAITS_FOR_REPAIR, 0);
}

TEST(coolant_that_stays_invalid_sets_its_code_again_in_the_next_key_cycle)
{
    struct fixture *fixture = fixture_launch(&(struct setup_request){.no_timeouts = true}, NULL);

    fixture_receive(fixture, "6E0#");
    assert_sets_after_ms(fixture, 3000 + 1000, dtc_bit(DTC_P0115));
    fixture_cycle_key(fixture, 0);
    assert_sets_after_ms(fixture, 3000 + 1000, dtc_bit(DTC_P0115));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coolant_is_lost_after_1_second_and_heals_after_5),
        cmocka_unit_test(one_bad_frame_starts_the_healing_over),
        cmocka_unit_test(what_a_vehicle_watches_is_lost_3_seconds_after_launch),
        cmocka_unit_test(each_range_has_its_code_and_only_coolant_forces_the_fan),
        cmocka_unit_test(every_coolant_code_forces_every_fan_that_depends_on_coolant),
        cmocka_unit_test(an_invalid_value_is_never_used),
        cmocka_unit_test(time_spent_invalid_adds_up_until_a_whole_second_is_good),
        cmocka_unit_test(being_lost_wins_a_tie_and_ends_being_invalid),
        cmocka_unit_test(overheating_sets_after_5_seconds_above_125_degrees_and_holds_until_120),
        cmocka_unit_test(a_stale_hot_reading_is_no_overheating),
        cmocka_unit_test(
            a_control_wire_that_is_low_with_its_driver_off_holds_its_code_until_key_off),
        cmocka_unit_test(a_control_wire_shorted_to_battery_shows_only_with_its_driver_on),
        cmocka_unit_test(a_measured_control_voltage_replaces_the_circuits_own_while_it_is_fresh),
        cmocka_unit_test(switch_only_vehicles_watch_no_control_wire),
        cmocka_unit_test(monitors_pause_with_the_key_off_and_for_3_seconds_after_it_turns),
        cmocka_unit_test(timers_start_afresh_after_a_pause),
        cmocka_unit_test(key_off_ends_the_failsafe_and_a_lasting_fault_sets_again),
        cmocka_unit_test(a_monitor_with_nothing_to_judge_by_passes_nothing),
        cmocka_unit_test(each_verdict_is_given_once_a_cycle),
        cmocka_unit_test(a_clear_gives_a_control_wire_a_whole_new_trial),
        cmocka_unit_test(stored_codes_take_turns_and_a_new_one_comes_first),
        cmocka_unit_test(every_code_gets_its_turn_in_order_with_no_frame_to_wake_the_node),
        cmocka_unit_test(a_clear_does_not_put_off_the_healing),
        cmocka_unit_test(a_code_that_sets_late_in_a_second_is_shown_for_the_next_one_too),
        cmocka_unit_test(turns_between_run_and_start_put_a_coolant_code_off_by_10_seconds_at_most),
        cmocka_unit_test(a_short_break_in_a_fault_wins_it_no_new_pauses),
        cmocka_unit_test(only_a_fault_that_the_fan_has_yet_to_answer_ends_the_pauses),
        cmocka_unit_test(key_on_pauses_the_monitors_however_old_the_fault),
        cmocka_unit_test(an_active_code_says_what_it_waits_for),
        cmocka_unit_test(with_no_pause_a_code_sets_at_launch_and_waits_only_for_a_repair),
        cmocka_unit_test(coolant_that_stays_invalid_sets_its_code_again_in_the_next_key_cycle),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
