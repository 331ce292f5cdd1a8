#include "host/scenario/conditions.h"

#include "host/scenario/values.h"
#include "host/text/allocate.h"
#include "host/text/lookup.h"
#include "host/vehicle/faults.h"

bool need_own_node(const struct reading_context *context, const char *what, struct problem *problem)
{
    return !context->on_bus ||
           fail(problem,
                "%s needs the inside of our own node, which a bus does not reach; "
                "run this scenario without --on",
                what);
}

bool need_car(const struct reading_context *context, struct problem *problem)
{
    return context->driving || fail(problem, "there is no car yet; put a \"drive\" line above");
}

static bool take_operator(struct phrase *phrase, struct expectation *expectation)
{
    static const struct {
        const char *spellings;
        unsigned orders;
    } operators[] = {
        {"= ==", ORDER_EQUAL}, {"!=", ORDER_BELOW | ORDER_ABOVE},
        {"<", ORDER_BELOW},    {"<=", ORDER_BELOW | ORDER_EQUAL},
        {">", ORDER_ABOVE},    {">=", ORDER_ABOVE | ORDER_EQUAL},
    };

    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (phrase_take(phrase, operators[i].spellings)) {
            expectation->accepted_orders = operators[i].orders;
            return true;
        }
    }
    return phrase_lacks(phrase, "one of = != < <= > >=");
}

size_t message_carrying(const struct frame_plan *plan, enum output output)
{
    size_t message = 0;

    while (message < plan->message_count &&
           plan->messages[message].signals[output].length_bits == 0) {
        message++;
    }
    return message;
}

bool need_output(const struct reading_context *context, enum output output, struct problem *problem)
{
    const struct frame_plan *plan = &context->setup->node.plan;

    return message_carrying(plan, output) < plan->message_count ||
           fail(problem, "no frame carries %s; add that signal to the DBC", output_names[output]);
}

static bool read_output(const struct reading_context *context, struct phrase *phrase,
                        struct expectation *expectation)
{
    struct phrase_text name;
    struct problem ignored;
    enum output output;
    enum dtc dtc;

    if (!phrase_take_word(phrase, "an output", &name)) {
        return false;
    }
    if (find_dtc(name.text, &dtc, &ignored)) {
        return fail(phrase->problem,
                    "write \"active %s\" or \"stored %s\", with \"no\" before it "
                    "for the opposite",
                    name.text, name.text);
    }
    if (!find_output(name.text, &output, phrase->problem)) {
        return false;
    }
    expectation->subject = SUBJECT_OUTPUT;
    expectation->which = output;
    return need_output(context, output, phrase->problem) && take_operator(phrase, expectation) &&
           take_output_value(phrase, output, &expectation->value);
}

static bool read_code(const struct reading_context *context, struct phrase *phrase,
                      struct expectation *expectation)
{
    struct phrase_text name;
    enum dtc dtc;

    if (context->on_bus && !context->setup->node.diag.enabled) {
        return fail(phrase->problem, "on a bus, codes are read by UDS, which is turned off; "
                                     "leave out --no-diag, or expect DtcCode and DtcCount");
    }
    if (phrase_take(phrase, "DTC DTCs")) {
        expectation->which = ANY_CODE;
        return true;
    }
    if (!phrase_take_word(phrase, "a code, or DTC for any", &name) ||
        !find_dtc(name.text, &dtc, phrase->problem)) {
        return false;
    }
    expectation->which = dtc_bit(dtc);
    return true;
}

static bool take_net(const struct reading_context *context, struct phrase *phrase, uint8_t *net)
{
    struct phrase_text name;

    return phrase_take_text(phrase, "a point", CLAUSE_WORDS, &name) &&
           find_net(&context->setup->node.profile.circuit, name.text, net, phrase->problem);
}

bool take_part(const struct reading_context *context, struct phrase *phrase, uint8_t *part)
{
    struct phrase_text name;

    return phrase_take_text(phrase, "a part", CLAUSE_WORDS, &name) &&
           find_part(&context->setup->node.profile, name.text, part, phrase->problem);
}

static bool read_continuity(const struct reading_context *context, struct phrase *phrase,
                            struct expectation *expectation)
{
    uint8_t first = 0;
    bool read;

    phrase->form = "expect [no] continuity between POINT and POINT, or: across PART";
    if (phrase_take(phrase, "across")) {
        expectation->subject = SUBJECT_CONTINUITY_ACROSS;
        read = take_part(context, phrase, &first);
    } else {
        expectation->subject = SUBJECT_CONTINUITY_BETWEEN;
        read = phrase_need(phrase, "between") && take_net(context, phrase, &first) &&
               phrase_need(phrase, "and") && take_net(context, phrase, &expectation->other_net);
    }
    expectation->which = first;
    return read;
}

/* The conditions that are there or not: they take "no" in place of an operator. */
static bool read_presence(const struct reading_context *context, struct phrase *phrase,
                          struct expectation *expectation)
{
    expectation->accepted_orders = ORDER_EQUAL;
    expectation->value = phrase_take(phrase, "no") ? 0 : 1;
    if (phrase_take(phrase, "active")) {
        expectation->subject = SUBJECT_ACTIVE_CODES;
        return read_code(context, phrase, expectation);
    }
    if (phrase_take(phrase, "stored")) {
        expectation->subject = SUBJECT_STORED_CODES;
        return read_code(context, phrase, expectation);
    }
    if (phrase_take(phrase, "continuity")) {
        return need_own_node(context, "the meter", phrase->problem) &&
               read_continuity(context, phrase, expectation);
    }
    return phrase_lacks(phrase, "\"active\", \"stored\" or \"continuity\"");
}

static bool read_voltage(const struct reading_context *context, struct phrase *phrase,
                         struct expectation *expectation)
{
    uint8_t net;

    phrase->form = "expect voltage at POINT = VOLTS";
    if (!need_own_node(context, "the meter", phrase->problem) || !phrase_need(phrase, "at") ||
        !take_net(context, phrase, &net)) {
        return false;
    }
    expectation->subject = SUBJECT_VOLTAGE;
    expectation->which = net;
    return take_operator(phrase, expectation) &&
           take_measured_value(phrase, QUANTITY_VOLTS, &expectation->value);
}

static bool read_car_coolant(const struct reading_context *context, struct phrase *phrase,
                             struct expectation *expectation)
{
    phrase->form = "expect car coolant > TEMPERATURE";
    expectation->subject = SUBJECT_CAR_COOLANT;
    return need_car(context, phrase->problem) && phrase_need(phrase, "coolant") &&
           take_operator(phrase, expectation) &&
           take_measured_value(phrase, QUANTITY_DEGC, &expectation->value);
}

static bool read_condition(const struct reading_context *context, struct phrase *phrase,
                           struct expectation *expectation)
{
    if (phrase_is_at(phrase, "no active stored continuity")) {
        return read_presence(context, phrase, expectation);
    }
    if (phrase_take(phrase, "voltage")) {
        return read_voltage(context, phrase, expectation);
    }
    if (phrase_take(phrase, "car")) {
        return read_car_coolant(context, phrase, expectation);
    }
    return read_output(context, phrase, expectation);
}

bool read_conditions(const struct reading_context *context, struct phrase *phrase,
                     struct step *step)
{
    const char *form = phrase->form;

    do {
        size_t first = phrase->next;

        step->expectations =
            grow_array(step->expectations, step->expectation_count, sizeof *step->expectations);
        struct expectation *expectation = &step->expectations[step->expectation_count++];

        if (!read_condition(context, phrase, expectation)) {
            return false;
        }
        expectation->text = phrase_copy(phrase, first, phrase->next);
        phrase->form = form;
    } while (phrase_take(phrase, "and"));
    return true;
}
