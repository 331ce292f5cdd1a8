#include <math.h>

#include "base/wording.h"
#include "setup/profile/rows.h"
#include "verify/drives/drive.h"
#include "verify/input_faults.h"

#define DRIVE_US (360 * US_PER_S)
#define LONGEST_MOVE_US (90 * US_PER_S)
#define GRAIN_US (100 * US_PER_MS)

struct driver {
    const struct inquiry *inquiry;
    GRand *random;
    struct experiment *drive;
};

static bool one_in(const struct driver *driver, int count)
{
    return g_rand_int_range(driver->random, 0, count) == 0;
}

static unsigned any_of(const struct driver *driver, size_t count)
{
    return (unsigned)g_rand_int_range(driver->random, 0, (gint32)count);
}

/* Short moves are as likely as long ones, on a scale of ratios. */
static int64_t any_length_us(const struct driver *driver)
{
    double shortest_us = (double)driver->inquiry->access.pulse_us;
    double length_us =
        shortest_us * pow(fmax(LONGEST_MOVE_US / shortest_us, 1), g_rand_double(driver->random));

    return llround(ceil(length_us / GRAIN_US)) * GRAIN_US;
}

/* Those that the fan follows come up three times as often. */
static enum input any_input(const struct driver *driver)
{
    const struct inquiry *inquiry = driver->inquiry;

    for (;;) {
        enum input input = any_of(driver, inquiry->access.axis_count);

        if (!isnan(inquiry->states.rest[input]) &&
            (profile_uses_input(inquiry->profile, input) || one_in(driver, 3))) {
            return input;
        }
    }
}

static double any_value(const struct driver *driver, enum input input)
{
    const struct inquiry *inquiry = driver->inquiry;
    const struct axis *axis = &inquiry->access.axes[input];
    const struct regions *regions = &inquiry->states.regions[input];
    struct usual_range range = drive_range_of(inquiry, input);
    size_t region = any_of(driver, regions->count + 1);
    double value = region < regions->count ? regions->values[region] : inquiry->states.rest[input];

    if (axis_is_analogue(axis) && one_in(driver, 4)) {
        value = g_rand_double_range(driver->random, range.min, range.max);
    } else if (regions->cut_count > 0 && one_in(driver, 3)) {
        value = regions->cuts[any_of(driver, regions->cut_count)] +
                axis->step * g_rand_int_range(driver->random, -2, 3);
    }
    return axis_nearest(axis, fmax(range.min, fmin(range.max, value)));
}

/* No manual says whether a switch remembers its state over a key cycle. */
static bool is_between_thresholds(const struct driver *driver)
{
    const struct profile *profile = driver->inquiry->profile;
    const double *values = driver->inquiry->fitted.values;

    for (size_t i = 0; i < profile->switch_count; i++) {
        const struct threshold_switch *next = &profile->switches[i];
        double value = experiment_last_value(driver->drive, next->input);

        if ((value - values[next->sets.threshold]) * (value - values[next->clears.threshold]) <=
            0) {
            return true;
        }
    }
    return false;
}

static void hold_last(const struct driver *driver)
{
    last_move(driver->drive)->settles = false;
    last_move(driver->drive)->lasts_us += any_length_us(driver);
}

static void cycle_key(const struct driver *driver)
{
    const struct states *states = &driver->inquiry->states;

    if (states_have_key(states, IGNITION_OFF) &&
        (driver->inquiry->is_exact || !is_between_thresholds(driver))) {
        states_turn_key(states, driver->drive, IGNITION_OFF)->lasts_us = 2 * US_PER_S;
        hold_last(driver);
        states_turn_key(states, driver->drive, IGNITION_RUN);
        hold_last(driver);
    }
}

static void break_input(const struct driver *driver, enum input input)
{
    struct move fault;

    if (failure_move(&driver->inquiry->access.axes[input], input,
                     any_of(driver, FAILURE_KIND_COUNT), &fault)) {
        experiment_add(driver->drive, fault);
        hold_last(driver);
        repair_input(driver->drive, &driver->inquiry->states, input);
        hold_last(driver);
    }
}

static void add_move(const struct driver *driver)
{
    enum input input = any_input(driver);

    if (input == INPUT_IGNITION) {
        cycle_key(driver);
    } else if (driver->inquiry->is_exact && one_in(driver, 20)) {
        break_input(driver, input);
    } else {
        experiment_set_for(driver->drive, input, any_value(driver, input), any_length_us(driver));
    }
}

static bool can_drive(const struct inquiry *inquiry)
{
    for (enum input input = 0; input < inquiry->access.axis_count; input++) {
        if (input != INPUT_IGNITION && !isnan(inquiry->states.rest[input])) {
            return true;
        }
    }
    return false;
}

void plan_random_drives(struct inquiry *inquiry, GPtrArray *checks)
{
    if (inquiry->drive_count == 0 || !can_drive(inquiry)) {
        return;
    }
    struct check *check = plan_check(
        checks, g_strdup("drives"),
        g_strdup_printf("as our node in %u random drive%s, seed %u", inquiry->drive_count,
                        plural((long)inquiry->drive_count), inquiry->seed));
    g_autoptr(GRand) random = g_rand_new_with_seed(inquiry->seed);

    check->judge = judge_drives;
    while (check->planned->len < inquiry->drive_count) {
        struct driver driver = {inquiry, random, plan_run(check, states_launch(&inquiry->states))};

        while (experiment_length_us(driver.drive) < DRIVE_US) {
            add_move(&driver);
        }
    }
}
