#include "setup/map/row_parts.h"

#include <glib.h>

static const void *intern(const void *part, size_t size)
{
    static GHashTable *parts;

    if (size == 0) {
        return NULL;
    }
    parts = parts != NULL ? parts : g_hash_table_new(g_bytes_hash, g_bytes_equal);
    g_autoptr(GBytes) sought = g_bytes_new_static(part, size);
    GBytes *kept = g_hash_table_lookup(parts, sought);

    if (kept == NULL) {
        kept = g_bytes_new_take(g_memdup2(part, size), size);
        g_hash_table_add(parts, kept);
    }
    return g_bytes_get_data(kept, NULL);
}

struct raw_ranges intern_ranges(const struct signal_layout *layout,
                                const struct number_ranges *numbers)
{
    struct raw_range ranges[BINDING_RANGES_MAX];
    size_t count = 0;

    for (size_t i = 0; i < numbers->count; i++) {
        const struct number_range *range = &numbers->ranges[i];
        bool holds_low = raw_of_number(layout, range->low, &ranges[count].low);
        bool holds_high = raw_of_number(layout, range->high, &ranges[count].high);

        count += holds_low || holds_high || ranges[count].low != ranges[count].high;
    }
    return (struct raw_ranges){intern(ranges, count * sizeof *ranges), count};
}

const struct signal_test *intern_tests(const struct signal_test *tests, size_t count)
{
    return intern(tests, count * sizeof *tests);
}

const struct com_signal *intern_rows(const struct com_signal *rows, size_t count)
{
    return intern(rows, count * sizeof *rows);
}

const struct protection *intern_protection(const struct protection *protection)
{
    return is_protected(protection) ? intern(protection, sizeof *protection) : &no_protection;
}

void row_set_translations(struct com_signal *row, const struct translation *translations,
                          size_t count)
{
    row->translations = intern(translations, count * sizeof *translations);
    row->translation_count = (uint8_t)count;
}
