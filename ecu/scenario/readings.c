#include "scenario/readings.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/units.h"
#include "core/wiring/meter.h"
#include "scenario/failure_trace.h"

static double in_tenths(double value)
{
    /* Adding zero turns -0.0 into 0.0. */
    return rint(value * 10) / 10 + 0.0;
}

static const struct circuit_state *circuit_of(const struct bench *bench)
{
    return &bench->node->harness.circuit;
}

static double read_watch(const struct bench *bench, const struct expectation *expectation)
{
    const struct watch *watch = bus_monitor_watch(&bench->monitor, expectation->path);

    switch (expectation->subject) {
    case SUBJECT_SIGNAL:
        return watch_value(watch);
    case SUBJECT_CYCLE:
        return watch->previous_us >= 0 ? in_seconds(watch->heard_us - watch->previous_us) : NAN;
    case SUBJECT_INTACT:
        return watch->heard_us >= 0 && watch->integrity == INTEGRITY_OK;
    default:
        return watch->heard_us >= 0 &&
               bench->now_us - watch->heard_us < ABSENT_CYCLES * watch->message.cycle_us;
    }
}

/* NULL unless its value and the signal's are whole numbers that no doubles would tell apart. */
static const struct watch *watch_of_long_value(const struct bench *bench,
                                               const struct expectation *expectation)
{
    if (expectation->subject != SUBJECT_SIGNAL || expectation->exact.rounded == 0) {
        return NULL;
    }
    const struct watch *watch = bus_monitor_watch(&bench->monitor, expectation->path);
    const struct signal_layout *layout = &watch->signal.layout;

    return watch->heard_us >= 0 && layout->factor == 1 && layout->offset == 0 &&
                   layout->type != SIGNAL_FLOAT
               ? watch
               : NULL;
}

static char *describe_watch(const struct bench *bench, const struct expectation *expectation)
{
    static const char *const flaws[] = {
        [INTEGRITY_OK] = "is intact",
        [INTEGRITY_COUNTER_JUMPED] = "has a counter that jumps",
        [INTEGRITY_COUNTER_REPEATED] = "repeats its counter",
        [INTEGRITY_BAD_CHECKSUM] = "has a wrong checksum",
        [INTEGRITY_TOO_SHORT] = "is too short",
    };
    const struct watch *watch = bus_monitor_watch(&bench->monitor, expectation->path);
    const char *name = watch->message.name;
    double reading = read_watch(bench, expectation);

    if (watch_of_long_value(bench, expectation) != NULL) {
        return g_strdup_printf(
            "%s.%s = %s%" PRIu64, name, watch->dbc_signal->name, reading < 0 ? "-" : "",
            reading < 0 ? (0 - watch->raw) & signal_all_ones(&watch->signal.layout) : watch->raw);
    }
    if (expectation->subject == SUBJECT_SIGNAL) {
        const char *meaning =
            watch->heard_us >= 0 ? dbc_describe(watch->dbc_signal, watch->raw) : NULL;

        return g_strchomp(g_strdup_printf("%s.%s = %.10g %s%s%s", name, watch->dbc_signal->name,
                                          reading, meaning != NULL ? "(" : "",
                                          meaning != NULL ? meaning : watch->dbc_signal->unit,
                                          meaning != NULL ? ")" : ""));
    }
    if (expectation->subject == SUBJECT_CYCLE) {
        return g_strdup_printf("%s came after %.10g ms", name, reading * 1000);
    }
    return expectation->subject == SUBJECT_INTACT
               ? g_strdup_printf("%s %s", name, flaws[watch->integrity])
               : g_strdup_printf("%s last came at %.3f s", name, in_seconds(watch->heard_us));
}

static double read_subject(const struct bench *bench, const struct expectation *expectation)
{
    unsigned which = expectation->which;

    switch (expectation->subject) {
    case SUBJECT_OUTPUT:
        return bench->monitor.seen.outputs[which] != NO_OUTPUT
                   ? (double)bench->monitor.seen.outputs[which]
                   : NAN;
    case SUBJECT_ACTIVE_CODES:
        return (bench->monitor.seen.active_codes & which) != 0;
    case SUBJECT_STORED_CODES:
        return (bench->monitor.seen.stored_codes & which) != 0;
    case SUBJECT_VOLTAGE:
        return in_tenths(circuit_of(bench)->volts[which]);
    case SUBJECT_CONTINUITY_BETWEEN:
        return meter_continuity(circuit_of(bench), (uint8_t)which, expectation->other_net);
    case SUBJECT_CONTINUITY_ACROSS:
        return meter_continuity_across(circuit_of(bench), (uint8_t)which);
    case SUBJECT_CAR_COOLANT:
        return in_tenths(bench->car.coolant_degc);
    default:
        return read_watch(bench, expectation);
    }
}

bool expectation_is_met(const struct bench *bench, const struct expectation *expectation)
{
    const struct watch *watch = watch_of_long_value(bench, expectation);

    if (watch != NULL) {
        struct expectation of_difference = *expectation;

        of_difference.value = 0;
        return expectation_accepts(
            &of_difference,
            exact_minus(number_of_raw(&watch->signal.layout, watch->raw), expectation->exact));
    }
    return expectation_accepts(expectation, read_subject(bench, expectation));
}

/* The two sides of a failure read alike: both in names, or both in numbers. */
static bool names_its_value(const struct expectation *expectation)
{
    const char *value = expectation->text + strcspn(expectation->text, "=<>");

    return !g_ascii_isdigit(value[strspn(value, "=<> \t\"")]);
}

char *describe_reading(const struct bench *bench, const struct expectation *expectation)
{
    const struct snapshot *seen = &bench->monitor.seen;
    double reading = read_subject(bench, expectation);

    switch (expectation->subject) {
    case SUBJECT_OUTPUT:
        return describe_output(expectation->which, seen->outputs[expectation->which],
                               names_its_value(expectation));
    case SUBJECT_ACTIVE_CODES:
        return describe_codes(&bench->setup->node.profile, "active", seen->active_codes);
    case SUBJECT_STORED_CODES:
        return describe_codes(&bench->setup->node.profile, "stored", seen->stored_codes);
    case SUBJECT_VOLTAGE:
        return g_strdup_printf("voltage at %s = %.1f V",
                               bench->setup->node.profile.circuit.net_names[expectation->which],
                               reading);
    case SUBJECT_CAR_COOLANT:
        return g_strdup_printf("car coolant = %.1f degC", reading);
    case SUBJECT_CONTINUITY_BETWEEN:
    case SUBJECT_CONTINUITY_ACROSS:
        return g_strdup(reading != 0 ? "continuity" : "no continuity");
    default:
        return describe_watch(bench, expectation);
    }
}

bool reply_matches(const struct tester *tester, const struct byte_pattern *expected)
{
    const struct payload *reply = &tester->reply;

    if (expected->count == 0) {
        return tester->state == TESTER_UNANSWERED;
    }
    if (tester->state != TESTER_ANSWERED || reply->length < expected->count ||
        (reply->length > expected->count && !expected->open_ended)) {
        return false;
    }
    for (size_t i = 0; i < expected->count; i++) {
        if (expected->bytes[i] != ANY_BYTE && expected->bytes[i] != reply->bytes[i]) {
            return false;
        }
    }
    return true;
}

char *describe_reply(const struct tester *tester)
{
    if (tester->state == TESTER_UNANSWERED) {
        return tester->other_responder == 0
                   ? g_strdup("no reply")
                   : g_strdup_printf(
                         "no reply on %03X, but one on %03X; --set diag.reply_id%s picks it",
                         tester->ids[tester->question.addressing].reply, tester->other_responder,
                         tester->question.addressing == ADDRESSING_29_BIT ? "_29" : "");
    }
    if (tester->state == TESTER_BROKEN_OFF) {
        return g_strdup_printf("a reply that was never finished, or is over %d bytes long",
                               TESTER_BYTES_MAX);
    }
    GString *bytes = g_string_new("");

    for (size_t i = 0; i < tester->reply.length; i++) {
        g_string_append_printf(bytes, "%s%02X", i > 0 ? " " : "", tester->reply.bytes[i]);
    }
    return g_string_free(bytes, false);
}
