#include "core/control/monitor.h"

#include "core/control/switches.h"

/* This long with no fault wipes out time spent invalid, and passes a code that is not active. */
#define GOOD_TIME_US US_PER_S

#define WIRE_CODES (dtc_bit(DTC_P0480) | dtc_bit(DTC_P0481))

/* What the monitors see at one moment. */
struct findings {
    dtc_set faulty;
    dtc_set due;      /* faulty for long enough */
    dtc_set untested; /* there is nothing to judge by */
};

static void restart_wire_timers(struct monitors *monitors, dtc_set codes)
{
    for (unsigned wire = 0; wire < DRIVER_COUNT; wire++) {
        if ((codes & dtc_bit(driver_infos[wire].dtc)) != 0) {
            monitors->wire_wrong_since_us[wire] = NEVER_US;
        }
    }
}

static void restart_pass_timers(struct monitors *monitors, dtc_set codes)
{
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if ((codes & dtc_bit(dtc)) != 0) {
            monitors->fault_free_since_us[dtc] = NEVER_US;
        }
    }
}

static void pause_until(struct monitors *monitors, int64_t until_us)
{
    monitors->paused_until_us = until_us;
    monitors->overheated_since_us = NEVER_US;
    for (size_t input = 0; input < monitors->profile->input_count; input++) {
        stopwatch_reset(&monitors->inputs[input].invalid_time);
    }
    restart_wire_timers(monitors, WIRE_CODES);
    restart_pass_timers(monitors, monitors->watched);
}

void monitors_start(struct monitors *monitors, const struct profile *profile,
                    const bool bound[INPUTS_MAX], int64_t now_us)
{
    *monitors = (struct monitors){
        .profile = profile, .watched = profile->watched_codes, .ignition = IGNITION_RUN};
    for (size_t input = 0; input < profile->input_count; input++) {
        if (!bound[input]) {
            monitors->watched &= ~profile->input_dtcs[input].all;
        }
    }
    pause_until(monitors, now_us + profile->monitors.pause_us);
}

void monitors_clear(struct monitors *monitors, dtc_set codes)
{
    monitors->given.failed &= ~codes;
    monitors->given.passed &= ~codes;
    monitors->active &= ~(codes & WIRE_CODES);
    restart_wire_timers(monitors, codes);
    restart_pass_timers(monitors, codes & ~monitors->active);
}

static void note(struct findings *findings, enum dtc dtc, bool due)
{
    findings->faulty |= dtc_bit(dtc);
    findings->due |= due ? dtc_bit(dtc) : 0;
}

static enum input_fault fault_of(enum sample_quality quality)
{
    if (quality == SAMPLE_TOO_HIGH) {
        return INPUT_TOO_HIGH;
    }
    return quality == SAMPLE_TOO_LOW ? INPUT_TOO_LOW : INPUT_INVALID;
}

static void watch_input(struct input_monitor *monitor, const struct input_dtcs *dtcs,
                        const struct reading *reading, int64_t invalid_limit_us,
                        struct findings *findings, struct instant *instant)
{
    bool heard = reading->heard_us != NEVER_US;
    bool lost =
        (heard || reading->info->role == INPUT_IS_MAIN) && reading_is_lost(reading, instant);
    bool invalid = reading->quality != SAMPLE_VALID;

    if (lost) {
        note(findings, dtcs->of[INPUT_LOST], true);
    }
    if (lost || !heard) {
        findings->untested |= dtcs->all;
        stopwatch_reset(&monitor->invalid_time);
        return;
    }
    stopwatch_run(&monitor->invalid_time, invalid, instant->now_us);
    track_since(&monitor->good_since_us, !invalid, instant->now_us);
    if (invalid) {
        note(findings, dtcs->of[fault_of(reading->quality)],
             has_come(instant, stopwatch_due_us(&monitor->invalid_time, invalid_limit_us)));
    } else if (has_come(instant, monitor->good_since_us + GOOD_TIME_US)) {
        stopwatch_reset(&monitor->invalid_time);
    }
}

/* For a fault that must last without a break. */
static void watch_fault(int64_t *since_us, bool faulty, enum dtc dtc, int64_t limit_us,
                        struct findings *findings, struct instant *instant)
{
    track_since(since_us, faulty, instant->now_us);
    if (faulty) {
        note(findings, dtc, has_come(instant, *since_us + limit_us));
    }
}

static struct findings examine(struct monitors *monitors,
                               const struct monitor_calibration *calibration,
                               const struct evidence *evidence, struct instant *instant)
{
    struct findings findings = {0};
    bool coolant_fresh = reading_is_fresh(&evidence->readings[INPUT_COOLANT_TEMP], instant);

    for (size_t input = 0; input < monitors->profile->input_count; input++) {
        const struct input_dtcs *dtcs = &monitors->profile->input_dtcs[input];

        if ((monitors->watched & dtcs->all) != 0) {
            watch_input(&monitors->inputs[input], dtcs, &evidence->readings[input],
                        calibration->invalid_us, &findings, instant);
        }
    }
    watch_fault(&monitors->overheated_since_us, monitors->overheated && coolant_fresh, DTC_P0217,
                calibration->overheat_us, &findings, instant);
    findings.untested |= coolant_fresh ? 0 : dtc_bit(DTC_P0217);

    for (unsigned i = 0; i < DRIVER_COUNT; i++) {
        const struct driver_pin *wire = &evidence->wires[i];
        bool wrong = wire->on ? wire->volts > calibration->control_volts
                              : wire->volts < calibration->control_volts;

        watch_fault(&monitors->wire_wrong_since_us[i], wrong, driver_infos[i].dtc,
                    calibration->control_fault_us, &findings, instant);
    }
    return findings;
}

static bool has_passed(struct monitors *monitors, enum dtc dtc, const struct findings *findings,
                       int64_t heal_us, struct instant *instant)
{
    bool active = (monitors->active & dtc_bit(dtc)) != 0;
    /* The forced fan can hide a control wire's fault, so those codes never heal by themselves. */
    dtc_set barred = findings->faulty | (active ? WIRE_CODES : findings->untested);
    int64_t *since_us = &monitors->fault_free_since_us[dtc];

    track_since(since_us, (barred & dtc_bit(dtc)) == 0, instant->now_us);
    return has_come(instant, *since_us + (active ? heal_us : GOOD_TIME_US));
}

static struct verdicts give_verdicts(struct monitors *monitors, const struct findings *findings,
                                     int64_t heal_us, struct instant *instant)
{
    struct verdicts *given = &monitors->given;
    struct verdicts news = {.failed = findings->due & monitors->watched & ~given->failed};

    monitors->active |= news.failed;
    given->failed |= news.failed;
    given->passed &= ~news.failed;

    dtc_set unproven = monitors->watched & ~given->passed;

    for (enum dtc dtc = 0; unproven >> dtc != 0; dtc++) {
        if ((unproven & dtc_bit(dtc)) != 0 &&
            has_passed(monitors, dtc, findings, heal_us, instant)) {
            news.passed |= dtc_bit(dtc);
        }
    }
    monitors->active &= ~news.passed;
    given->failed &= ~news.passed;
    given->passed |= news.passed;
    return news;
}

struct verdicts monitors_step(struct monitors *monitors, const struct evidence *evidence,
                              struct instant *instant)
{
    const struct monitor_calibration *calibration = &monitors->profile->monitors;

    monitors->overheated =
        switch_step(&calibration->overheat, monitors->overheated,
                    reading_in_use(&evidence->readings[INPUT_COOLANT_TEMP], instant));
    if (evidence->ignition != monitors->ignition) {
        monitors->ignition = evidence->ignition;
        pause_until(monitors, instant->now_us + calibration->pause_us);
    }
    if (!key_is_on(evidence->ignition)) {
        monitors->active = 0;
        monitors->given = (struct verdicts){0};
        return (struct verdicts){0};
    }
    if (!has_come(instant, monitors->paused_until_us)) {
        return (struct verdicts){0};
    }
    struct findings findings = examine(monitors, calibration, evidence, instant);

    return give_verdicts(monitors, &findings, calibration->heal_us, instant);
}

struct healing monitors_healing(const struct monitors *monitors, enum dtc dtc, int64_t now_us)
{
    int64_t since_us = monitors->fault_free_since_us[dtc];

    if ((WIRE_CODES & dtc_bit(dtc)) != 0) {
        return (struct healing){WAITS_FOR_KEY_OFF_OR_CLEAR, NEVER_US};
    }
    if (now_us < monitors->paused_until_us) {
        return (struct healing){WAITS_FOR_PAUSE, monitors->paused_until_us};
    }
    return since_us == NEVER_US
               ? (struct healing){WAITS_FOR_REPAIR, NEVER_US}
               : (struct healing){WAITS_FOR_TIME, since_us + monitors->profile->monitors.heal_us};
}
