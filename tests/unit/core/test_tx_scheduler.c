/* What the scheduler's header promises, on tables that are written out here. */
#include <glib.h>

#include "core/com/tx_scheduler.h"
#include "support/frames.h"
#include "support/storage.h"
#include "support/unit.h"

#define CYCLE_US (100 * US_PER_MS)

static struct com_message messages[FRAMES_AT_ONCE_MAX];
static struct message_table table;
static struct tx_scheduler tx;

static int empty_the_table(void **state)
{
    (void)state;
    table = (struct message_table){.messages = messages};
    return 0;
}

static struct com_message *add_played(enum transmitter transmitter, const char *frame_text)
{
    messages[table.message_count] = (struct com_message){.transmitter = transmitter,
                                                         .start = frame_from_text(frame_text),
                                                         .is_played = true,
                                                         .cycle_us = CYCLE_US,
                                                         .protection = &no_protection};
    return &messages[table.message_count++];
}

static void assert_next(int64_t now_us, const char *expected)
{
    struct frame frame;

    assert_true(tx_poll(&tx, now_us, &frame));
    assert_string_equal(frame_to_text(&frame).text, expected);
}

TEST(an_empty_table_needs_no_storage_and_touches_none)
{
    int64_t storage = 7;
    struct tx_scheduler empty;

    assert_int_equal(tx_storage_bytes(&table, SENT_BY_NODE), 0);
    tx_start(&empty, &table, SENT_BY_NODE, &storage);
    assert_ptr_equal(empty.storage, &storage);
    assert_int_equal(storage, 7);
    assert_int_equal(empty.deadline_us, NEVER_US);
}

TEST(there_is_room_for_a_page_for_each_multiplexed_row_and_for_one_more)
{
    static const struct raw_range one = {1, 1};
    static const struct signal_test on_page_1 = {{.length_bits = 8}, {&one, 1}};
    static struct com_signal rows[] = {
        {.slot = SLOT_CONSTANT,
         .multiplexor_count = 1,
         .on_demand = true,
         .multiplexors = &on_page_1},
        {.slot = SLOT_CONSTANT},
    };
    struct com_message *message = add_played(SENT_BY_NODE, "100#00");

    message->signals = rows;
    message->signal_count = G_N_ELEMENTS(rows);
    tx_reopen(&tx, &table, SENT_BY_NODE);
    assert_int_equal(tx.page_count, 2);
    assert_ptr_equal(tx.pages + tx.page_count, tx.payloads);
}

TEST(a_played_message_with_no_rows_starts_with_its_payload_and_a_counter_of_zero)
{
    static const struct protection counted = {
        .counter.length_bits = 4, .counter_step = 1, .counter_last = 15};

    add_played(SENT_BY_RESTBUS, "100#AF")->protection = &counted;
    table.slot_count = 2;
    tx_reopen(&tx, &table, SENT_BY_RESTBUS);
    assert_next(0, "100#A0");
    assert_next(CYCLE_US, "100#A1");
}

TEST(the_restbus_leaves_the_whole_milliseconds_only_to_a_node_that_is_played)
{
    struct com_message *own = add_played(SENT_BY_NODE, "100#");

    add_played(SENT_BY_RESTBUS, "200#");
    tx_reopen(&tx, &table, SENT_BY_RESTBUS);
    assert_int_not_equal(tx.deadline_us % US_PER_MS, 0);
    own->is_played = false;
    tx_reopen(&tx, &table, SENT_BY_RESTBUS);
    assert_int_equal(tx.deadline_us, 0);
}

TEST(eight_frames_have_no_offsets_and_keep_to_the_whole_cycles_after_a_pause)
{
    while (table.message_count < FRAMES_AT_ONCE_MAX) {
        add_played(SENT_BY_NODE, "100#");
    }
    tx_reopen(&tx, &table, SENT_BY_NODE);
    tx_resume(&tx, CYCLE_US / 2);
    for (int i = 0; i < FRAMES_AT_ONCE_MAX; i++) {
        assert_next(CYCLE_US / 2, "100#");
    }
    assert_int_equal(tx.deadline_us, CYCLE_US);
}

TEST(a_fault_of_an_unknown_message_and_a_reset_of_no_counter_change_nothing)
{
    add_played(SENT_BY_NODE, "100#");
    tx_reopen(&tx, &table, SENT_BY_NODE);
    size_t bytes = tx_storage_bytes(&table, SENT_BY_NODE);
    g_autofree void *before = g_memdup2(tx.storage, bytes);

    tx_set_fault(&tx, table.message_count, (struct misbehaviour){.kind = TX_SILENT});
    tx_reset_counters(&tx);
    assert_memory_equal(tx.storage, before, bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(an_empty_table_needs_no_storage_and_touches_none, empty_the_table),
        cmocka_unit_test_setup(there_is_room_for_a_page_for_each_multiplexed_row_and_for_one_more,
                               empty_the_table),
        cmocka_unit_test_setup(
            a_played_message_with_no_rows_starts_with_its_payload_and_a_counter_of_zero,
            empty_the_table),
        cmocka_unit_test_setup(
            the_restbus_leaves_the_whole_milliseconds_only_to_a_node_that_is_played,
            empty_the_table),
        cmocka_unit_test_setup(
            eight_frames_have_no_offsets_and_keep_to_the_whole_cycles_after_a_pause,
            empty_the_table),
        cmocka_unit_test_setup(
            a_fault_of_an_unknown_message_and_a_reset_of_no_counter_change_nothing,
            empty_the_table),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
