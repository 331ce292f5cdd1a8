/* Status bytes are worked out from their bits: 01 failed, 02 failed this cycle, 04 pending,
 * 08 confirmed, 10 untested since clear, 20 failed since clear, 40 untested this cycle, 80 MIL. */
#include "core/dtc/memory.h"
#include "support/unit.h"

static struct fault_memory memory;

#define assert_status(dtc, expected) assert_int_equal(memory.records[dtc].status, expected)

static void start(void)
{
    fault_memory_init(&memory);
    fault_memory_begin_cycle(&memory);
}

static void fail_code(enum dtc dtc, bool forces_fan, uint32_t run_time_s)
{
    struct dtc_failure failure = {
        .dtc = dtc, .forces_fan = forces_fan, .freeze_frame.run_time_s = run_time_s};

    fault_memory_fail(&memory, &failure);
}

static void run_clean_cycles(enum dtc dtc, int count)
{
    for (int i = 0; i < count; i++) {
        fault_memory_begin_cycle(&memory);
        fault_memory_pass(&memory, dtc);
        fault_memory_end_cycle(&memory);
    }
}

TEST(a_new_memory_is_untested_and_a_pass_makes_it_clean)
{
    fault_memory_init(&memory);
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        assert_status(dtc, 0x50);
    }
    assert_int_equal(fault_memory_stored(&memory), 0);
    assert_int_equal(fault_memory_permanent(&memory), 0);
    assert_int_equal(fault_memory_freeze_frame_dtc(&memory), DTCS_MAX);
    assert_false(fault_memory_lights_mil(&memory));

    run_clean_cycles(DTC_P0115, 1);
    assert_status(DTC_P0115, 0x00);
    assert_int_equal(memory.records[DTC_P0115].clean_cycles, 0);
    fault_memory_begin_cycle(&memory);
    assert_status(DTC_P0115, 0x40);
    assert_status(DTC_P0530, 0x50);
}

TEST(a_forcing_code_is_confirmed_permanent_and_lit_at_once)
{
    start();
    fail_code(DTC_P0115, true, 0);
    assert_status(DTC_P0115, 0xAF);
    assert_true(fault_memory_lights_mil(&memory));
    assert_int_equal(fault_memory_stored(&memory), dtc_bit(DTC_P0115));
    assert_int_equal(fault_memory_permanent(&memory), dtc_bit(DTC_P0115));
    fault_memory_pass(&memory, DTC_P0115);
    assert_status(DTC_P0115, 0xAE);
    fault_memory_begin_cycle(&memory);
    assert_status(DTC_P0115, 0xEC);
}

TEST(any_other_code_is_pending_first_and_confirmed_in_a_second_cycle)
{
    start();
    fail_code(DTC_P0530, false, 0);
    fail_code(DTC_P0530, false, 0);
    assert_status(DTC_P0530, 0x27);
    assert_int_equal(fault_memory_stored(&memory), dtc_bit(DTC_P0530));
    fault_memory_begin_cycle(&memory);
    assert_status(DTC_P0530, 0x65);
    fail_code(DTC_P0530, false, 0);
    assert_status(DTC_P0530, 0x2F);
    assert_false(fault_memory_lights_mil(&memory));
    assert_int_equal(fault_memory_permanent(&memory), 0);
}

TEST(a_clean_cycle_drops_a_pending_code)
{
    start();
    fail_code(DTC_P0530, false, 0);
    run_clean_cycles(DTC_P0530, 1);
    assert_status(DTC_P0530, 0x20);
    assert_int_equal(fault_memory_stored(&memory), 0);
    fault_memory_begin_cycle(&memory);
    fail_code(DTC_P0530, false, 0);
    assert_status(DTC_P0530, 0x27);
}

TEST(the_mil_goes_off_after_3_clean_cycles_and_the_code_is_erased_after_40)
{
    start();
    fail_code(DTC_P0115, true, 0);
    run_clean_cycles(DTC_P0115, 2);
    assert_status(DTC_P0115, 0xA8);
    assert_int_equal(fault_memory_permanent(&memory), dtc_bit(DTC_P0115));
    run_clean_cycles(DTC_P0115, 1);
    assert_status(DTC_P0115, 0x28);
    assert_int_equal(fault_memory_permanent(&memory), 0);
    run_clean_cycles(DTC_P0115, 36);
    assert_status(DTC_P0115, 0x28);
    assert_int_equal(fault_memory_stored(&memory), dtc_bit(DTC_P0115));
    run_clean_cycles(DTC_P0115, 1);
    assert_status(DTC_P0115, 0x00);
    assert_int_equal(memory.records[DTC_P0115].occurrences, 0);
}

TEST(a_new_failure_starts_the_count_of_clean_cycles_again)
{
    start();
    fail_code(DTC_P0118, true, 0);
    run_clean_cycles(DTC_P0118, 2);
    fault_memory_begin_cycle(&memory);
    fault_memory_pass(&memory, DTC_P0118);
    fail_code(DTC_P0118, true, 0);
    fault_memory_pass(&memory, DTC_P0118);
    run_clean_cycles(DTC_P0118, 2);
    assert_int_equal(memory.records[DTC_P0118].clean_cycles, 2);
    assert_true(fault_memory_lights_mil(&memory));
}

TEST(an_untested_cycle_neither_heals_nor_ages)
{
    start();
    fail_code(DTC_P0118, true, 0);
    for (int i = 0; i < 50; i++) {
        fault_memory_begin_cycle(&memory);
    }
    assert_status(DTC_P0118, 0xED);
}

TEST(a_cycle_counts_once_whether_it_ends_by_the_key_or_by_a_power_loss)
{
    start();
    fail_code(DTC_P0118, true, 0);
    run_clean_cycles(DTC_P0118, 1);
    fault_memory_end_cycle(&memory);
    fault_memory_begin_cycle(&memory);
    assert_int_equal(memory.records[DTC_P0118].clean_cycles, 1);
    fault_memory_pass(&memory, DTC_P0118);
    fault_memory_begin_cycle(&memory);
    assert_int_equal(memory.records[DTC_P0118].clean_cycles, 2);
}

TEST(a_permanent_code_outlives_a_clear_until_one_clean_cycle)
{
    start();
    fail_code(DTC_P0115, true, 0);
    fault_memory_clear(&memory, dtc_bit(DTC_P0115));
    assert_status(DTC_P0115, 0x50);
    assert_int_equal(memory.records[DTC_P0115].occurrences, 0);
    fault_memory_begin_cycle(&memory);
    fault_memory_pass(&memory, DTC_P0115);
    assert_int_equal(fault_memory_permanent(&memory), dtc_bit(DTC_P0115));
    fault_memory_end_cycle(&memory);
    assert_int_equal(fault_memory_permanent(&memory), 0);
}

TEST(occurrences_stop_at_255_and_the_first_freeze_frame_stays)
{
    start();
    for (uint32_t i = 1; i <= 300; i++) {
        fail_code(DTC_P0118, true, i);
        assert_int_equal(memory.records[DTC_P0118].occurrences, i < 255 ? i : 255);
    }
    assert_int_equal(memory.records[DTC_P0118].freeze_frame.run_time_s, 1);
}

TEST(another_failure_type_takes_a_new_freeze_frame)
{
    struct dtc_failure failure = {
        .dtc = DTC_P0480, .type = FAILURE_SHORT_TO_BATTERY, .freeze_frame.run_time_s = 7};

    start();
    fault_memory_fail(&memory, &failure);
    failure.type = FAILURE_SHORT_TO_GROUND_OR_OPEN;
    failure.freeze_frame.run_time_s = 9;
    fault_memory_fail(&memory, &failure);
    assert_int_equal(memory.records[DTC_P0480].failure_type, 0x14);
    assert_int_equal(memory.records[DTC_P0480].freeze_frame.run_time_s, 9);
}

TEST(the_oldest_confirmed_code_has_the_freeze_frame_and_else_the_oldest_pending_one)
{
    start();
    fail_code(DTC_P0500, false, 0);
    fail_code(DTC_U0121, false, 0);
    fail_code(DTC_P0530, false, 0);
    assert_int_equal(fault_memory_freeze_frame_dtc(&memory), DTC_P0500);
    fail_code(DTC_P0115, true, 0);
    fail_code(DTC_P0118, true, 0);
    assert_int_equal(fault_memory_freeze_frame_dtc(&memory), DTC_P0115);

    /* The serial numbers go into the fault memory file. */
    assert_int_equal(memory.records[DTC_P0500].serial, 0);
    assert_int_equal(memory.records[DTC_P0530].serial, 2);
    assert_int_equal(memory.records[DTC_P0118].serial, 4);

    memory.records[DTC_P0118].serial = memory.records[DTC_P0115].serial;
    assert_int_equal(fault_memory_freeze_frame_dtc(&memory), DTC_P0115);
}

TEST(nothing_past_the_last_record_is_touched)
{
    union {
        struct fault_memory memory;
        struct dtc_record records[DTCS_MAX + 1];
    } guarded;

    fault_memory_init(&guarded.memory);
    guarded.records[DTCS_MAX].clean_cycles = 40;
    fault_memory_begin_cycle(&guarded.memory);
    assert_int_equal(fault_memory_matching(&guarded.memory, DTC_FAILED), 0);
    fault_memory_clear(&guarded.memory, UINT32_MAX);
    fault_memory_end_cycle(&guarded.memory);
    assert_int_equal(guarded.records[DTCS_MAX].clean_cycles, 40);
}

#define assert_revised_by(change)                                                                  \
    do {                                                                                           \
        uint32_t before = memory.revision;                                                         \
                                                                                                   \
        change;                                                                                    \
        assert_int_not_equal(memory.revision, before);                                             \
    } while (0)

TEST(every_change_moves_the_revision)
{
    fault_memory_init(&memory);
    assert_revised_by(fault_memory_begin_cycle(&memory));
    assert_revised_by(fail_code(DTC_P0118, true, 0));
    assert_revised_by(fault_memory_pass(&memory, DTC_P0118));
    assert_revised_by(fault_memory_clear(&memory, dtc_bit(DTC_P0118)));
    assert_revised_by(fault_memory_end_cycle(&memory));
}

/* The table of docs/reference/j1939.md. */
TEST(each_code_has_its_spn_and_fmi)
{
    const struct spn_fmi expected[] = {
        [DTC_P0115] = {110, 19}, [DTC_P0117] = {110, 4},  [DTC_P0118] = {110, 3},
        [DTC_U0100] = {110, 9},  [DTC_P0217] = {110, 0},  [DTC_P0480] = {1071, 5},
        [DTC_P0481] = {1557, 5}, [DTC_U0121] = {84, 9},   [DTC_P0500] = {84, 2},
        [DTC_U0164] = {985, 9},  [DTC_U0424] = {985, 19}, [DTC_P0530] = {605, 2},
    };

    for (size_t i = 0; i < sizeof expected / sizeof expected[0]; i++) {
        assert_int_equal(builtin_dtcs[i].j1939.spn, expected[i].spn);
        assert_int_equal(builtin_dtcs[i].j1939.fmi, expected[i].fmi);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_memory_is_untested_and_a_pass_makes_it_clean),
        cmocka_unit_test(a_forcing_code_is_confirmed_permanent_and_lit_at_once),
        cmocka_unit_test(any_other_code_is_pending_first_and_confirmed_in_a_second_cycle),
        cmocka_unit_test(a_clean_cycle_drops_a_pending_code),
        cmocka_unit_test(the_mil_goes_off_after_3_clean_cycles_and_the_code_is_erased_after_40),
        cmocka_unit_test(a_new_failure_starts_the_count_of_clean_cycles_again),
        cmocka_unit_test(an_untested_cycle_neither_heals_nor_ages),
        cmocka_unit_test(a_cycle_counts_once_whether_it_ends_by_the_key_or_by_a_power_loss),
        cmocka_unit_test(a_permanent_code_outlives_a_clear_until_one_clean_cycle),
        cmocka_unit_test(occurrences_stop_at_255_and_the_first_freeze_frame_stays),
        cmocka_unit_test(another_failure_type_takes_a_new_freeze_frame),
        cmocka_unit_test(
            the_oldest_confirmed_code_has_the_freeze_frame_and_else_the_oldest_pending_one),
        cmocka_unit_test(every_change_moves_the_revision),
        cmocka_unit_test(nothing_past_the_last_record_is_touched),
        cmocka_unit_test(each_code_has_its_spn_and_fmi),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
