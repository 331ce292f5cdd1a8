#include "core/control/fan.h"

#include <math.h>

#include "core/control/switches.h"

struct demand {
    uint8_t duty_percent;
    unsigned reasons;
    bool forced;
};

/* A request for no duty is none. */
static void ask(struct demand *demand, uint8_t duty_percent, enum reason reason)
{
    if (duty_percent > demand->duty_percent) {
        demand->duty_percent = duty_percent;
    }
    demand->reasons |= (unsigned)(duty_percent > 0) << reason;
}

static uint8_t duty_of(const struct fan *fan, const struct profile *profile, enum fan_level level)
{
    if (level == FAN_LOW) {
        return calibrated_percent(fan->calibration, profile->duties.low);
    }
    return level == FAN_HIGH ? FULL_DUTY : 0;
}

/* It is high from the highest point of any curve up. */
static enum fan_level level_of(const struct fan *fan, const struct profile *profile)
{
    bool is_low = !has_pwm(profile) && fan->duty_percent < FULL_DUTY;

    if (fan->duty_percent == 0) {
        return FAN_OFF;
    }
    for (size_t i = 0; i < profile->curve_count; i++) {
        is_low |= fan->duty_percent < curve_duty(&profile->curves[i], fan->calibration, INFINITY);
    }
    return is_low ? FAN_LOW : FAN_HIGH;
}

static int64_t after_run_until_us(const struct fan *fan)
{
    return fan->after_run_since_us == NEVER_US
               ? 0
               : fan->after_run_since_us + calibrated_us(fan->calibration, CAL_AFTER_RUN_TIME);
}

static int64_t min_on_until_us(const struct fan *fan)
{
    return fan->on_since_us + calibrated_us(fan->calibration, CAL_MIN_ON_TIME);
}

static int64_t ramp_due_us(const struct fan *fan, const struct profile *profile)
{
    double percent_per_s = fan->calibration[profile->duties.ramp_rate];

    return fan->ramped_us == NEVER_US || percent_per_s == 0
               ? 0
               : fan->ramped_us + llround(US_PER_S / percent_per_s);
}

void fan_start(struct fan *fan, const double *calibration)
{
    *fan = (struct fan){.calibration = calibration,
                        .on_since_us = NEVER_US,
                        .ramped_us = NEVER_US,
                        .after_run_since_us = NEVER_US};
    stopwatch_reset(&fan->engine_time);
}

bool fan_take_reading(struct fan *fan, const struct profile *profile, enum input input,
                      double value)
{
    bool awaited = false;

    for (size_t i = 0; i < profile->after_run.end_count; i++) {
        const struct after_run_end *end = &profile->after_run.ends[i];

        if (end->input == input) {
            fan->unmet_ends &= ~(1U << i);
            fan->unmet_ends |= (unsigned)!comparison_holds(end->reached, fan->calibration, value)
                               << i;
            awaited = fan->after_run_since_us != NEVER_US;
        }
    }
    if (!awaited || fan->unmet_ends != 0) {
        return false;
    }
    fan->after_run_since_us = NEVER_US;
    return true;
}

static void arm_after_run(struct fan *fan, const struct after_run *after_run, flag_set flags)
{
    for (size_t i = 0; i < after_run->start_count; i++) {
        struct condition earlier = after_run->starts[i].earlier;

        if ((earlier.all_of | earlier.none_of) == 0 ||
            (has_flag(flags, FLAG_ENGINE_RUNNING) && condition_holds(earlier, flags))) {
            fan->armed_starts |= 1U << i;
        }
    }
}

static bool needs_after_run(const struct fan *fan, const struct after_run *after_run,
                            flag_set flags, int64_t now_us)
{
    for (size_t i = 0; i < after_run->start_count; i++) {
        if ((fan->armed_starts >> i & 1) != 0 &&
            condition_holds(after_run->starts[i].when, flags)) {
            return stopwatch_us(&fan->engine_time, now_us) >=
                   calibrated_us(fan->calibration, CAL_AFTER_RUN_ENGINE_TIME);
        }
    }
    return false;
}

/* A main input's last reading may be from before it failed, so that one must be heard anew. */
static void start_after_run(struct fan *fan, const struct profile *profile, int64_t now_us)
{
    fan->after_run_since_us = now_us;
    for (size_t i = 0; i < profile->after_run.end_count; i++) {
        if (profile->inputs[profile->after_run.ends[i].input].role == INPUT_IS_MAIN) {
            fan->unmet_ends |= 1U << i;
        }
    }
}

static void follow_key(struct fan *fan, const struct profile *profile, flag_set flags,
                       int64_t now_us)
{
    bool key_on = has_flag(flags, FLAG_KEY_ON);

    if (key_on && !fan->key_was_on) {
        stopwatch_reset(&fan->engine_time);
        fan->after_run_since_us = NEVER_US;
        fan->armed_starts = 0;
    }
    arm_after_run(fan, &profile->after_run, flags);
    if (!key_on && fan->key_was_on && needs_after_run(fan, &profile->after_run, flags, now_us)) {
        start_after_run(fan, profile, now_us);
    }
    stopwatch_run(&fan->engine_time, has_flag(flags, FLAG_ENGINE_RUNNING), now_us);
    fan->overridden = fan->overridden && key_on;
    fan->key_was_on = key_on;
}

/* A scan tool speaks through the computer, and never against heat. */
static void ask_unless_overruled(struct demand *demand, const struct fan *fan,
                                 const struct profile *profile, uint8_t duty_percent,
                                 enum reason reason)
{
    bool is_heat = reason == REASON_COOLANT || reason == REASON_HEAT;

    if (!fan->overridden || !profile->has_computer || is_heat ||
        duty_percent <= duty_of(fan, profile, fan->override_level)) {
        ask(demand, duty_percent, reason);
    }
}

static struct demand demand_with_key_on(const struct fan *fan, const struct profile *profile,
                                        flag_set flags, const uint8_t *curve_duties)
{
    struct demand demand = {0};

    for (size_t i = 0; i < profile->rule_count; i++) {
        const struct rule *rule = &profile->rules[i];

        if (condition_holds(rule->when, flags)) {
            ask_unless_overruled(&demand, fan, profile, duty_of(fan, profile, rule->level),
                                 rule->reason);
        }
    }
    for (size_t i = 0; i < profile->curve_count; i++) {
        if (condition_holds(profile->curves[i].when, flags)) {
            ask_unless_overruled(&demand, fan, profile, curve_duties[i], profile->curves[i].reason);
        }
    }
    if (fan->overridden && fan->override_level != FAN_OFF) {
        ask(&demand, duty_of(fan, profile, fan->override_level), REASON_SERVICE);
        demand.forced = true;
    }
    if (has_flag(flags, FLAG_FAILSAFE)) {
        ask(&demand, FULL_DUTY, REASON_DTC);
        demand.forced = true;
    }
    return demand;
}

/* It is a floor from the start, or a curve that comes in below it would slow the fan. */
static void keep_min_on_time(struct fan *fan, const struct profile *profile, struct demand *demand,
                             struct instant *instant)
{
    uint8_t floor_percent = calibrated_percent(fan->calibration, profile->duties.min_on);

    if (demand->duty_percent > 0) {
        track_since(&fan->on_since_us, true, instant->now_us);
    }
    if (fan->on_since_us != NEVER_US && demand->duty_percent < floor_percent &&
        !has_come(instant, min_on_until_us(fan))) {
        ask(demand, floor_percent, REASON_MIN_ON);
    }
}

/* Starting in two steps, or on a ramp, spreads the inrush current. */
static void move_gently(struct fan *fan, const struct profile *profile, uint8_t target_percent,
                        struct instant *instant)
{
    uint8_t low_percent = duty_of(fan, profile, FAN_LOW);

    if (target_percent > low_percent && fan->duty_percent <= low_percent &&
        !has_come(instant, fan->on_since_us + calibrated_us(fan->calibration, CAL_STAGGER_TIME))) {
        target_percent = low_percent;
    }
    while (fan->duty_percent != target_percent && has_come(instant, ramp_due_us(fan, profile))) {
        fan->duty_percent =
            (uint8_t)(fan->duty_percent + (fan->duty_percent < target_percent ? 1 : -1));
        fan->ramped_us = instant->now_us;
    }
}

void fan_step(struct fan *fan, const struct profile *profile, flag_set flags,
              const uint8_t curve_duties[PROFILE_CURVES_MAX], struct instant *instant)
{
    struct demand demand = {0};

    follow_key(fan, profile, flags, instant->now_us);
    if (fan->key_was_on) {
        demand = demand_with_key_on(fan, profile, flags, curve_duties);
        keep_min_on_time(fan, profile, &demand, instant);
    } else if (!has_come(instant, after_run_until_us(fan))) {
        ask(&demand, calibrated_percent(fan->calibration, profile->duties.after_run),
            REASON_AFTER_RUN);
    } else {
        fan->after_run_since_us = NEVER_US;
    }
    track_since(&fan->on_since_us, demand.duty_percent > 0, instant->now_us);
    if (demand.duty_percent == 0 || (fan->key_was_on && has_flag(flags, FLAG_FAILSAFE))) {
        fan->duty_percent = demand.duty_percent;
        fan->ramped_us = NEVER_US;
    } else {
        move_gently(fan, profile, demand.duty_percent, instant);
    }
    fan->level = level_of(fan, profile);
    fan->asked_percent = demand.duty_percent;
    fan->reasons = demand.reasons;
    fan->command_flags = flag_if(fan->level != FAN_OFF, FLAG_FAN_ON) |
                         flag_if(fan->level == FAN_HIGH, FLAG_FAN_HIGH) |
                         flag_if(demand.forced, FLAG_FAN_FORCED);
}

int64_t fan_hold_until_us(const struct fan *fan, struct instant *instant)
{
    int64_t until_us = fan->key_was_on ? min_on_until_us(fan) : after_run_until_us(fan);

    return fan->level == FAN_OFF || has_come(instant, until_us) ? 0 : until_us;
}
