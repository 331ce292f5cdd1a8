#include "core/control/fan.h"

#include "core/control/switches.h"

struct demand {
    enum fan_level level;
    unsigned reasons;
    bool forced;
};

static void ask(struct demand *demand, enum fan_level level, enum reason reason)
{
    if (level > demand->level) {
        demand->level = level;
    }
    demand->reasons |= 1U << reason;
}

void fan_start(struct fan *fan)
{
    *fan = (struct fan){.on_since_us = NEVER_US};
    stopwatch_reset(&fan->engine_time);
}

void fan_take_coolant(struct fan *fan, const struct profile *profile, double coolant_degc)
{
    if (comparison_holds(profile->after_run.cooled, coolant_degc)) {
        fan->after_run_until_us = 0;
    }
}

static bool needs_after_run(const struct after_run *after_run, flag_set flags,
                            int64_t engine_ran_us)
{
    for (size_t i = 0; i < after_run->start_count; i++) {
        if (condition_holds(after_run->starts[i], flags)) {
            return engine_ran_us >= after_run->engine_ran_us;
        }
    }
    return false;
}

static void follow_key(struct fan *fan, const struct profile *profile, flag_set flags,
                       int64_t now_us)
{
    bool key_on = has_flag(flags, FLAG_KEY_ON);

    if (key_on && !fan->key_was_on) {
        stopwatch_reset(&fan->engine_time);
        fan->after_run_until_us = 0;
    }
    if (!key_on && fan->key_was_on &&
        needs_after_run(&profile->after_run, flags, stopwatch_us(&fan->engine_time, now_us))) {
        fan->after_run_until_us = now_us + profile->after_run.lasts_us;
    }
    stopwatch_run(&fan->engine_time, has_flag(flags, FLAG_ENGINE_RUNNING), now_us);
    fan->overridden = fan->overridden && key_on;
    fan->key_was_on = key_on;
}

/* A scan tool speaks through the computer, and never against heat. */
static bool is_overruled(const struct fan *fan, const struct profile *profile,
                         const struct rule *rule)
{
    return fan->overridden && profile->has_computer && rule->reason != REASON_COOLANT &&
           rule->level > fan->override_level;
}

static struct demand demand_with_key_on(const struct fan *fan, const struct profile *profile,
                                        flag_set flags, struct instant *instant)
{
    struct demand demand = {0};
    int64_t min_on_until_us = fan->on_since_us + profile->min_on_us;

    for (size_t i = 0; i < profile->rule_count; i++) {
        const struct rule *rule = &profile->rules[i];

        if (condition_holds(rule->when, flags) && !is_overruled(fan, profile, rule)) {
            ask(&demand, rule->level, rule->reason);
        }
    }
    if (fan->overridden && fan->override_level != FAN_OFF) {
        ask(&demand, fan->override_level, REASON_SERVICE);
        demand.forced = true;
    }
    if (has_flag(flags, FLAG_FAILSAFE)) {
        ask(&demand, FAN_HIGH, REASON_DTC);
        demand.forced = true;
    }
    if (demand.level == FAN_OFF && fan->level != FAN_OFF && !has_come(instant, min_on_until_us)) {
        ask(&demand, can_command(profile, FAN_LOW) ? FAN_LOW : FAN_HIGH, REASON_MIN_ON);
    }
    return demand;
}

void fan_step(struct fan *fan, const struct profile *profile, flag_set flags,
              struct instant *instant)
{
    struct demand demand = {0};

    follow_key(fan, profile, flags, instant->now_us);
    if (fan->key_was_on) {
        demand = demand_with_key_on(fan, profile, flags, instant);
    } else if (!has_come(instant, fan->after_run_until_us)) {
        ask(&demand, FAN_HIGH, REASON_AFTER_RUN);
    }
    track_since(&fan->on_since_us, demand.level != FAN_OFF, instant->now_us);

    /* Starting in two steps spreads the inrush current. */
    if (demand.level == FAN_HIGH && fan->level != FAN_HIGH && !has_flag(flags, FLAG_FAILSAFE) &&
        !has_come(instant, fan->on_since_us + profile->stagger_us)) {
        demand.level = FAN_LOW;
    }
    fan->level = demand.level;
    fan->reasons = demand.reasons;
    fan->command_flags = flag_if(demand.level != FAN_OFF, FLAG_FAN_ON) |
                         flag_if(demand.level == FAN_HIGH, FLAG_FAN_HIGH) |
                         flag_if(demand.forced, FLAG_FAN_FORCED);
}

int64_t fan_hold_until_us(const struct fan *fan, const struct profile *profile,
                          struct instant *instant)
{
    int64_t until_us =
        fan->key_was_on ? fan->on_since_us + profile->min_on_us : fan->after_run_until_us;

    return fan->level == FAN_OFF || has_come(instant, until_us) ? 0 : until_us;
}
