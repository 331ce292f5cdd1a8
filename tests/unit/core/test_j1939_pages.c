/* The pages of a long message. Each needs a place of its own while it waits for the transport. */
#include "core/j1939/long_messages.h"
#include "support/unit.h"

enum {
    PAGE_COUNT = 40,
};

/* Byte 0 selects one of the first rows, and the last row is on every page. */
static struct com_message paged_message(void)
{
    static struct raw_range values[PAGE_COUNT];
    static struct signal_test multiplexors[PAGE_COUNT];
    static struct com_signal rows[PAGE_COUNT + 1];

    for (size_t i = 0; i < PAGE_COUNT; i++) {
        values[i] = (struct raw_range){i, i};
        multiplexors[i] = (struct signal_test){{.length_bits = 8}, {&values[i], 1}};
        rows[i] = (struct com_signal){.multiplexor_count = 1, .multiplexors = &multiplexors[i]};
    }
    return (struct com_message){.transmitter = SENT_BY_NODE,
                                .j1939 = true,
                                .start = {.extended = true, .length = 10},
                                .signals = rows,
                                .signal_count = PAGE_COUNT + 1};
}

static uint32_t page_at(const struct com_message *message, uint8_t multiplexor, uint8_t data)
{
    return page_in(message, &(struct frame){.length = 10, .data = {multiplexor, data}});
}

TEST(a_long_message_counts_once_and_again_for_each_multiplexed_row)
{
    struct com_message messages[] = {paged_message(), paged_message()};
    struct message_table table = {.messages = messages, .message_count = 1};

    assert_int_equal(count_long_pages(&table, SENT_BY_NODE), 1 + PAGE_COUNT);
    assert_int_equal(count_long_pages(&table, SENT_BY_RESTBUS), 0);
    messages[0].signal_count = 2;
    assert_int_equal(count_long_pages(&table, SENT_BY_NODE), 1 + 2);
}

TEST(frames_are_of_one_page_only_if_they_select_the_same_rows)
{
    struct com_message message = paged_message();

    for (unsigned one = 0; one <= PAGE_COUNT; one++) {
        for (unsigned other = 0; other <= PAGE_COUNT; other++) {
            assert_int_equal(page_at(&message, (uint8_t)one, 1) ==
                                 page_at(&message, (uint8_t)other, 2),
                             one == other);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_message_counts_once_and_again_for_each_multiplexed_row),
        cmocka_unit_test(frames_are_of_one_page_only_if_they_select_the_same_rows),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
