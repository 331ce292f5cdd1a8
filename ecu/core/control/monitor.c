#include "core/control/monitor.h"

#include "core/control/switches.h"

/* This long with no fault wipes out time spent invalid, and passes a code that is not active. */
#define GOOD_TIME_US US_PER_S

#define WIRE_CODES (dtc_bit(DTC_P0480) | dtc_bit(DTC_P0481))

static const struct {
    enum dtc lost;
    enum dtc too_high;
    enum dtc too_low;
    enum dtc invalid;
} input_codes[WATCHED_INPUT_COUNT] = {
    [INPUT_COOLANT_TEMP] = {DTC_U0100, DTC_P0117, DTC_P0118, DTC_P0115},
    [INPUT_AC_REQUEST] = {DTC_U0164, DTC_U0424, DTC_U0424, DTC_U0424},
    [INPUT_VEHICLE_SPEED] = {DTC_U0121, DTC_P0500, DTC_P0500, DTC_P0500},
    [INPUT_AC_PRESSURE] = {DTC_P0530, DTC_P0530, DTC_P0530, DTC_P0530},
};

/* What the monitors see at one moment. */
struct findings {
    dtc_set faulty;
    dtc_set due;      /* faulty for long enough */
    dtc_set untested; /* there is nothing to judge by */
};

dtc_set codes_of_input(enum input input)
{
    return dtc_bit(input_codes[input].lost) | dtc_bit(input_codes[input].too_high) |
           dtc_bit(input_codes[input].too_low) | dtc_bit(input_codes[input].invalid);
}

static void restart_wire_timers(struct monitors *monitors, dtc_set codes)
{
    for (unsigned wire = 0; wire < DRIVER_COUNT; wire++) {
        if ((codes & dtc_bit(wire_code(wire))) != 0) {
            monitors->wire_wrong_since_us[wire] = NEVER_US;
        }
    }
}

static void restart_pass_timers(struct monitors *monitors, dtc_set codes)
{
    for (enum dtc dtc = 0; dtc < DTC_COUNT; dtc++) {
        if ((codes & dtc_bit(dtc)) != 0) {
            monitors->fault_free_since_us[dtc] = NEVER_US;
        }
    }
}

static void pause_until(struct monitors *monitors, int64_t until_us)
{
    monitors->paused_until_us = until_us;
    monitors->overheated_since_us = NEVER_US;
    for (size_t input = 0; input < WATCHED_INPUT_COUNT; input++) {
        stopwatch_reset(&monitors->inputs[input].invalid_time);
    }
    restart_wire_timers(monitors, WIRE_CODES);
    restart_pass_timers(monitors, monitors->watched);
}

void monitors_start(struct monitors *monitors, const struct profile *profile,
                    const bool bound[INPUT_COUNT], int64_t now_us)
{
    *monitors = (struct monitors){.watched = profile->watched_codes, .ignition = IGNITION_RUN};
    for (enum input input = 0; input < (enum input)WATCHED_INPUT_COUNT; input++) {
        if (!bound[input]) {
            monitors->watched &= ~codes_of_input(input);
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

static enum dtc invalid_code(enum input input, enum sample_quality quality)
{
    if (quality == SAMPLE_TOO_HIGH) {
        return input_codes[input].too_high;
    }
    return quality == SAMPLE_TOO_LOW ? input_codes[input].too_low : input_codes[input].invalid;
}

static void watch_input(struct input_monitor *monitor, enum input input,
                        const struct reading *reading, int64_t invalid_limit_us,
                        struct findings *findings, struct instant *instant)
{
    bool heard = reading->heard_us != NEVER_US;
    /* Many cars never send their pressure, so it is missed only once it has been there. */
    bool lost = (heard || input != INPUT_AC_PRESSURE) && reading_is_lost(reading, instant);
    bool invalid = reading->quality != SAMPLE_VALID;

    if (lost) {
        note(findings, input_codes[input].lost, true);
    }
    if (lost || !heard) {
        findings->untested |= codes_of_input(input);
        stopwatch_reset(&monitor->invalid_time);
        return;
    }
    stopwatch_run(&monitor->invalid_time, invalid, instant->now_us);
    track_since(&monitor->good_since_us, !invalid, instant->now_us);
    if (invalid) {
        note(findings, invalid_code(input, reading->quality),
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

    for (enum input input = 0; input < (enum input)WATCHED_INPUT_COUNT; input++) {
        if ((monitors->watched & dtc_bit(input_codes[input].lost)) != 0) {
            watch_input(&monitors->inputs[input], input, &evidence->readings[input],
                        calibration->invalid_us, &findings, instant);
        }
    }
    watch_fault(&monitors->overheated_since_us, monitors->overheated && coolant_fresh, DTC_P0217,
                calibration->overheat_us, &findings, instant);
    findings.untested |= coolant_fresh ? 0 : dtc_bit(DTC_P0217);

    for (unsigned i = 0; i < DRIVER_COUNT; i++) {
        const struct control_wire *wire = &evidence->wires[i];
        bool wrong = wire->driver_on ? wire->volts > calibration->control_volts
                                     : wire->volts < calibration->control_volts;

        watch_fault(&monitors->wire_wrong_since_us[i], wrong, wire_code(i),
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

static struct verdicts judge(struct monitors *monitors, const struct findings *findings,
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

struct verdicts monitors_step(struct monitors *monitors,
                              const struct monitor_calibration *calibration,
                              const struct evidence *evidence, struct instant *instant)
{
    monitors->overheated =
        switch_step(&calibration->overheat, monitors->overheated,
                    reading_in_use(evidence->readings, INPUT_COOLANT_TEMP, instant));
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

    return judge(monitors, &findings, calibration->heal_us, instant);
}
