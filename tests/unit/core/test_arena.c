/* The arena, as a module of the core uses it. */
#include "core/j1939/tp_receiver.h"
#include "support/unit.h"

static size_t bytes_with_buffer_of(size_t buffer_bytes)
{
    struct arena measure = {0};

    tp_receiver_in(&measure, 1, buffer_bytes);
    return measure.used_bytes;
}

TEST(an_array_takes_the_fewest_whole_words_that_hold_it)
{
    size_t others = bytes_with_buffer_of(0);

    assert_int_equal(bytes_with_buffer_of(1) - others, 8);
    assert_int_equal(bytes_with_buffer_of(8) - others, 8);
    assert_int_equal(bytes_with_buffer_of(9) - others, 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_array_takes_the_fewest_whole_words_that_hold_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
