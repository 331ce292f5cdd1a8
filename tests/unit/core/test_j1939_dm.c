/* The bytes of the diagnostic messages (J1939-73), as they are written and read. */
#include <math.h>

#include "core/j1939/dm.h"
#include "support/tester.h"

static struct fixture *fixture;

static void start(void)
{
    fixture = fixture_start("l29");
}

/* P0115 is SPN 110 FMI 19. */
static void store_p0115(struct freeze_frame car)
{
    fault_memory_fail(&fixture->node.control.memory,
                      &(struct dtc_failure){DTC_P0115, .freeze_frame = car});
}

static struct hex dm2(void)
{
    const struct control *control = &fixture->node.control;
    struct message message = {0};

    dm_put_list(&message, control, dm_earlier_codes(control));
    return hex_of(message.bytes, message.length);
}

static struct hex dm4_of(double engine_rpm, double coolant_degc, double speed_kmh)
{
    struct message message = {0};

    start();
    store_p0115((struct freeze_frame){
        .engine_rpm = engine_rpm, .coolant_degc = coolant_degc, .speed_kmh = speed_kmh});
    dm_put_freeze_frames(&message, &fixture->node.control);
    return hex_of(message.bytes, message.length);
}

static struct dm_code only_code_of(const char *hex)
{
    uint8_t bytes[8] = {0};
    struct dm_list list;
    struct dm_code code;
    struct dm_code other;

    assert_true(dm_list_read((struct payload){bytes, hex_to_bytes(hex, bytes)}, &list));
    assert_true(dm_list_next(&list, &code));
    assert_false(dm_list_next(&list, &other));
    return code;
}

TEST(the_top_three_bits_of_an_spn_stand_above_the_fmi)
{
    start();
    fixture->setup->node.profile.dtcs[DTC_P0115].j1939 = (struct spn_fmi){520192, 2};
    store_p0115((struct freeze_frame){0});
    assert_hex(dm2(), "00FF 00F0E201 FFFF");
    assert_int_equal(only_code_of("00FF 00F0E201").fault.spn, 520192);
}

TEST(the_count_stops_at_126_since_7f_means_unknown)
{
    start();
    for (int i = 0; i < 126; i++) {
        store_p0115((struct freeze_frame){0});
    }
    assert_hex(dm2(), "00FF 6E00137E FFFF");
    store_p0115((struct freeze_frame){0});
    assert_hex(dm2(), "00FF 6E00137E FFFF");
}

/* J1939-71: 1/8 rpm, degC from -40, and 1/256 km/h. */
TEST(a_freeze_frame_has_rpm_coolant_and_speed_up_to_a_top_byte_of_fa)
{
    assert_hex(dm4_of(800, 90, 50), "0C 6E001301 FF FF 0019 FF 82 0032");
    assert_hex(dm4_of(9000, 215, 255), "0C 6E001301 FF FF FFFA FF FA FFFA");
    assert_hex(dm4_of(NAN, NAN, NAN), "0C 6E001301 FF FF FFFF FF FF FFFF");
}

TEST(a_real_dm1_reads_as_its_four_faults)
{
    static const struct spn_fmi faults[] = {{980, 9}, {3216, 20}, {609, 9}, {609, 12}};
    uint8_t bytes[32];
    struct dm_list list;
    struct dm_code code;

    assert_false(dm_list_read((struct payload){bytes, 5}, &list));
    assert_true(dm_list_read(
        (struct payload){bytes, hex_to_bytes("43FF D403097E 900C1402 61020901 61020C03 00000000 "
                                             "FFFFFFFF FF",
                                             bytes)},
        &list));
    assert_true(lamp_is_on(list.lamps, LAMP_MIL) && !lamp_is_on(list.lamps, LAMP_PROTECT));
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        assert_true(dm_list_next(&list, &code));
        assert_int_equal(code.fault.spn, faults[i].spn);
        assert_int_equal(code.fault.fmi, faults[i].fmi);
    }
    assert_false(dm_list_next(&list, &code));
}

TEST(only_all_zeroes_or_all_ones_stand_for_no_code)
{
    assert_int_equal(only_code_of("00FF 6E000001").fault.fmi, 0);
    assert_int_equal(only_code_of("00FF 6E001F01").fault.fmi, 31);
}

TEST(the_bit_above_the_count_marks_an_old_layout)
{
    struct dm_code current = only_code_of("04FF 6E000301 FFFF");
    struct dm_code old = only_code_of("04FF 6E000385");

    assert_int_equal(current.occurrences, 1);
    assert_false(current.has_old_layout);
    assert_int_equal(old.occurrences, 5);
    assert_true(old.has_old_layout);
}

TEST(a_lamp_is_on_at_1_and_not_where_it_is_absent)
{
    const uint8_t lamps = 0x47; /* from the top: 1, 0, 1, 3 */

    assert_true(lamp_is_on(lamps, LAMP_MIL));
    assert_false(lamp_is_on(lamps, LAMP_RED));
    assert_true(lamp_is_on(lamps, LAMP_AMBER));
    assert_false(lamp_is_on(lamps, LAMP_PROTECT));
}

TEST(a_fault_finds_its_code_and_a_wire_has_one_for_each_way_to_fail)
{
    const struct profile *profile = &fixture_start("l29")->setup->node.profile;

    assert_int_equal(dtc_with_fault(profile, (struct spn_fmi){110, 4}), DTC_P0117);
    assert_int_equal(dtc_with_fault(profile, (struct spn_fmi){110, 5}), DTCS_MAX);
    assert_int_equal(dtc_with_fault(profile, (struct spn_fmi){1071, 3}), DTC_P0480);
    assert_int_equal(dtc_with_fault(profile, (struct spn_fmi){1071, 6}), DTC_P0480);
    assert_int_equal(dtc_with_fault(profile, (struct spn_fmi){1071, 7}), DTCS_MAX);
    assert_int_equal(dtc_with_fault(profile, (struct spn_fmi){0, 0}), DTCS_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_top_three_bits_of_an_spn_stand_above_the_fmi),
        cmocka_unit_test(the_count_stops_at_126_since_7f_means_unknown),
        cmocka_unit_test(a_freeze_frame_has_rpm_coolant_and_speed_up_to_a_top_byte_of_fa),
        cmocka_unit_test(a_real_dm1_reads_as_its_four_faults),
        cmocka_unit_test(only_all_zeroes_or_all_ones_stand_for_no_code),
        cmocka_unit_test(the_bit_above_the_count_marks_an_old_layout),
        cmocka_unit_test(a_lamp_is_on_at_1_and_not_where_it_is_absent),
        cmocka_unit_test(a_fault_finds_its_code_and_a_wire_has_one_for_each_way_to_fail),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
