/* The circuit under faults, and the meter. Expected values are Ohm's and Kirchhoff's. */
#include <math.h>
#include <string.h>

#include "core/circuit/meter.h"
#include "core/circuit/solver.h"
#include "host/vehicle/faults.h"
#include "support/bench.h"

static uint8_t part(const struct bench *bench, const char *name)
{
    struct problem problem;
    uint8_t found;

    assert_true(find_part(&bench->setup->node.profile, name, &found, &problem));
    return found;
}

static uint8_t net(const struct bench *bench, const char *name)
{
    struct problem problem;
    uint8_t found;

    assert_true(find_net(&bench->setup->node.profile.circuit, name, &found, &problem));
    return found;
}

static long decivolts(const struct bench *bench, const char *name)
{
    return lround(10 * bench->node.control.circuit.volts[net(bench, name)]);
}

static bool beeps(const struct bench *bench, const char *from, const char *to)
{
    return meter_continuity(&bench->node.control.circuit, net(bench, from), net(bench, to));
}

static bool conducts(const struct bench *bench, const char *name)
{
    return meter_continuity_across(&bench->node.control.circuit, part(bench, name));
}

static struct bench *hot(const char *profile, double coolant_degc)
{
    struct bench *bench = bench_start(profile);

    bench_hold(bench, "CoolantTemp", coolant_degc);
    bench_wait_ms(bench, 3100);
    return bench;
}

TEST(an_unbalanced_bridge_solves_as_by_hand)
{
    /* 2a - b = 12.6 - a and 2.5b - a = 6.3 + 0, so a = 5.815 V and b = 4.846 V. */
    const struct network bridge = {{{NET_BATTERY, 2, .ohms = 1},
                                    {3, NET_BATTERY, .ohms = 2},
                                    {2, NET_GROUND, .ohms = 1},
                                    {4, NET_GROUND, .ohms = 1},
                                    {4, 3, .ohms = 0},
                                    {3, 2, .ohms = 1},
                                    {5, 6, .ohms = 1}},
                                   7};
    double volts[CIRCUIT_NETS_MAX] = {[NET_GROUND] = -1, [7] = -1};

    solve_volts(&bridge, 7, volts);
    assert_true(volts[NET_GROUND] == 0 && volts[7] == -1);
    assert_int_equal(lround(volts[2] * 1000), 5815);
    assert_int_equal(lround(volts[3] * 1000), 4846);
    assert_true(volts[4] == volts[3]);
    assert_true(volts[5] == 0 && !signbit(volts[5]));
}

TEST(a_control_circuit_is_near_battery_when_off_and_low_when_on)
{
    struct bench *bench = hot("gm-3relay", 108);

    assert_in_range(decivolts(bench, "control1.ecm"), 0, 5);
    assert_int_equal(decivolts(bench, "control2.ecm"), 126);
    assert_int_equal(decivolts(bench, "left.return"), 63);
}

TEST(a_computer_senses_a_net_above_4_volts)
{
    struct bench *bench = bench_start("lumina-apv");

    for (int32_t above = 0; above <= 1; above++) {
        bench->node.control.circuit.volts[net(bench, "ecm.ac")] = above ? 4.01 : 4;
        bench_wait_ms(bench, 100);
        assert_output(bench, "ReasonAc", above);
    }
}

TEST(a_failed_motor_reads_zero_and_stops_the_one_in_series)
{
    struct bench *bench = hot("gm-3relay", 108);

    bench_fault(bench, "Fan2", "failed");
    assert_output(bench, "Fan1Speed", 0);
    assert_output(bench, "Fan2Speed", 0);
    bench_hold(bench, "CoolantTemp", 115);
    assert_output(bench, "Fan1Speed", 100);
    assert_output(bench, "Fan2Speed", 0);
}

TEST(a_lifted_ground_floats_up_to_the_battery)
{
    struct bench *bench = hot("l29", 110);

    bench_fault(bench, "G200", "lifted");
    assert_output(bench, "Fan1Speed", 0);
    assert_int_equal(decivolts(bench, "g200"), 126);
}

TEST(a_weld_freezes_the_whole_armature_and_not_the_coil)
{
    struct bench *bench = hot("gm-3relay", 108);

    bench_fault(bench, "Relay2.no", "welded");
    assert_output(bench, "Relay2", 0);
    assert_output(bench, "Fan1Speed", 100);
    assert_output(bench, "Fan2Speed", 0);

    bench = hot("gm-3relay", 115);
    bench_fault(bench, "Relay2.nc", "welded");
    assert_output(bench, "Relay2", 1);
    assert_output(bench, "Fan1Speed", 0);
    assert_output(bench, "Fan2Speed", 100);
}

TEST(a_stuck_switch_or_driver_ignores_its_condition)
{
    struct bench *bench = bench_start("truck-7.4l");

    bench_fault(bench, "Coolant temperature switch", "stuck-closed");
    assert_output(bench, "Fan1Speed", 100);
    assert_output(bench, "FanLevel", FAN_OFF);
    bench = hot("l29", 110);
    bench_fault(bench, "Driver1", "stuck-open");
    assert_output(bench, "Fan1Speed", 0);
}

TEST(a_short_blows_the_nearest_fuse_until_it_is_repaired)
{
    struct bench *bench = hot("truck-7.4l", 110);

    bench_fault(bench, "Pink/Black wire", "short-to-ground");
    assert_false(conducts(bench, "GAGES fuse"));
    assert_true(conducts(bench, "Ignition link"));
    assert_output(bench, "Relay1", 0);
    bench_fault(bench, "GAGES fuse", "ok");
    assert_false(conducts(bench, "GAGES fuse"));
    bench_fault(bench, "Pink/Black wire", "ok");
    assert_output(bench, "Fan1Speed", 100);
}

TEST(a_fuse_stays_blown_after_the_relay_has_opened_and_through_other_repairs)
{
    struct bench *bench = bench_start("truck-7.4l");

    bench_fault(bench, "Black/Red wire", "short-to-ground");
    assert_true(conducts(bench, "Gray fuse link"));
    bench_hold(bench, "CoolantTemp", 110);
    bench_hold(bench, "CoolantTemp", 90);
    bench_fault(bench, "Black/Red wire", "short-to-ground");
    bench_fault(bench, "Fan1", "failed");
    bench_fault(bench, "Fan1", "ok");
    bench_fault(bench, "Coolant sensor", "skew 1");
    bench_fault(bench, "Coolant sensor", "ok");
    assert_false(conducts(bench, "Gray fuse link"));
    bench_fault(bench, "Gray fuse link", "ok");
    assert_true(conducts(bench, "Gray fuse link"));
}

TEST(a_short_to_battery_runs_the_fan_or_burns_itself_out_on_a_ground)
{
    struct bench *bench = bench_start("truck-7.4l");

    bench_fault(bench, "Black/Red wire", "short-to-battery");
    assert_output(bench, "Fan1Speed", 100);
    bench_fault(bench, "Dark Green wire", "short-to-battery");
    bench_hold(bench, "CoolantTemp", 110);
    assert_output(bench, "Relay1", 1);
    assert_true(conducts(bench, "GAGES fuse"));
}

TEST(an_unplugged_relay_takes_its_contacts_with_it)
{
    struct bench *bench = bench_start("geo-no-ac");

    bench_hold(bench, "CoolantTemp", 95);
    bench->now_us += 50 * US_PER_MS;
    node_set_unplugged(&bench->node, bench->now_us, part(bench, "Relay1"), true);
    assert_output(bench, "Fan1Speed", 0);
    assert_int_equal(decivolts(bench, "relay1.return"), 0);
    assert_true(conducts(bench, "Relay1"));
    node_set_unplugged(&bench->node, bench->now_us, part(bench, "Fan1"), true);
    node_set_unplugged(&bench->node, bench->now_us, part(bench, "Relay1"), false);
    assert_int_equal(decivolts(bench, "radiator"), 126);
    assert_int_equal(bench->node.control.status.outputs[OUTPUT_FAN1_SPEED], 0);
}

TEST(the_meter_beeps_through_wires_coils_and_motors_but_not_resistors)
{
    struct bench *bench = bench_start("lumina-apv");

    assert_true(beeps(bench, "relay.702", "ground"));
    assert_true(beeps(bench, "ecm.335", "relay.D"));
    assert_false(beeps(bench, "ecm.ac", "ground"));
    assert_false(conducts(bench, "Coolant sensor"));
    bench_fault(bench, "Circuit 150", "open");
    assert_false(beeps(bench, "relay.702", "ground"));
    assert_true(beeps(bench, "relay.702", "fan.150"));
}

/* `parts`, then a fuse from the battery to net 2. The slot after it must never be read. */
static struct circuit_state settled(const struct part *parts, uint8_t count)
{
    static struct circuit circuit;
    struct circuit_state circuit_state;

    circuit = (struct circuit){.part_count = (uint8_t)(count + 1), .net_count = 4};
    memcpy(circuit.parts, parts, count * sizeof *parts);
    circuit.parts[count] = (struct part){.kind = PART_FUSE, .from = NET_BATTERY, .to = 2};
    circuit.parts[count + 1] = (struct part){.kind = PART_CONTACT_NO, .from = 2, .coil = 1};
    circuit_start(&circuit_state, &circuit);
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

    circuit = settled(
        (struct part[]){{.kind = PART_CONTACT_NO, .from = 2, .to = 3, .coil = 1}, lower(PART_COIL)},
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

TEST(the_solver_runs_only_when_something_that_matters_has_changed)
{
    struct circuit_state circuit = settled((struct part[]){upper(PART_WIRE), lower(PART_MOTOR)}, 2);

    circuit.volts[3] = -1;
    circuit_settle(&circuit, 0xFF);
    assert_true(circuit.volts[3] == -1);
}

TEST(a_circuit_may_use_every_net_and_part)
{
    static struct circuit chain = {.part_count = CIRCUIT_PARTS_MAX, .net_count = CIRCUIT_NETS_MAX};
    struct circuit_state circuit;

    /* Equal motors from the battery through every net to ground, and a wire that adds nothing. */
    for (int net = NET_BATTERY; net < CIRCUIT_NETS_MAX; net++) {
        chain.parts[net] = (struct part){.kind = PART_MOTOR,
                                         .from = (uint8_t)net,
                                         .to = (uint8_t)((net + 1) % CIRCUIT_NETS_MAX)};
    }
    chain.parts[0] = (struct part){.kind = PART_WIRE, .from = NET_GROUND, .to = NET_GROUND};
    circuit_start(&circuit, &chain);
    circuit_settle(&circuit, 0);
    assert_int_equal(lround(circuit.volts[63] * 1000), 200);
    assert_true(meter_continuity(&circuit, NET_BATTERY, NET_GROUND));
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
        cmocka_unit_test(the_solver_runs_only_when_something_that_matters_has_changed),
        cmocka_unit_test(a_circuit_may_use_every_net_and_part),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
