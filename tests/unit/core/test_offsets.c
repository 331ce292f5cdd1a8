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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_more_than_eight_frames_share_an_instant_when_every_millisecond_is_full),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
