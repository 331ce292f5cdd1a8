#include "views/panel/calibrations.h"

#include <limits.h>

#include "base/escape.h"
#include "base/units.h"
#include "setup/profile/calibration_text.h"

/* A default that only follows the curves has not been changed: it goes back when they do. */
static bool is_changed(const struct bench *bench, calibration_index key)
{
    const struct profile *profile = &bench->setup->node.profile;
    const double *values = bench->node->pages.in_use;

    return values[key] != profile->calibration[key] && !follows_other_keys(profile, values, key);
}

static json_t *calibration_json(const struct bench *bench, calibration_index key)
{
    const struct calibrations *all = &bench->setup->vehicle.calibrations;
    const struct calibration *item = &all->items[key];
    double value = bench->node->pages.in_use[key];
    bool changed = is_changed(bench, key);

    return json_pack("{s:o, s:f, s:s, s:o, s:s, s:b, s:o, s:b, s:o, s:o}", "key",
                     json_text(item->key), "value", value, "unit", unit_symbol(item->quantity),
                     "text", json_text(calibration_text(all, key, value).text), "source",
                     provenance_word(changed ? FROM_USER : item->provenance), "changed", changed,
                     "launch_text", json_text(item->written), "in_profile", item->line != 0, "min",
                     json_real_or_null(all->limits[key].min), "max",
                     json_real_or_null(all->limits[key].max));
}

static long place_of(const struct calibration *item)
{
    return item->line != 0 ? item->line : LONG_MAX;
}

static int compare_places(const void *one, const void *other, void *items)
{
    long one_place = place_of((struct calibration *)items + *(const calibration_index *)one);
    long other_place = place_of((struct calibration *)items + *(const calibration_index *)other);

    return (one_place > other_place) - (one_place < other_place);
}

json_t *calibrations_json(const struct bench *bench)
{
    const struct calibrations *all = &bench->setup->vehicle.calibrations;
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(calibration_index));
    json_t *list = json_array();

    for (calibration_index key = 0; key < all->key_count; key++) {
        if (all->items[key].needs == NULL) {
            g_array_append_val(keys, key);
        }
    }
    g_array_sort_with_data(keys, compare_places, (void *)all->items);
    for (size_t i = 0; i < keys->len; i++) {
        json_array_append_new(list,
                              calibration_json(bench, g_array_index(keys, calibration_index, i)));
    }
    return list;
}

json_t *calibrated_json(const struct bench *bench)
{
    const struct calibrations *all = &bench->setup->vehicle.calibrations;
    json_t *values = json_object();

    for (calibration_index key = 0; key < all->key_count; key++) {
        if (is_changed(bench, key)) {
            json_object_set_new(values, all->items[key].key,
                                json_real(bench->node->pages.in_use[key]));
        }
    }
    return values;
}
