#include "core/com/offsets.h"
#include "support/unit.h"

TEST(no_more_than_eight_frames_share_an_instant_when_every_millisecond_is_full)
{
    struct offsets offsets = {0};
    unsigned counts[US_PER_MS] = {0};

    for (int i = 0; i < 200; i++) {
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_more_than_eight_frames_share_an_instant_when_every_millisecond_is_full),
        cmocka_unit_test(two_senders_of_mixed_cycles_fill_each_instant_to_eight_frames_at_most),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
