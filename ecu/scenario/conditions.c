#include "scenario/conditions.h"

#include "scenario/values.h"
#include "setup/profile/faults.h"
#include "setup/profile/rows.h"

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

static bool take_operator(struct lexer *lexer, struct expectation *expectation)
{
    static const struct {
        const char *spellings;
        unsigned orders;
    } operators[] = {
        {"= ==", ORDER_EQUAL}, {"!=", ORDER_BELOW | ORDER_ABOVE},
        {"<", ORDER_BELOW},    {"<=", ORDER_BELOW | ORDER_EQUAL},
        {">", ORDER_ABOVE},    {">=", ORDER_ABOVE | ORDER_EQUAL},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (lexer_take(lexer, operators[i].spellings)) {
            expectation->accepted_orders = operators[i].orders;
            return true;
        }
    }
    return lexer_lacks(lexer, "one of = != < <= > >=");
}

size_t message_carrying(const struct message_table *table, enum output output)
{
    const struct com_message *message =
        table_find(table, SENT_BY_NODE, output_slot(output)).message;

    return message != NULL ? (size_t)(message - table->messages) : table->message_count;
}

bool need_output(const struct reading_context *context, enum output output, struct problem *problem)
{
    return table_find(&context->setup->node.table, SENT_BY_NODE, output_slot(output)).signal !=
               NULL ||
           fail(problem, "no frame carries %s; add that signal to the DBC",
                output_infos[output].name);
}

static bool read_output(const struct reading_context *context, struct lexer *lexer,
                        struct expectation *expectation)
{
    struct lexer_text name;
    struct problem ignored;
    enum output output;
    enum dtc dtc;

    if (!lexer_take_word(lexer, "an output", &name)) {
        return false;
    }
    if (find_dtc(&context->setup->node.profile, name.text, &dtc, &ignored)) {
        return fail(lexer->problem,
                    "write \"active %s\" or \"stored %s\", with \"no\" before it "
                    "for the opposite",
                    name.text, name.text);
    }
    if (!find_output(name.text, &output, lexer->problem)) {
        return false;
    }
    expectation->subject = SUBJECT_OUTPUT;
    expectation->which = output;
    return need_output(context, output, lexer->problem) && take_operator(lexer, expectation) &&
           take_output_value(lexer, &context->setup->node.profile, output, &expectation->value);
}

static bool read_code(const struct reading_context *context, struct lexer *lexer,
                      struct expectation *expectation)
{
    struct lexer_text name;
    enum dtc dtc;

    if (context->on_bus && !context->setup->node.diag.enabled) {
        return fail(lexer->problem, "on a bus, codes are read by UDS, which is turned off; "
                                    "leave out --no-diag, or expect DtcCode and DtcCount");
    }
    if (lexer_take(lexer, "DTC DTCs")) {
        expectation->which = ANY_CODE;
        return true;
    }
    if (!lexer_take_word(lexer, "a code, or DTC for any", &name) ||
        !find_dtc(&context->setup->node.profile, name.text, &dtc, lexer->problem)) {
        return false;
    }
    expectation->which = dtc_bit(dtc);
    return true;
}

static bool take_net(const struct reading_context *context, struct lexer *lexer, uint8_t *net)
{
    struct lexer_text name;

    return lexer_take_text(lexer, "a point", CLAUSE_WORDS, &name) &&
           find_net(&context->setup->node.profile.circuit, name.text, net, lexer->problem);
}

bool take_part(const struct reading_context *context, struct lexer *lexer, uint8_t *part)
{
    struct lexer_text name;

    return lexer_take_text(lexer, "a part", CLAUSE_WORDS, &name) &&
           find_part(&context->setup->node.profile, name.text, part, lexer->problem);
}

static bool read_continuity(const struct reading_context *context, struct lexer *lexer,
                            struct expectation *expectation)
{
    uint8_t first = 0;
    bool read;

    lexer->form = "expect [no] continuity between POINT and POINT, or: across PART";
    if (lexer_take(lexer, "across")) {
        expectation->subject = SUBJECT_CONTINUITY_ACROSS;
        read = take_part(context, lexer, &first);
    } else {
        expectation->subject = SUBJECT_CONTINUITY_BETWEEN;
        read = lexer_need(lexer, "between") && take_net(context, lexer, &first) &&
               lexer_need(lexer, "and") && take_net(context, lexer, &expectation->other_net);
    }
    expectation->which = first;
    return read;
}

/* The conditions that are there or not: they take "no" in place of an operator. */
static bool read_presence(const struct reading_context *context, struct lexer *lexer,
                          struct expectation *expectation)
{
    expectation->accepted_orders = ORDER_EQUAL;
    expectation->value = lexer_take(lexer, "no") ? 0 : 1;
    if (lexer_take(lexer, "active")) {
        expectation->subject = SUBJECT_ACTIVE_CODES;
        return read_code(context, lexer, expectation);
    }
    if (lexer_take(lexer, "stored")) {
        expectation->subject = SUBJECT_STORED_CODES;
        return read_code(context, lexer, expectation);
    }
    if (lexer_take(lexer, "continuity")) {
        return need_own_node(context, "the meter", lexer->problem) &&
               read_continuity(context, lexer, expectation);
    }
    return lexer_lacks(lexer, "\"active\", \"stored\" or \"continuity\"");
}

static bool read_voltage(const struct reading_context *context, struct lexer *lexer,
                         struct expectation *expectation)
{
    uint8_t net;

    lexer->form = "expect voltage at POINT = VOLTS";
    if (!need_own_node(context, "the meter", lexer->problem) || !lexer_need(lexer, "at") ||
        !take_net(context, lexer, &net)) {
        return false;
    }
    expectation->subject = SUBJECT_VOLTAGE;
    expectation->which = net;
    return take_operator(lexer, expectation) &&
           take_measured_value(lexer, QUANTITY_VOLTS, &expectation->value);
}

static bool read_car_coolant(const struct reading_context *context, struct lexer *lexer,
                             struct expectation *expectation)
{
    lexer->form = "expect car coolant > TEMPERATURE";
    expectation->subject = SUBJECT_CAR_COOLANT;
    return need_car(context, lexer->problem) && lexer_need(lexer, "coolant") &&
           take_operator(lexer, expectation) &&
           take_measured_value(lexer, QUANTITY_DEGC, &expectation->value);
}

static bool read_condition(const struct reading_context *context, struct lexer *lexer,
                           struct expectation *expectation)
{
    if (lexer_is_at(lexer, "no active stored continuity")) {
        return read_presence(context, lexer, expectation);
    }
    if (lexer_take(lexer, "voltage")) {
        return read_voltage(context, lexer, expectation);
    }
    if (lexer_take(lexer, "car")) {
        return read_car_coolant(context, lexer, expectation);
    }
    return read_output(context, lexer, expectation);
}

bool read_conditions(const struct reading_context *context, struct lexer *lexer, struct step *step)
{
    const char *form = lexer->form;

    do {
        size_t first = lexer->next;
        struct expectation expectation = {0};

        if (!read_condition(context, lexer, &expectation)) {
            return false;
        }
        expectation.text = lexer_copy(lexer, first, lexer->next);
        g_array_append_val(step->expectations, expectation);
        lexer->form = form;
    } while (lexer_take(lexer, "and"));
    return true;
}
