#include "core/control/monitor.h"

#include "core/control/switches.h"

/* This long with no fault wipes out time spent invalid, and passes a code that is not active. */
#define GOOD_TIME_US US_PER_S

/* A fault that is this many pauses old gets no further one from a turn between run and start. */
#define PAUSES_OF_GRACE 2

/* A key that was off for less than this counts as such a turn. */
#define KEY_CYCLE_MIN_US US_PER_S

#define WIRE_CODES (dtc_bit(DTC_P0480) | dtc_bit(DTC_P0481))

/* What the monitors see at one moment. */
struct findings {
    dtc_set faulty;
    dtc_set untested; /* there is nothing to judge by */
};

static void restart_timers(int64_t since_us[DTCS_MAX], dtc_set codes)
{
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if ((codes & dtc_bit(dtc)) != 0) {
            since_us[dtc] = NEVER_US;
        }
    }
}

static int64_t paused_until_us(const struct monitors *monitors)
{
    return monitors->paused_since_us == NEVER_US
               ? 0
               : monitors->paused_since_us +
                     calibrated_us(monitors->calibration, CAL_MONITOR_PAUSE_TIME);
}

static void pause_from(struct monitors *monitors, int64_t now_us)
{
    monitors->paused_since_us = now_us;
    for (size_t input = 0; input < monitors->profile->input_count; input++) {
        stopwatch_reset(&monitors->inputs[input].invalid_time);
    }
    restart_timers(monitors->faulty_since_us, ALL_CODES);
    restart_timers(monitors->fault_free_since_us, ALL_CODES);
}

void monitors_start(struct monitors *monitors, const struct profile *profile,
                    const double *calibration, const bool bound[INPUTS_MAX], int64_t now_us)
{
    *monitors = (struct monitors){.profile = profile,
                                  .calibration = calibration,
                                  .watched = profile->watched_codes,
                                  .ignition = IGNITION_RUN,
                                  .suspect_since_us = NEVER_US,
                                  .key_off_since_us = NEVER_US};
    for (size_t input = 0; input < profile->input_count; input++) {
        if (!bound[input]) {
            monitors->watched &= ~profile->input_dtcs[input].all;
        }
    }
    pause_from(monitors, now_us);
}

void monitors_clear(struct monitors *monitors, dtc_set codes)
{
    monitors->given.failed &= ~codes;
    monitors->given.passed &= ~codes;
    monitors->active &= ~(codes & WIRE_CODES);
    restart_timers(monitors->faulty_since_us, codes & WIRE_CODES);
    restart_timers(monitors->fault_free_since_us, codes & ~monitors->active);
}

static enum input_fault fault_of(enum sample_quality quality)
{
    if (quality == SAMPLE_TOO_HIGH) {
        return INPUT_TOO_HIGH;
    }
    return quality == SAMPLE_TOO_LOW ? INPUT_TOO_LOW : INPUT_INVALID;
}

static void examine_input(const struct input_dtcs *dtcs, const struct reading *reading,
                          struct findings *findings, struct instant *instant)
{
    bool heard = reading->heard_us != NEVER_US;
    bool lost =
        (heard || reading->info->role == INPUT_IS_MAIN) && reading_is_lost(reading, instant);

    if (lost || reading->quality != SAMPLE_VALID) {
        findings->faulty |= dtc_bit(dtcs->of[lost ? INPUT_LOST : fault_of(reading->quality)]);
    }
    if (lost || !heard) {
        findings->untested |= dtcs->all;
    }
}

enum failure_type failure_type_of(const struct monitors *monitors, const struct evidence *evidence,
                                  enum dtc dtc)
{
    double threshold_volts = monitors->calibration[CAL_CONTROL_THRESHOLD];

    for (unsigned i = 0; i < DRIVER_COUNT; i++) {
        const struct driver_pin *pin = &evidence->pins.drivers[i];

        if (dtc == driver_infos[i].dtc && pin->on && pin->on_volts > threshold_volts) {
            return FAILURE_SHORT_TO_BATTERY;
        }
        if (dtc == driver_infos[i].dtc && pin->off && pin->off_volts < threshold_volts) {
            return FAILURE_SHORT_TO_GROUND_OR_OPEN;
        }
    }
    return FAILURE_UNSPECIFIED;
}

static struct findings examine(const struct monitors *monitors, const struct evidence *evidence,
                               struct instant *instant)
{
    const struct profile *profile = monitors->profile;
    struct findings findings = {0};

    for (size_t input = 0; input < profile->input_count; input++) {
        if ((monitors->watched & profile->input_dtcs[input].all) != 0) {
            examine_input(&profile->input_dtcs[input], &evidence->readings[input], &findings,
                          instant);
        }
    }
    if (!reading_is_fresh(&evidence->readings[INPUT_COOLANT_TEMP], instant)) {
        findings.untested |= dtc_bit(DTC_P0217);
    } else if (monitors->overheated) {
        findings.faulty |= dtc_bit(DTC_P0217);
    }
    for (unsigned i = 0; i < DRIVER_COUNT; i++) {
        if (failure_type_of(monitors, evidence, driver_infos[i].dtc) != FAILURE_UNSPECIFIED) {
            findings.faulty |= dtc_bit(driver_infos[i].dtc);
        }
    }
    for (enum dtc dtc = 0; profile->monitors.own_codes >> dtc != 0; dtc++) {
        if (condition_holds(profile->monitors.conditions[dtc], evidence->flags)) {
            findings.faulty |= dtc_bit(dtc) & profile->monitors.own_codes;
        }
    }
    return findings;
}

/* Returns whether it has been invalid for long enough. */
static bool time_invalid(struct input_monitor *monitor, bool invalid, int64_t limit_us,
                         struct instant *instant)
{
    stopwatch_run(&monitor->invalid_time, invalid, instant->now_us);
    track_since(&monitor->good_since_us, !invalid, instant->now_us);
    if (has_come(instant, monitor->good_since_us + GOOD_TIME_US)) {
        stopwatch_reset(&monitor->invalid_time);
    }
    return invalid && has_come(instant, stopwatch_due_us(&monitor->invalid_time, limit_us));
}

/* Returns the codes whose faults have lasted long enough. Being lost has taken its time already. */
static dtc_set time_faults(struct monitors *monitors, const struct findings *findings,
                           struct instant *instant)
{
    const struct monitor_rules *rules = &monitors->profile->monitors;
    int64_t invalid_us = calibrated_us(monitors->calibration, CAL_INVALID_TIME);
    dtc_set due = findings->untested;

    for (size_t input = 0; input < monitors->profile->input_count; input++) {
        dtc_set codes = monitors->profile->input_dtcs[input].all;

        if ((codes & ~findings->untested) == 0) {
            stopwatch_reset(&monitors->inputs[input].invalid_time);
        } else if (time_invalid(&monitors->inputs[input], (codes & findings->faulty) != 0,
                                invalid_us, instant)) {
            due |= codes;
        }
    }
    for (enum dtc dtc = 0; rules->timed_codes >> dtc != 0; dtc++) {
        int64_t *since_us = &monitors->faulty_since_us[dtc];

        track_since(since_us, (findings->faulty & rules->timed_codes & dtc_bit(dtc)) != 0,
                    instant->now_us);
        if (*since_us != NEVER_US &&
            has_come(instant,
                     *since_us + calibrated_us(monitors->calibration, rules->lasts[dtc]))) {
            due |= dtc_bit(dtc);
        }
    }
    return due & findings->faulty;
}

static bool has_passed(struct monitors *monitors, enum dtc dtc, const struct findings *findings,
                       struct instant *instant)
{
    bool active = (monitors->active & dtc_bit(dtc)) != 0;
    /* The forced fan can hide a control wire's fault, so those codes never heal by themselves. */
    dtc_set barred = findings->faulty | (active ? WIRE_CODES : findings->untested);
    int64_t *since_us = &monitors->fault_free_since_us[dtc];

    track_since(since_us, (barred & dtc_bit(dtc)) == 0, instant->now_us);
    return has_come(
        instant,
        *since_us + (active ? calibrated_us(monitors->calibration, CAL_HEAL_TIME) : GOOD_TIME_US));
}

static struct verdicts give_verdicts(struct monitors *monitors, const struct findings *findings,
                                     struct instant *instant)
{
    struct verdicts *given = &monitors->given;
    struct verdicts verdicts = {.failed = time_faults(monitors, findings, instant) &
                                          monitors->watched & ~given->failed};

    monitors->active |= verdicts.failed;
    given->failed |= verdicts.failed;
    given->passed &= ~verdicts.failed;

    dtc_set unproven = monitors->watched & ~given->passed;

    for (enum dtc dtc = 0; unproven >> dtc != 0; dtc++) {
        if ((unproven & dtc_bit(dtc)) != 0 && has_passed(monitors, dtc, findings, instant)) {
            verdicts.passed |= dtc_bit(dtc);
        }
    }
    monitors->active &= ~verdicts.passed;
    given->failed &= ~verdicts.passed;
    given->passed |= verdicts.passed;
    return verdicts;
}

/* The codes whose fault the fan must answer. */
static dtc_set urgent_codes(const struct profile *profile)
{
    return profile->forcing_codes | profile->input_dtcs[INPUT_COOLANT_TEMP].all |
           dtc_bit(DTC_P0217);
}

/* Like time spent invalid, a suspicion outlasts a short break. */
static void track_suspicion(struct monitors *monitors, dtc_set faulty, struct instant *instant)
{
    bool suspect = (faulty & urgent_codes(monitors->profile) & ~monitors->active) != 0;

    track_since(&monitors->unsuspected_since_us, !suspect, instant->now_us);
    if (suspect || has_come(instant, monitors->unsuspected_since_us + GOOD_TIME_US)) {
        track_since(&monitors->suspect_since_us, suspect, instant->now_us);
    }
}

/* Key-off ends the active codes, but only a real key cycle forgets how old their faults are. */
static void follow_key(struct monitors *monitors, bool key_on, int64_t now_us)
{
    if (now_us >= monitors->key_off_since_us + KEY_CYCLE_MIN_US) {
        monitors->suspect_since_us = NEVER_US;
    }
    track_since(&monitors->key_off_since_us, !key_on, now_us);
    if (key_on) {
        return;
    }
    if ((monitors->active & urgent_codes(monitors->profile)) != 0) {
        monitors->suspect_since_us = monitors->answered_since_us;
    }
    monitors->active = 0;
    monitors->given = (struct verdicts){0};
}

struct verdicts monitors_step(struct monitors *monitors, const struct evidence *evidence,
                              struct instant *instant)
{
    int64_t pause_us = calibrated_us(monitors->calibration, CAL_MONITOR_PAUSE_TIME);
    bool turned = evidence->ignition != monitors->ignition;

    monitors->ignition = evidence->ignition;
    monitors->overheated = switch_step(
        &monitors->profile->monitors.overheat, monitors->calibration, monitors->overheated,
        reading_in_use(&evidence->readings[INPUT_COOLANT_TEMP], instant));
    follow_key(monitors, key_is_on(evidence->ignition), instant->now_us);
    if (!key_is_on(evidence->ignition)) {
        return (struct verdicts){0};
    }
    struct findings findings = examine(monitors, evidence, instant);

    track_suspicion(monitors, findings.faulty, instant);
    if (turned && instant->now_us <= monitors->suspect_since_us + PAUSES_OF_GRACE * pause_us) {
        pause_from(monitors, instant->now_us);
    }
    if (!has_come(instant, paused_until_us(monitors))) {
        return (struct verdicts){0};
    }
    monitors->paused_since_us = NEVER_US;
    struct verdicts verdicts = give_verdicts(monitors, &findings, instant);

    if ((verdicts.failed & urgent_codes(monitors->profile)) != 0) {
        monitors->answered_since_us = monitors->suspect_since_us;
    }
    return verdicts;
}

/* A fault that has only just begun has made a start. */
static double share_of(const struct monitors *monitors, int64_t elapsed_us, calibration_index time)
{
    return (double)later_us(elapsed_us, 1) /
           (double)later_us(calibrated_us(monitors->calibration, time), 1);
}

double monitors_progress(const struct monitors *monitors, const struct reading *readings,
                         enum dtc dtc, int64_t now_us)
{
    const struct profile *profile = monitors->profile;

    if (!key_is_on(monitors->ignition) ||
        (monitors->watched & ~monitors->active & dtc_bit(dtc)) == 0) {
        return 0;
    }
    for (size_t input = 0; input < profile->input_count; input++) {
        const struct stopwatch *invalid_time = &monitors->inputs[input].invalid_time;

        if (invalid_time->running_since_us != NEVER_US &&
            profile->input_dtcs[input].of[fault_of(readings[input].quality)] == dtc) {
            return share_of(monitors, stopwatch_us(invalid_time, now_us), CAL_INVALID_TIME);
        }
    }
    return monitors->faulty_since_us[dtc] == NEVER_US
               ? 0
               : share_of(monitors, now_us - monitors->faulty_since_us[dtc],
                          profile->monitors.lasts[dtc]);
}

struct healing monitors_healing(const struct monitors *monitors, enum dtc dtc, int64_t now_us)
{
    int64_t since_us = monitors->fault_free_since_us[dtc];

    if ((WIRE_CODES & dtc_bit(dtc)) != 0) {
        return (struct healing){WAITS_FOR_KEY_OFF_OR_CLEAR, NEVER_US};
    }
    if (now_us < paused_until_us(monitors)) {
        return (struct healing){WAITS_FOR_PAUSE, paused_until_us(monitors)};
    }
    return since_us == NEVER_US
               ? (struct healing){WAITS_FOR_REPAIR, NEVER_US}
               : (struct healing){WAITS_FOR_TIME,
                                  since_us + calibrated_us(monitors->calibration, CAL_HEAL_TIME)};
}
