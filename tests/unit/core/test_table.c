/* The table's search, held against a plain one through its filters, and what a receiver gets. */
#include <glib.h>

#include "core/com/table.h"
#include "support/unit.h"

enum {
    MESSAGES = 300,
};

static size_t plain_match(const struct message_table *table, enum transmitter transmitter,
                          const struct frame *frame, size_t start)
{
    while (start < table->message_count &&
           (table->messages[start].transmitter != transmitter ||
            !id_filter_matches(&table->messages[start].filter, frame))) {
        start++;
    }
    return start;
}

/* Few of them, so that filters overlap. */
static uint32_t some_id(GRand *random)
{
    return g_rand_int(random) & 0x10010303;
}

TEST(a_frame_finds_each_of_its_messages_in_the_order_of_the_table)
{
    static const uint32_t masks[] = {FRAME_EXTENDED_ID_MAX, 0x03FFFF00, 0x03FF0000, 0x03FF0001};
    static struct com_message messages[MESSAGES];
    static struct table_key keys[MESSAGES];
    struct message_table table = {.messages = messages, .keys = keys};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    size_t found = 0;

    while (table.message_count < MESSAGES) {
        struct com_message message = {.transmitter = g_rand_int(random) % 2};
        struct frame frame = {.type = g_rand_int(random) % 8 == 0 ? FRAME_REMOTE : FRAME_DATA};

        message.filter.id = some_id(random);
        message.filter.mask = masks[g_rand_int(random) % G_N_ELEMENTS(masks)];
        message.filter.extended = g_rand_boolean(random);
        table_append(&table, &message);
        frame.id = some_id(random);
        frame.extended = g_rand_boolean(random);
        for (size_t start = 0; start < table.message_count; start++) {
            size_t expected = plain_match(&table, message.transmitter, &frame, start);

            assert_int_equal(table_match(&table, message.transmitter, &frame, start), expected);
            found += expected < table.message_count;
        }
    }
    assert_true(found > MESSAGES);
}

TEST(a_frame_gives_the_samples_of_the_first_message_and_of_a_later_one_that_it_is_too)
{
    struct com_signal rows[] = {{.slot = 3, .layout.length_bits = 8},
                                {.slot = 5, .layout.length_bits = 8}};
    struct com_message messages[G_N_ELEMENTS(rows)];
    struct table_key keys[G_N_ELEMENTS(rows)];
    struct message_table table = {.messages = messages, .keys = keys};
    struct frame frame = {.id = 0x100, .length = 1};
    struct reception rx = {.table = &table, .frame = &frame};

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        table_append(&table, &(struct com_message){.filter = id_filter_exact(frame.id, false),
                                                   .protection = &no_protection,
                                                   .signals = &rows[i],
                                                   .signal_count = 1});
    }
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        assert_true(reception_next(&rx));
        assert_int_equal(rx.slot, rows[i].slot);
    }
    assert_false(reception_next(&rx));
}

TEST(a_receiver_has_room_to_follow_just_the_slots_that_can_have_several_senders)
{
    struct com_signal rows[] = {{.slot = 2}, {.slot = 3}, {.slot = 1}, {.slot = SLOT_CONSTANT}};
    struct com_message messages[] = {
        {.source_mask = J1939_SOURCE_MASK, .signals = rows, .signal_count = G_N_ELEMENTS(rows)},
        {.signals = &(struct com_signal){.slot = 9}, .signal_count = 1},
    };
    struct message_table table = {.messages = messages, .message_count = G_N_ELEMENTS(messages)};

    assert_int_equal(rx_state_in(&(struct arena){0}, &table).slot_count, 4);
    messages[0].signal_count = 1;
    assert_int_equal(rx_state_in(&(struct arena){0}, &table).slot_count, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_finds_each_of_its_messages_in_the_order_of_the_table),
        cmocka_unit_test(
            a_frame_gives_the_samples_of_the_first_message_and_of_a_later_one_that_it_is_too),
        cmocka_unit_test(
            a_receiver_has_room_to_follow_just_the_slots_that_can_have_several_senders),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
