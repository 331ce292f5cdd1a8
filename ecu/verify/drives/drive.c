#include "verify/drives/drive.h"

#include <math.h>

#include "base/units.h"
#include "base/wording.h"

/* After a race, the two may stay apart for this long. */
#define EXCUSED_US (120 * US_PER_S)

enum {
    EXCUSES_MAX = 8, /* in one drive; the rest of it is then left unjudged */
    REPLAYS_MAX = 300,
    REPLAYS_ON_BUS_MAX = 10,
    STRETCHES = 3,
};

struct shrinker {
    struct inquiry *inquiry;
    struct check *check;
    struct experiment *best;
    unsigned replays_left;
};

/* Our node as fitted, and with all of its timers early, and late. */
struct variants {
    struct response *responses[3];
};

/* Just past the hottest coolant that the profile tells apart; NAN if it has no such number. */
static double hottest_needed_degc(const struct inquiry *inquiry)
{
    const struct regions *regions = &inquiry->states.regions[INPUT_COOLANT_TEMP];
    double degc =
        regions->cut_count > 0 && regions->count > 0 ? regions->values[regions->count - 1] : NAN;

    for (size_t i = 0; i < inquiry->profile->curve_count; i++) {
        const struct duty_curve *curve = &inquiry->profile->curves[i];

        if (curve->input == INPUT_COOLANT_TEMP) {
            degc = fmax(degc, inquiry->fitted.values[curve->points[curve->point_count - 1].value]);
        }
    }
    return degc;
}

struct usual_range drive_range_of(const struct inquiry *inquiry, enum input input)
{
    const struct axis *axis = &inquiry->access.axes[input];
    struct usual_range range = usual_range_of(&inquiry->states, input);

    if (inquiry->is_exact) {
        return (struct usual_range){axis->min, axis->max};
    }
    /* A fan that runs anyway hides the ECU's limit for overheating, and its code would then hold
     * the fan once the coolant has dropped. */
    if (input == INPUT_COOLANT_TEMP) {
        range.max =
            fmax(fmin(range.max, hottest_needed_degc(inquiry)), inquiry->states.rest[input]);
    }
    return range;
}

static struct variants variants_of(struct inquiry *inquiry, const struct experiment *drive)
{
    const struct calibrations *calibrations = &inquiry->vehicle->calibrations;
    static const int shifts[] = {0, -1, 1};
    struct variants variants;

    for (size_t i = 0; i < G_N_ELEMENTS(shifts); i++) {
        struct block block = inquiry->fitted;

        for (calibration_index index = 0; index < calibrations->count; index++) {
            if (calibrations->items[index].quantity == QUANTITY_SECONDS &&
                block.values[index] > 0) {
                block.values[index] =
                    fmax(block.values[index] + shifts[i] * in_seconds(inquiry->access.slack_us), 0);
            }
        }
        variants.responses[i] = model_play(inquiry->model, &block, drive);
    }
    return variants;
}

static void variants_clear(struct variants *variants)
{
    for (size_t i = 0; i < G_N_ELEMENTS(variants->responses); i++) {
        response_free(variants->responses[i]);
    }
}

static struct difference difference_in(struct inquiry *inquiry, const struct experiment *drive,
                                       const struct run *run)
{
    struct variants variants = variants_of(inquiry, drive);
    struct difference difference = response_difference(
        &inquiry->access, drive, run->response, (const struct response *const *)variants.responses,
        G_N_ELEMENTS(variants.responses));

    variants_clear(&variants);
    return difference;
}

static bool has_race(struct inquiry *inquiry, const struct experiment *drive)
{
    struct variants variants = variants_of(inquiry, drive);
    struct access lenient = inquiry->access;

    /* Shifted timers may follow one another. */
    lenient.slack_us *= 3;
    bool races =
        difference_from(&lenient, drive, variants.responses[1], variants.responses[0]).counts ||
        difference_from(&lenient, drive, variants.responses[2], variants.responses[0]).counts;

    variants_clear(&variants);
    return races;
}

static void cut_after(const struct inquiry *inquiry, struct experiment *drive,
                      const struct difference *difference)
{
    int64_t needed_us =
        difference->time_us - move_start_us(drive, difference->move) + 2 * inquiry->access.pulse_us;

    g_array_set_size(drive->moves, (guint)difference->move + 1);
    last_move(drive)->lasts_us =
        earlier_us(last_move(drive)->lasts_us, (needed_us / US_PER_S + 1) * US_PER_S);
}

/* Takes the candidate. It becomes the best if the ECU differs in it too. */
static bool try_out(struct shrinker *shrinker, struct experiment *candidate, bool may_race)
{
    g_autoptr(owned_experiment) owned = candidate;
    struct inquiry *inquiry = shrinker->inquiry;

    if (shrinker->replays_left == 0 || (!may_race && has_race(inquiry, candidate))) {
        return false;
    }
    shrinker->replays_left--;
    const struct run *run = player_play(&inquiry->player, candidate);
    struct difference difference = {0};

    if (run != NULL && run->halt == NULL) {
        difference = difference_in(inquiry, candidate, run);
    }
    if (difference.counts) {
        cut_after(inquiry, candidate, &difference);
        experiment_free(shrinker->best);
        shrinker->best = g_steal_pointer(&owned);
    }
    return difference.counts;
}

/* With `keeps_time`, the move before them lasts for as long as they did. */
static struct experiment *without(const struct experiment *drive, guint first, guint count,
                                  bool keeps_time)
{
    struct experiment *rest = experiment_copy(drive);

    if (keeps_time) {
        move_at(rest, first - 1)->lasts_us +=
            move_start_us(drive, first + count) - move_start_us(drive, first);
    }
    g_array_remove_range(rest->moves, first, count);
    return rest;
}

static void drop_moves(struct shrinker *shrinker)
{
    for (guint count = shrinker->best->moves->len / 2; count > 0; count /= 2) {
        for (guint first = 1; shrinker->replays_left > 0 && first < shrinker->best->moves->len;) {
            guint dropped = MIN(count, shrinker->best->moves->len - first);

            if (!try_out(shrinker, without(shrinker->best, first, dropped, false), true) &&
                !try_out(shrinker, without(shrinker->best, first, dropped, true), true)) {
                first += dropped;
            }
        }
    }
}

/* A difference that is real is still there when the moves are further apart. */
static bool leave_races(struct shrinker *shrinker)
{
    bool is_clear = !has_race(shrinker->inquiry, shrinker->best);

    for (int times = 1; !is_clear && times <= STRETCHES; times++) {
        struct experiment *stretched = experiment_copy(shrinker->best);

        for (size_t i = 0; i < stretched->moves->len; i++) {
            struct move *move = move_at(stretched, i);

            move->lasts_us +=
                move->lasts_us > 0 ? 2 * shrinker->inquiry->access.pulse_us * times : 0;
        }
        shrinker->replays_left++;
        is_clear = try_out(shrinker, stretched, false);
    }
    return is_clear;
}

static void shorten_moves(struct shrinker *shrinker)
{
    for (size_t i = 0; i + 1 < shrinker->best->moves->len; i++) {
        int64_t least_us =
            i == 0 ? shrinker->inquiry->states.launch_us
                   : move_at(shrinker->best, i)->grace_us + shrinker->inquiry->access.pulse_us;

        for (bool shorter = true; shorter && i + 1 < shrinker->best->moves->len &&
                                  move_at(shrinker->best, i)->lasts_us > least_us;) {
            struct experiment *candidate = experiment_copy(shrinker->best);
            struct move *move = move_at(candidate, i);

            move->lasts_us = later_us(move->lasts_us / 2 / US_PER_S * US_PER_S, least_us);
            shorter = try_out(shrinker, candidate, false);
        }
    }
}

/* Returns whether the difference was real, and has failed the check. */
static bool pursue(struct inquiry *inquiry, struct check *check, const struct experiment *drive,
                   const struct difference *difference)
{
    struct shrinker shrinker = {inquiry, check, experiment_copy(drive),
                                inquiry->is_on_bus ? REPLAYS_ON_BUS_MAX : REPLAYS_MAX};

    cut_after(inquiry, shrinker.best, difference);
    drop_moves(&shrinker);
    bool is_real = leave_races(&shrinker);

    if (is_real) {
        shorten_moves(&shrinker);
    }
    g_autoptr(owned_experiment) shrunk = shrinker.best;
    const struct run *run = is_real ? player_play(&inquiry->player, shrunk) : NULL;

    if (run == NULL) {
        return false;
    }
    struct difference left = inquiry_difference(inquiry, &inquiry->fitted, shrunk, run);

    /* An ECU on a bus need not do the same twice. */
    check_conclude(check, CHECK_FAIL,
                   left.counts ? describe_difference(inquiry, shrunk, &left)
                               : describe_difference(inquiry, drive, difference));
    g_ptr_array_set_size(check->exhibits, 0);
    check_add_exhibit(check, shrunk, &inquiry->fitted, run);
    check->is_shrunk = true;
    return true;
}

/* Returns the time that is no longer judged. */
static int64_t excuse(struct experiment *drive, size_t first, int64_t for_us)
{
    int64_t excused_us = 0;

    for (size_t i = first; i < drive->moves->len && excused_us < for_us; i++) {
        move_at(drive, i)->grace_us = move_at(drive, i)->lasts_us;
        excused_us += move_at(drive, i)->lasts_us;
    }
    return excused_us;
}

/* Returns false if the check has failed, or the player has stopped. */
static bool judge_drive(struct inquiry *inquiry, struct check *check, struct experiment *drive,
                        int64_t *excused_us)
{
    const struct run *run = inquiry_play(inquiry, check, drive);

    for (int excuses = 1; run != NULL; excuses++) {
        struct difference difference = difference_in(inquiry, drive, run);

        if (!difference.counts) {
            /* A scenario has no way to excuse a race. */
            if (!inquiry_difference(inquiry, &inquiry->fitted, drive, run).counts) {
                check_add_exhibit(check, drive, &inquiry->fitted, run);
            }
            return true;
        }
        if (pursue(inquiry, check, drive, &difference) || player_has_stopped(&inquiry->player)) {
            return false;
        }
        *excused_us +=
            excuse(drive, difference.move, excuses < EXCUSES_MAX ? EXCUSED_US : NEVER_US);
    }
    return false;
}

void judge_drives(struct inquiry *inquiry, struct check *check)
{
    int64_t driven_us = 0;
    int64_t excused_us = 0;

    for (size_t i = 0; i < check->planned->len; i++) {
        if (!judge_drive(inquiry, check, check->planned->pdata[i], &excused_us)) {
            return;
        }
        driven_us += experiment_length_us(check->planned->pdata[i]);
    }
    GString *text = g_string_new(NULL);

    g_string_printf(text, "alike for %s", duration_text(driven_us - excused_us).text);
    if (excused_us > 0) {
        g_string_append_printf(text, "; %s not judged, after races",
                               duration_text(excused_us).text);
    }
    check_conclude(check, CHECK_PASS, g_string_free(text, false));
}
