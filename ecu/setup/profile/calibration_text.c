#include "setup/profile/calibration_text.h"

#include <string.h>

#include "base/units.h"

enum {
    SHORT_DECIMALS_MAX = 4,
    DECIMALS_MAX = 6, /* values are rounded to a millionth */
};

static bool write_in(const char *unit_text, enum quantity quantity, double value, int decimals_max,
                     struct value_text *written)
{
    struct problem ignored;
    struct unit unit;
    double read;

    for (int decimals = 0;
         decimals <= decimals_max && parse_unit(unit_text, quantity, &unit, &ignored); decimals++) {
        g_snprintf(written->text, sizeof written->text, "%.*f %s", decimals,
                   (value - unit.offset) / unit.factor, unit_text);
        if (parse_quantity(written->text, &quantity, &read, &ignored) && read == value) {
            return true;
        }
    }
    return false;
}

struct value_text calibration_text(const struct calibrations *calibrations, calibration_index index,
                                   double value)
{
    const struct calibration *item = &calibrations->items[index];
    const char *own_unit = unit_symbol(item->quantity);
    struct value_text written;

    if (value == calibrations->values[index]) {
        g_strlcpy(written.text, item->written, sizeof written.text);
    } else if (!write_in(unit_in(item->written), item->quantity, value, SHORT_DECIMALS_MAX,
                         &written) &&
               !write_in(own_unit, item->quantity, value, DECIMALS_MAX, &written)) {
        g_snprintf(written.text, sizeof written.text, "%.17g %s", value, own_unit);
    }
    return written;
}

static bool fail_limits(const struct calibrations *calibrations, struct calibration_error error,
                        const char *written, struct problem *problem)
{
    const struct calibration *which = &calibrations->items[error.which];
    struct calibration_limits limits = calibrations->limits[error.which];

    if (which->needs != NULL) {
        return fail(problem, "%s does nothing without %s", which->key, which->needs);
    }
    return fail(problem, "%s (%s) must lie in the range of %s, %.7g to %.7g %s", which->key,
                written, which->limited_by,
                error.kind == CALIBRATION_RAMP_TOO_SLOW ? RAMP_MIN_PERCENT_PER_S : limits.min,
                limits.max, unit_symbol(which->quantity));
}

bool fail_calibration(const struct calibrations *calibrations, const double *values,
                      struct calibration_error error, struct problem *problem)
{
    struct value_text which = calibration_text(calibrations, error.which, values[error.which]);
    struct value_text other = calibration_text(calibrations, error.other, values[error.other]);

    switch (error.kind) {
    case CALIBRATION_NOT_BELOW:
    case CALIBRATION_NOT_ABOVE:
        return fail(problem, "%s (%s) must be %s %s (%s)",
                    calibration_name(&calibrations->items[error.which]), which.text,
                    error.kind == CALIBRATION_NOT_BELOW ? "below" : "above",
                    calibration_name(&calibrations->items[error.other]), other.text);
    case CALIBRATION_NOT_RISING:
        return fail(problem, "the points must rise, but %s comes after %s; put them in order",
                    which.text, other.text);
    case CALIBRATION_NO_DUTY:
        return fail(problem, "this curve never asks for the fan; raise its last duty");
    case CALIBRATION_BLOWS_FUSE:
        return fail(problem, "with these values a fuse blows, though the wiring has no fault");
    case CALIBRATION_STOPS_FAN:
        return fail(problem, "with these values the node cannot turn any fan");
    default:
        return fail_limits(calibrations, error, which.text, problem);
    }
}

static bool has_default(const struct calibrations *all, const struct profile *profile,
                        const double *values, calibration_index key)
{
    return key == CAL_CONTROL_THRESHOLD || key == profile->duties.min_on
               ? follows_other_keys(profile, values, key)
               : values[key] == all->items[key].file_value;
}

/* For a key that has no line, and no longer has its default. */
static void add_lines(GString *text, const struct vehicle *vehicle, const struct profile *profile,
                      const double *values, size_t after)
{
    const struct calibrations *all = &vehicle->calibrations;
    g_autoptr(GString) lines = g_string_new(NULL);

    for (calibration_index key = 0; key < all->key_count; key++) {
        if (all->items[key].line == 0 && !has_default(all, profile, values, key)) {
            g_string_append_printf(lines, "\n%s = %s", all->items[key].key,
                                   calibration_text(all, key, values[key]).text);
        }
    }
    if (lines->len > 0 && after > 0) {
        g_string_insert(text, (gssize)(after + strcspn(text->str + after, "\n")), lines->str);
    } else if (lines->len > 0) {
        g_string_append_printf(text, "%s\n[calibration]%s\n",
                               g_str_has_suffix(text->str, "\n") ? "" : "\n", lines->str);
    }
}

/* The key whose value stands last before that place in the text; NULL if none does. */
static const struct calibration *last_before(const struct calibrations *all, size_t end)
{
    const struct calibration *last = NULL;

    for (const struct calibration *item = all->items; item < all->items + all->key_count; item++) {
        if (item->line != 0 && item->value_at < end && (last == NULL || item->line > last->line)) {
            last = item;
        }
    }
    return last;
}

char *profile_text_with(const struct vehicle *vehicle, const struct profile *profile,
                        const double *values)
{
    const struct calibrations *all = &vehicle->calibrations;
    GString *text = g_string_new(vehicle->text);
    const struct calibration *item = last_before(all, text->len);

    /* From the end, so that no edit moves a place that is still to come. */
    add_lines(text, vehicle, profile, values, item != NULL ? item->value_at : 0);
    for (; item != NULL; item = last_before(all, item->value_at)) {
        calibration_index key = (calibration_index)(item - all->items);

        if (values[key] != item->file_value) {
            g_string_erase(text, (gssize)item->value_at, (gssize)item->value_bytes);
            g_string_insert(text, (gssize)item->value_at,
                            calibration_text(all, key, values[key]).text);
        }
    }
    return g_string_free(text, false);
}
