/* The heap, held against a plain search of the same times. */
#include <glib.h>

#include "core/com/due_queue.h"
#include "support/unit.h"

enum {
    ITEMS = 37,
};

static void assert_first_is_earliest(const struct due_queue *queue, const int64_t *times_us)
{
    uint32_t earliest = 0;

    for (uint32_t item = 1; item < queue->count; item++) {
        earliest = times_us[item] < times_us[earliest] ? item : earliest;
    }
    assert_int_equal(queue->entries[0].item, earliest);
    assert_int_equal(due_queue_first_us(queue), times_us[earliest]);
}

TEST(the_first_is_the_earliest_and_of_equals_the_lowest)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct arena measure = {0};
    int64_t times_us[ITEMS] = {0};

    due_queue_in(&measure, ITEMS);
    g_autofree void *storage = g_malloc(measure.used_bytes);
    struct due_queue queue = due_queue_in(&(struct arena){.storage = storage}, ITEMS);

    assert_int_equal(due_queue_first_us(&queue), NEVER_US);
    for (size_t item = 0; item < ITEMS; item++) {
        times_us[item] = g_rand_int_range(random, 0, 20);
        due_queue_add(&queue, times_us[item]);
        assert_first_is_earliest(&queue, times_us);
    }
    for (int round = 0; round < 5000; round++) {
        uint32_t item = round % 2 == 0 ? queue.entries[0].item : g_rand_int(random) % ITEMS;

        times_us[item] = round / 10 + g_rand_int_range(random, 0, 20);
        due_queue_move(&queue, item, times_us[item]);
        assert_first_is_earliest(&queue, times_us);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_is_the_earliest_and_of_equals_the_lowest),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
