#include "scenario/readings.h"

#include <math.h>

#include "core/wiring/meter.h"

static double in_tenths(double value)
{
    /* Adding zero turns -0.0 into 0.0. */
    return rint(value * 10) / 10 + 0.0;
}

static const struct circuit_state *circuit_of(const struct bench *bench)
{
    return &bench->dut_port->node->harness.circuit;
}

static double read_subject(const struct bench *bench, const struct expectation *expectation)
{
    unsigned which = expectation->which;

    switch (expectation->subject) {
    case SUBJECT_OUTPUT:
        return bench->seen.outputs[which];
    case SUBJECT_ACTIVE_CODES:
        return (bench->seen.active_codes & which) != 0;
    case SUBJECT_STORED_CODES:
        return (bench->seen.stored_codes & which) != 0;
    case SUBJECT_VOLTAGE:
        return in_tenths(circuit_of(bench)->volts[which]);
    case SUBJECT_CONTINUITY_BETWEEN:
        return meter_continuity(circuit_of(bench), (uint8_t)which, expectation->other_net);
    case SUBJECT_CONTINUITY_ACROSS:
        return meter_continuity_across(circuit_of(bench), (uint8_t)which);
    default:
        return in_tenths(bench->feed.car.coolant_degc);
    }
}

bool expectation_is_met(const struct bench *bench, const struct expectation *expectation)
{
    double reading = read_subject(bench, expectation);
    enum order order = reading < expectation->value   ? ORDER_BELOW
                       : reading > expectation->value ? ORDER_ABOVE
                                                      : ORDER_EQUAL;

    return (expectation->accepted_orders & order) != 0;
}

struct description describe_reading(const struct bench *bench,
                                    const struct expectation *expectation)
{
    double reading = read_subject(bench, expectation);
    struct description description = {""};

    switch (expectation->subject) {
    case SUBJECT_OUTPUT:
        return describe_output(expectation->which, bench->seen.outputs[expectation->which]);
    case SUBJECT_ACTIVE_CODES:
        describe_more(&description, "active: %s",
                      describe_codes(&bench->setup->profile, bench->seen.active_codes).text);
        break;
    case SUBJECT_STORED_CODES:
        describe_more(&description, "stored: %s",
                      describe_codes(&bench->setup->profile, bench->seen.stored_codes).text);
        break;
    case SUBJECT_VOLTAGE:
        describe_more(&description, "voltage at %s = %.1f V",
                      bench->setup->profile.circuit.net_names[expectation->which], reading);
        break;
    case SUBJECT_CONTINUITY_BETWEEN:
    case SUBJECT_CONTINUITY_ACROSS:
        describe_more(&description, "%scontinuity", reading != 0 ? "" : "no ");
        break;
    case SUBJECT_CAR_COOLANT:
        describe_more(&description, "car coolant = %.1f degC", reading);
        break;
    }
    return description;
}

bool reply_matches(const struct tester *tester, const struct byte_pattern *expected)
{
    const struct message *reply = &tester->reply;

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

struct description describe_reply(const struct tester *tester)
{
    struct description description = {""};

    if (tester->state == TESTER_UNANSWERED) {
        describe_more(&description, "no reply");
    } else if (tester->state == TESTER_BROKEN_OFF) {
        describe_more(&description, "a reply that was never finished, or is over %d bytes long",
                      MESSAGE_BYTES_MAX);
    } else {
        for (size_t i = 0; i < tester->reply.length; i++) {
            describe_more(&description, "%s%02X", i > 0 ? " " : "", tester->reply.bytes[i]);
        }
    }
    return description;
}
