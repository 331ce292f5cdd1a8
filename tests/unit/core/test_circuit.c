/* The circuit under faults, and the meter. Expected values are Ohm's and Kirchhoff's. */
#include <glib.h>
#include <math.h>
#include <string.h>

#include "core/wiring/meter.h"
#include "core/wiring/solver.h"
#include "setup/profile/faults.h"
#include "support/fixture.h"

static uint8_t part(const struct fixture *fixture, const char *name)
{
    struct problem problem;
    uint8_t found;

    assert_true(find_part(&fixture->setup->node.profile, name, &found, &problem));
    return found;
}

static uint8_t net(const struct fixture *fixture, const char *name)
{
    struct problem problem;
    uint8_t found;

    assert_true(find_net(&fixture->setup->node.profile.circuit, name, &found, &problem));
    return found;
}

static long decivolts(const struct fixture *fixture, const char *name)
{
    return lround(10 * fixture->node.harness.circuit.volts[net(fixture, name)]);
}

static bool beeps(const struct fixture *fixture, const char *from, const char *to)
{
    return meter_continuity(&fixture->node.harness.circuit, net(fixture, from), net(fixture, to));
}

static bool conducts(const struct fixture *fixture, const char *name)
{
    return meter_continuity_across(&fixture->node.harness.circuit, part(fixture, name));
}

static struct fixture *hot(const char *profile, double coolant_degc)
{
    struct fixture *fixture = fixture_start(profile);

    fixture_hold(fixture, "CoolantTemp", coolant_degc);
    fixture_wait_ms(fixture, 3100);
    return fixture;
}

TEST(an_unbalanced_bridge_solves_as_by_hand)
{
    /* 2a - b = 12.6 - a and 2.5b - a = 6.3 + 0, so a = 5.815 V and b = 4.846 V. */
    struct branch bridge[] = {{NET_BATTERY, 2, .ohms = 1},
                              {3, NET_BATTERY, .ohms = 2},
                              {2, NET_GROUND, .ohms = 1},
                              {4, NET_GROUND, .ohms = 1},
                              {4, 3, .ohms = 0},
                              {3, 2, .ohms = 1},
                              {5, 6, .ohms = 1}};
    double matrix[7 * 7];
    double volts[CIRCUIT_NETS_MAX] = {[NET_GROUND] = -1, [7] = -1};

    solve_volts(&(struct network){bridge, G_N_ELEMENTS(bridge)}, 7, 12.6, matrix, volts);
    assert_true(volts[NET_GROUND] == 0 && volts[7] == -1);
    assert_int_equal(lround(volts[2] * 1000), 5815);
    assert_int_equal(lround(volts[3] * 1000), 4846);
    assert_true(volts[4] == volts[3]);
    assert_true(volts[5] == 0 && !signbit(volts[5]));
}

TEST(a_control_circuit_is_near_battery_when_off_and_low_when_on)
{
    struct fixture *fixture = hot("gm-3relay", 108);

    assert_in_range(decivolts(fixture, "control1.ecm"), 0, 5);
    assert_int_equal(decivolts(fixture, "control2.ecm"), 126);
    assert_int_equal(decivolts(fixture, "left.return"), 63);
}

TEST(a_computer_senses_a_net_above_4_volts)
{
    struct fixture *fixture = fixture_start("lumina-apv");

    for (int32_t above = 0; above <= 1; above++) {
        fixture->node.harness.circuit.volts[net(fixture, "ecm.ac")] = above ? 4.01 : 4;
        fixture_wait_ms(fixture, 100);
        assert_output(fixture, "ReasonAc", above);
    }
}

TEST(a_failed_motor_reads_zero_and_stops_the_one_in_series)
{
    struct fixture *fixture = hot("gm-3relay", 108);

    fixture_fault(fixture, "Fan2", "failed");
    assert_output(fixture, "Fan1Speed", 0);
    assert_output(fixture, "Fan2Speed", 0);
    fixture_hold(fixture, "CoolantTemp", 115);
    assert_output(fixture, "Fan1Speed", 100);
    assert_output(fixture, "Fan2Speed", 0);
}

TEST(a_lifted_ground_floats_up_to_the_battery)
{
    struct fixture *fixture = hot("l29", 110);

    fixture_fault(fixture, "G200", "lifted");
    assert_output(fixture, "Fan1Speed", 0);
    assert_int_equal(decivolts(fixture, "g200"), 126);
}

TEST(a_weld_freezes_the_whole_armature_and_not_the_coil)
{
    struct fixture *fixture = hot("gm-3relay", 108);

    fixture_fault(fixture, "Relay2.no", "welded");
    assert_output(fixture, "Relay2", 0);
    assert_output(fixture, "Fan1Speed", 100);
    assert_output(fixture, "Fan2Speed", 0);

    fixture = hot("gm-3relay", 115);
    fixture_fault(fixture, "Relay2.nc", "welded");
    assert_output(fixture, "Relay2", 1);
    assert_output(fixture, "Fan1Speed", 0);
    assert_output(fixture, "Fan2Speed", 100);
}

TEST(a_stuck_switch_or_driver_ignores_its_condition)
{
    struct fixture *fixture = fixture_start("truck-7.4l");

    fixture_fault(fixture, "Coolant temperature switch", "stuck-closed");
    assert_output(fixture, "Fan1Speed", 100);
    assert_output(fixture, "FanLevel", FAN_OFF);
    fixture = hot("l29", 110);
    fixture_fault(fixture, "Driver1", "stuck-open");
    assert_output(fixture, "Fan1Speed", 0);
}

TEST(a_short_blows_the_nearest_fuse_until_it_is_repaired)
{
    struct fixture *fixture = hot("truck-7.4l", 110);

    fixture_fault(fixture, "Pink/Black wire", "short-to-ground");
    assert_false(conducts(fixture, "GAGES fuse"));
    assert_true(conducts(fixture, "Ignition link"));
    assert_output(fixture, "Relay1", 0);
    fixture_fault(fixture, "GAGES fuse", "ok");
    assert_false(conducts(fixture, "GAGES fuse"));
    fixture_fault(fixture, "Pink/Black wire", "ok");
    assert_output(fixture, "Fan1Speed", 100);
}

TEST(a_fuse_stays_blown_after_the_relay_has_opened_and_through_other_repairs)
{
    struct fixture *fixture = fixture_start("truck-7.4l");

    fixture_fault(fixture, "Black/Red wire", "short-to-ground");
    assert_true(conducts(fixture, "Gray fuse link"));
    fixture_hold(fixture, "CoolantTemp", 110);
    fixture_hold(fixture, "CoolantTemp", 90);
    fixture_fault(fixture, "Black/Red wire", "short-to-ground");
    fixture_fault(fixture, "Fan1", "failed");
    fixture_fault(fixture, "Fan1", "ok");
    fixture_fault(fixture, "Coolant sensor", "skew 1");
    fixture_fault(fixture, "Coolant sensor", "ok");
    assert_false(conducts(fixture, "Gray fuse link"));
    fixture_fault(fixture, "Gray fuse link", "ok");
    assert_true(conducts(fixture, "Gray fuse link"));
}

TEST(a_short_to_battery_runs_the_fan_or_burns_itself_out_on_a_ground)
{
    struct fixture *fixture = fixture_start("truck-7.4l");

    fixture_fault(fixture, "Black/Red wire", "short-to-battery");
    assert_output(fixture, "Fan1Speed", 100);
    fixture_fault(fixture, "Dark Green wire", "short-to-battery");
    fixture_hold(fixture, "CoolantTemp", 110);
    assert_output(fixture, "Relay1", 1);
    assert_true(conducts(fixture, "GAGES fuse"));
}

TEST(an_unplugged_relay_takes_its_contacts_with_it)
{
    struct fixture *fixture = fixture_start("geo-no-ac");

    fixture_hold(fixture, "CoolantTemp", 95);
    fixture->now_us += 50 * US_PER_MS;
    node_set_unplugged(&fixture->node, fixture->now_us, part(fixture, "Relay1"), true);
    assert_output(fixture, "Fan1Speed", 0);
    assert_int_equal(decivolts(fixture, "relay1.return"), 0);
    assert_true(conducts(fixture, "Relay1"));
    node_set_unplugged(&fixture->node, fixture->now_us, part(fixture, "Fan1"), true);
    node_set_unplugged(&fixture->node, fixture->now_us, part(fixture, "Relay1"), false);
    assert_int_equal(decivolts(fixture, "radiator"), 126);
    assert_int_equal(fixture->node.control.status.outputs[OUTPUT_FAN1_SPEED], 0);
}

TEST(the_meter_beeps_through_wires_coils_and_motors_but_not_resistors)
{
    struct fixture *fixture = fixture_start("lumina-apv");

    assert_true(beeps(fixture, "relay.702", "ground"));
    assert_true(beeps(fixture, "ecm.335", "relay.D"));
    assert_false(beeps(fixture, "ecm.ac", "ground"));
    assert_false(conducts(fixture, "Coolant sensor"));
    fixture_fault(fixture, "Circuit 150", "open");
    assert_false(beeps(fixture, "relay.702", "ground"));
    assert_true(beeps(fixture, "relay.702", "fan.150"));
}

/* In no more storage than it asks for, which lasts until the next call. */
static void start(struct circuit_state *state, const struct circuit *circuit)
{
    static void *storage;

    g_free(storage);
    storage = g_malloc(circuit_storage_bytes(circuit));
    memset(storage, 0xA5, circuit_storage_bytes(circuit));
    circuit_start(state, circuit, storage);
}

/* `parts`, then a fuse from the battery to net 2. The slot after it must never be read. */
static struct circuit_state settled(const struct part *parts, uint8_t count)
{
    static struct part all[CIRCUIT_PARTS_MAX];
    static struct circuit circuit;
    struct circuit_state circuit_state;

    circuit = (struct circuit){all, .part_count = (uint8_t)(count + 1), .net_count = 4};
    memcpy(all, parts, count * sizeof *parts);
    all[count] = (struct part){.kind = PART_FUSE, .from = NET_BATTERY, .to = 2};
    all[count + 1] = (struct part){.kind = PART_CONTACT_NO, .from = 2, .whole = 1};
    start(&circuit_state, &circuit);
    circuit_state.faults[count + 1] = FAULT_CLOSED;
    circuit_settle(&circuit_state, 0);
    return circuit_state;
}

static struct part upper(enum part_kind kind)
{
    return (struct part){.kind = kind, .from = 2, .to = 3};
}

static struct part lower(enum part_kind kind)
{
    return (struct part){.kind = kind, .from = 3, .to = NET_GROUND};
}

static void assert_divides(enum part_kind above, enum part_kind below, double share)
{
    double volts = settled((struct part[]){upper(above), lower(below)}, 2).volts[3];

    assert_true(fabs(volts / (12.6 * share) - 1) < 1e-6);
}

TEST(parts_have_the_resistances_that_the_docs_give)
{
    assert_divides(PART_COIL, PART_DRIVER, 1.0 / 81);
    assert_divides(PART_COIL, PART_MOTOR, 1.0 / 81);
    assert_divides(PART_RESISTOR, PART_COIL, 80.0 / 10080);
}

TEST(a_coil_needs_60_percent_of_the_battery)
{
    const struct part up = upper(PART_COIL);
    const struct part down = lower(PART_COIL);

    assert_int_equal(settled((struct part[]){up, down}, 2).energised, 0);
    assert_int_equal(settled((struct part[]){up, up, down, down, down}, 5).energised, 0x3);
}

TEST(a_relay_that_cuts_its_own_feed_does_not_hang_the_solver)
{
    assert_int_equal(settled((struct part[]){lower(PART_COIL), upper(PART_CONTACT_NC)}, 2).blown,
                     0);
}

TEST(the_first_part_is_like_any_other)
{
    struct part parts[] = {upper(PART_SWITCH), lower(PART_MOTOR)};

    parts[0].when.all_of = 4;
    struct circuit_state circuit = settled(parts, 2);

    circuit_set_unplugged(&circuit, 1, false);
    circuit_settle(&circuit, 4);
    assert_int_equal(circuit.percent[1], 100);

    circuit = settled((struct part[]){{.kind = PART_CONTACT_NO, .from = 2, .to = 3, .whole = 1},
                                      lower(PART_COIL)},
                      2);
    assert_int_equal(circuit.energised, 0);
    circuit_set_fault(&circuit, 0, FAULT_CLOSED);
    circuit_settle(&circuit, 0);
    assert_int_equal(circuit.energised, 0x2);
    circuit_set_fault(&circuit, 0, FAULT_NONE);
    circuit_set_fault(&circuit, 1, FAULT_CLOSED);
    circuit_set_fault(&circuit, 1, FAULT_NONE);
    assert_int_equal(circuit.blown, 0);
}

TEST(a_winding_may_come_before_its_motor)
{
    static const double calibration[] = {0, 55};
    const struct part parts[] = {{.kind = PART_MOTOR, .from = 2, .whole = 1, .speed_index = 1},
                                 lower(PART_MOTOR),
                                 {.kind = PART_FUSE, .from = NET_BATTERY, .to = 2}};
    const struct circuit fan = {parts, .calibration = calibration, .part_count = 3, .net_count = 4};
    struct circuit_state circuit;

    start(&circuit, &fan);
    circuit_settle(&circuit, 0);
    assert_int_equal(circuit.percent[1], 55);
}

TEST(a_circuit_starts_dead_and_its_ground_stays_at_0_volts)
{
    const struct part fuse = {.kind = PART_FUSE, .from = NET_BATTERY, .to = 2};
    const struct circuit feed = {&fuse, .part_count = 1, .net_count = 3};
    struct circuit_state circuit;

    start(&circuit, &feed);
    assert_true(circuit.volts[2] == 0);
    circuit_settle(&circuit, 0);
    assert_true(circuit.volts[2] == 12.6);
    assert_true(circuit.pulse_volts[NET_GROUND] == 0 && circuit.gap_volts[NET_GROUND] == 0);
}

TEST(the_solver_runs_only_when_something_that_matters_has_changed)
{
    struct circuit_state circuit = settled((struct part[]){upper(PART_WIRE), lower(PART_MOTOR)}, 2);

    circuit.volts[3] = -1;
    circuit_settle(&circuit, 0xFF);
    assert_true(circuit.volts[3] == -1);
}

TEST(a_circuit_may_use_every_net_and_part)
{
    struct part links[CIRCUIT_PARTS_MAX];
    const struct circuit chain = {links, .part_count = CIRCUIT_PARTS_MAX,
                                  .net_count = CIRCUIT_NETS_MAX};
    struct circuit_state circuit;

    /* Equal motors from the battery through every net to ground, and a wire that adds nothing. */
    for (int net = NET_BATTERY; net < CIRCUIT_NETS_MAX; net++) {
        links[net] = (struct part){.kind = PART_MOTOR,
                                   .from = (uint8_t)net,
                                   .to = (uint8_t)((net + 1) % CIRCUIT_NETS_MAX)};
    }
    links[0] = (struct part){.kind = PART_WIRE, .from = NET_GROUND, .to = NET_GROUND};
    start(&circuit, &chain);
    circuit_settle(&circuit, 0);
    assert_int_equal(lround(circuit.volts[63] * 1000), 200);
    assert_true(meter_continuity(&circuit, NET_BATTERY, NET_GROUND));
}

TEST(a_reset_of_the_ecu_repairs_nothing_in_the_car)
{
    struct fixture *fixture = fixture_start("l29");

    fixture_fault(fixture, "Fan1", "failed");
    fixture_fault(fixture, "Coolant sensor", "skew 40");
    fixture_receive(fixture, "7E0#0211010000000000");
    fixture_wait_ms(fixture, 1000);
    assert_int_equal(fixture->diag_frames[0].frame.data[1], 0x51);
    assert_output(fixture, "Relay1", 1);
    assert_output(fixture, "Fan1Speed", 0);
}

static bool jump(struct fixture *fixture, const char *from, const char *to, bool fitted)
{
    fixture_wait_ms(fixture, 20);
    return node_set_jumper(&fixture->node, fixture->now_us, net(fixture, from), net(fixture, to),
                           fitted);
}

TEST(a_jumper_applies_battery_voltage_until_it_is_taken_off)
{
    struct fixture *fixture = fixture_start("truck-7.4l");

    assert_true(jump(fixture, "battery", "fan.black", true));
    assert_output(fixture, "Fan1Speed", 100);
    assert_output(fixture, "Relay1", 0);
    jump(fixture, "battery", "link", false);
    jump(fixture, "link", "battery", false);
    jump(fixture, "fan.black", "link", false);
    jump(fixture, "link", "fan.black", false);
    assert_output(fixture, "Fan1Speed", 100);
    assert_true(jump(fixture, "fan.black", "battery", false));
    assert_output(fixture, "Fan1Speed", 0);
}

TEST(a_jumper_that_shorts_the_battery_blows_its_own_fuse)
{
    struct fixture *fixture = hot("truck-7.4l", 110);
    const struct circuit_state *circuit = &fixture->node.harness.circuit;

    jump(fixture, "battery", "ground", true);
    jump(fixture, "gages", "link", true);
    jump(fixture, "fan.black", "ground", true);
    assert_true(circuit->jumpers[0].blown && !circuit->jumpers[1].blown);
    assert_true(circuit->jumpers[2].blown);
    assert_int_equal(circuit->blown, 0);
    assert_output(fixture, "Fan1Speed", 100);
}

TEST(there_are_eight_jumpers)
{
    struct node *node = &fixture_start("truck-7.4l")->node;

    for (uint8_t other = 2; other < 10; other++) {
        assert_true(node_set_jumper(node, 0, NET_BATTERY, other, true));
    }
    assert_false(node_set_jumper(node, 0, NET_BATTERY, 10, true));
    assert_true(node_set_jumper(node, 0, NET_BATTERY, 10, false));
    assert_true(node_set_jumper(node, 0, NET_BATTERY, 2, true));
    assert_int_equal(node->harness.circuit.jumper_count, 8);
}

static part_set parts(const struct fixture *fixture, const char *names)
{
    g_auto(GStrv) each = g_strsplit(names, ", ", -1);
    part_set set = 0;

    for (char **name = each; *name != NULL; name++) {
        set |= part_bit(part(fixture, *name));
    }
    return set;
}

#define assert_carrying(fixture, names)                                                            \
    assert_int_equal(circuit_carrying(&(fixture)->node.harness.circuit), parts(fixture, names))

TEST(current_flows_only_on_whole_paths)
{
    struct fixture *fixture = fixture_start("l29");

    assert_carrying(fixture, "");
    fixture_hold(fixture, "VehicleSpeed", 100);
    fixture_hold(fixture, "AcPressure", 2000);
    assert_carrying(fixture, "VCM fuse, VCM pull-up, A/C high pressure fan switch, G200");
    fixture_hold(fixture, "AcPressure", 500);
    fixture_hold(fixture, "CoolantTemp", 110);
    fixture_fault(fixture, "Fan wire", "open");
    assert_carrying(fixture, "ENG-BAT fuse, Relay1, Control wire, Driver1");
    jump(fixture, "battery", "fan.feed", true);
    fixture_fault(fixture, "Control wire", "open");
    assert_carrying(fixture, "Fan1, G200");
}

TEST(a_bypassed_motor_carries_no_current)
{
    struct fixture *fixture = hot("gm-3relay", 108);

    jump(fixture, "left.feed", "left.return", true);
    assert_carrying(fixture, "Coil fuse, Relay1, Control circuit 1, Driver1, Left fan fuse, "
                             "Relay1.no, Relay2.nc, Right fan wire, Fan2, Fan ground");
}

TEST(a_jumper_comes_at_its_own_time)
{
    struct fixture *fixture = fixture_start("truck-7.4l");
    int64_t time_us = fixture->now_us + 33 * US_PER_MS;

    node_set_jumper(&fixture->node, time_us, NET_BATTERY, net(fixture, "fan.black"), true);
    assert_int_equal(fixture->last_frames[0].time_us, time_us);
}

TEST(the_beeper_sounds_up_to_200_ohm)
{
    struct fixture *fixture = fixture_start(
        fixture_profile("[failsafe]\ncodes = none\n[wiring]\nA = resistor a ground 200 ohm\n"
                        "B = resistor a b 200.5 ohm\nC = resistor b ground\n"));

    assert_true(beeps(fixture, "a", "ground"));
    assert_false(beeps(fixture, "a", "b"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unbalanced_bridge_solves_as_by_hand),
        cmocka_unit_test(a_control_circuit_is_near_battery_when_off_and_low_when_on),
        cmocka_unit_test(a_computer_senses_a_net_above_4_volts),
        cmocka_unit_test(a_failed_motor_reads_zero_and_stops_the_one_in_series),
        cmocka_unit_test(a_lifted_ground_floats_up_to_the_battery),
        cmocka_unit_test(a_weld_freezes_the_whole_armature_and_not_the_coil),
        cmocka_unit_test(a_stuck_switch_or_driver_ignores_its_condition),
        cmocka_unit_test(a_short_blows_the_nearest_fuse_until_it_is_repaired),
        cmocka_unit_test(a_fuse_stays_blown_after_the_relay_has_opened_and_through_other_repairs),
        cmocka_unit_test(a_short_to_battery_runs_the_fan_or_burns_itself_out_on_a_ground),
        cmocka_unit_test(an_unplugged_relay_takes_its_contacts_with_it),
        cmocka_unit_test(the_meter_beeps_through_wires_coils_and_motors_but_not_resistors),
        cmocka_unit_test(parts_have_the_resistances_that_the_docs_give),
        cmocka_unit_test(a_coil_needs_60_percent_of_the_battery),
        cmocka_unit_test(a_relay_that_cuts_its_own_feed_does_not_hang_the_solver),
        cmocka_unit_test(the_first_part_is_like_any_other),
        cmocka_unit_test(a_winding_may_come_before_its_motor),
        cmocka_unit_test(a_circuit_starts_dead_and_its_ground_stays_at_0_volts),
        cmocka_unit_test(the_solver_runs_only_when_something_that_matters_has_changed),
        cmocka_unit_test(a_circuit_may_use_every_net_and_part),
        cmocka_unit_test(a_reset_of_the_ecu_repairs_nothing_in_the_car),
        cmocka_unit_test(a_jumper_applies_battery_voltage_until_it_is_taken_off),
        cmocka_unit_test(a_jumper_that_shorts_the_battery_blows_its_own_fuse),
        cmocka_unit_test(there_are_eight_jumpers),
        cmocka_unit_test(current_flows_only_on_whole_paths),
        cmocka_unit_test(a_bypassed_motor_carries_no_current),
        cmocka_unit_test(a_jumper_comes_at_its_own_time),
        cmocka_unit_test(the_beeper_sounds_up_to_200_ohm),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
