#include <stdlib.h>

#include "core/com/offsets.h"
#include "core/com/table.h"
#include "support/unit.h"

TEST(no_more_than_eight_frames_share_an_instant_when_every_millisecond_is_full)
{
    struct offsets offsets = {0};
    unsigned counts[US_PER_MS] = {0};

    for (int i = 0; i < MESSAGES_MAX; i++) {
        int32_t offset_us = offsets_take_us(&offsets, US_PER_MS);

        assert_in_range(offset_us, 0, US_PER_MS - 1);
        assert_in_range(++counts[offset_us], 1, FRAMES_AT_ONCE_MAX);
    }
}

TEST(two_senders_of_mixed_cycles_fill_each_instant_to_eight_frames_at_most)
{
    static const int64_t cycles_ms[] = {20, 50, 100, 100, 10, 25};
    static unsigned counts[OFFSET_WINDOW_MS * US_PER_MS];
    struct offsets senders[] = {{.gives_way = false}, {.gives_way = true}};
    unsigned frames = 0;
    unsigned instants = 0;

    for (size_t i = 0; i < 4000; i++) {
        int64_t cycle_us = cycles_ms[i / 2 % 6] * US_PER_MS;

        for (int64_t at_us = offsets_take_us(&senders[i % 2], cycle_us);
             at_us < OFFSET_WINDOW_MS * US_PER_MS; at_us += cycle_us) {
            frames++;
            instants += counts[at_us] == 0;
            assert_in_range(++counts[at_us], 1, FRAMES_AT_ONCE_MAX);
        }
    }
    /* Each instant wakes the sender, so they are to be half full at least. */
    assert_in_range(instants, 1, frames / (FRAMES_AT_ONCE_MAX / 2));
}

TEST(eight_frames_keep_to_the_whole_cycle_and_each_other_takes_a_free_millisecond)
{
    for (int64_t cycle_ms = 25; cycle_ms <= OFFSET_WINDOW_MS; cycle_ms *= 2) {
        struct offsets offsets = {0};
        bool is_taken[OFFSET_WINDOW_MS] = {true};

        for (int i = 0; i < FRAMES_AT_ONCE_MAX; i++) {
            assert_int_equal(offsets_take_us(&offsets, cycle_ms * US_PER_MS), 0);
        }
        for (int i = 1; i < cycle_ms; i++) {
            int32_t offset_us = offsets_take_us(&offsets, cycle_ms * US_PER_MS);

            assert_in_range(offset_us, 0, cycle_ms * US_PER_MS - 1);
            assert_false(is_taken[offset_us / US_PER_MS]);
            is_taken[offset_us / US_PER_MS] = true;
        }
    }
}

TEST(a_few_frames_are_scattered_and_do_not_follow_each_other_in_a_burst)
{
    struct offsets offsets = {.gives_way = true};
    int32_t before_us = offsets_take_us(&offsets, US_PER_S);

    for (int i = 0; i < 20; i++) {
        int32_t offset_us = offsets_take_us(&offsets, US_PER_S);

        assert_true(abs(offset_us - before_us) > US_PER_MS);
        before_us = offset_us;
    }
}

TEST(the_only_free_millisecond_is_found_wherever_it_is)
{
    for (int free_ms = 0; free_ms < OFFSET_WINDOW_MS; free_ms++) {
        struct offsets offsets = {.count = FRAMES_AT_ONCE_MAX};

        for (int ms = 0; ms < OFFSET_WINDOW_MS; ms++) {
            offsets.loads[ms] = ms != free_ms;
        }
        assert_int_equal(offsets_take_us(&offsets, US_PER_S), free_ms * US_PER_MS);
    }
}

/* At 30 Hz a frame drifts through the whole window. */
TEST(a_frame_counts_in_each_millisecond_that_it_ever_falls_in)
{
    static const int64_t cycles_us[] = {100000, 20000, 30000, 250000, 33333};
    struct offsets offsets = {0};
    uint16_t expected[OFFSET_WINDOW_MS] = {0};

    for (size_t i = 0; i < sizeof cycles_us / sizeof cycles_us[0]; i++) {
        bool falls_in[OFFSET_WINDOW_MS] = {false};

        for (int64_t at_us = offsets_take_us(&offsets, cycles_us[i]); at_us < 3600 * US_PER_S;
             at_us += cycles_us[i]) {
            falls_in[at_us / US_PER_MS % OFFSET_WINDOW_MS] = true;
        }
        for (int ms = 0; ms < OFFSET_WINDOW_MS; ms++) {
            expected[ms] += falls_in[ms];
        }
        assert_memory_equal(offsets.loads, expected, sizeof expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_more_than_eight_frames_share_an_instant_when_every_millisecond_is_full),
        cmocka_unit_test(two_senders_of_mixed_cycles_fill_each_instant_to_eight_frames_at_most),
        cmocka_unit_test(
            eight_frames_keep_to_the_whole_cycle_and_each_other_takes_a_free_millisecond),
        cmocka_unit_test(a_few_frames_are_scattered_and_do_not_follow_each_other_in_a_burst),
        cmocka_unit_test(the_only_free_millisecond_is_found_wherever_it_is),
        cmocka_unit_test(a_frame_counts_in_each_millisecond_that_it_ever_falls_in),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
