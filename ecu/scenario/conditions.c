#include "scenario/conditions.h"

#include "scenario/values.h"
#include "setup/profile/faults.h"
#include "setup/profile/rows.h"

bool need_own_node(const struct step_reader *reader, const char *what, struct problem *problem)
{
    return !reader->on_bus ||
           fail(problem,
                "%s needs the inside of our own node, which a bus does not reach; "
                "run this scenario without --on",
                what);
}

bool need_car(const struct step_reader *reader, struct problem *problem)
{
    return reader->driving || fail(problem, "there is no car yet; put a \"drive\" line above");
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

bool need_output(const struct step_reader *reader, enum output output, struct problem *problem)
{
    return table_find(&reader->setup->node.table, SENT_BY_NODE, output_slot(output)).signal !=
               NULL ||
           fail(problem, "no frame carries %s; add that signal to the DBC",
                output_infos[output].name);
}

static bool read_output(const struct step_reader *reader, struct lexer *lexer,
                        struct expectation *expectation)
{
    struct lexer_text name;
    struct problem ignored;
    enum output output;
    enum dtc dtc;

    if (!lexer_take_word(lexer, "an output", &name)) {
        return false;
    }
    if (find_dtc(&reader->setup->node.profile, name.text, &dtc, &ignored)) {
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
    return need_output(reader, output, lexer->problem) && take_operator(lexer, expectation) &&
           take_output_value(lexer, &reader->setup->node.profile, output, &expectation->value);
}

static bool read_code(const struct step_reader *reader, struct lexer *lexer,
                      struct expectation *expectation)
{
    struct lexer_text name;
    enum dtc dtc;

    if (reader->on_bus && !reader->setup->node.diag.enabled) {
        return fail(lexer->problem, "on a bus, codes are read by UDS, which is turned off; "
                                    "leave out --no-diag, or expect DtcCode and DtcCount");
    }
    if (lexer_take(lexer, "DTC DTCs")) {
        expectation->which = ANY_CODE;
        return true;
    }
    if (!lexer_take_word(lexer, "a code, or DTC for any", &name) ||
        !find_dtc(&reader->setup->node.profile, name.text, &dtc, lexer->problem)) {
        return false;
    }
    expectation->which = dtc_bit(dtc);
    return true;
}

bool take_net(const struct step_reader *reader, struct lexer *lexer, const char *stops,
              uint8_t *net)
{
    struct lexer_text name;

    return lexer_take_text(lexer, "a point", stops, &name) &&
           find_net(&reader->setup->node.profile.circuit, name.text, net, lexer->problem);
}

bool take_part(const struct step_reader *reader, struct lexer *lexer, uint8_t *part)
{
    struct lexer_text name;

    return lexer_take_text(lexer, "a part", CLAUSE_WORDS, &name) &&
           find_part(&reader->setup->node.profile, name.text, part, lexer->problem);
}

static bool read_continuity(const struct step_reader *reader, struct lexer *lexer,
                            struct expectation *expectation)
{
    uint8_t first = 0;
    bool read;

    lexer->form = "expect [no] continuity between POINT and POINT, or: across PART";
    if (lexer_take(lexer, "across")) {
        expectation->subject = SUBJECT_CONTINUITY_ACROSS;
        read = take_part(reader, lexer, &first);
    } else {
        expectation->subject = SUBJECT_CONTINUITY_BETWEEN;
        read = lexer_need(lexer, "between") && take_net(reader, lexer, CLAUSE_WORDS, &first) &&
               lexer_need(lexer, "and") &&
               take_net(reader, lexer, CLAUSE_WORDS, &expectation->other_net);
    }
    expectation->which = first;
    return read;
}

/* The conditions that are there or not: they take "no" in place of an operator. */
static bool read_presence(const struct step_reader *reader, struct lexer *lexer,
                          struct expectation *expectation)
{
    expectation->accepted_orders = ORDER_EQUAL;
    expectation->value = lexer_take(lexer, "no") ? 0 : 1;
    if (lexer_take(lexer, "active")) {
        expectation->subject = SUBJECT_ACTIVE_CODES;
        return read_code(reader, lexer, expectation);
    }
    if (lexer_take(lexer, "stored")) {
        expectation->subject = SUBJECT_STORED_CODES;
        return read_code(reader, lexer, expectation);
    }
    if (lexer_take(lexer, "continuity")) {
        return need_own_node(reader, "the meter", lexer->problem) &&
               read_continuity(reader, lexer, expectation);
    }
    return lexer_lacks(lexer, "\"active\", \"stored\" or \"continuity\"");
}

static bool read_voltage(const struct step_reader *reader, struct lexer *lexer,
                         struct expectation *expectation)
{
    uint8_t net;

    lexer->form = "expect voltage at POINT = VOLTS";
    if (!need_own_node(reader, "the meter", lexer->problem) || !lexer_need(lexer, "at") ||
        !take_net(reader, lexer, CLAUSE_WORDS, &net)) {
        return false;
    }
    expectation->subject = SUBJECT_VOLTAGE;
    expectation->which = net;
    return take_operator(lexer, expectation) &&
           take_measured_value(lexer, QUANTITY_VOLTS, &expectation->value);
}

static bool read_car_coolant(const struct step_reader *reader, struct lexer *lexer,
                             struct expectation *expectation)
{
    lexer->form = "expect car coolant > TEMPERATURE";
    expectation->subject = SUBJECT_CAR_COOLANT;
    return need_car(reader, lexer->problem) && lexer_need(lexer, "coolant") &&
           take_operator(lexer, expectation) &&
           take_measured_value(lexer, QUANTITY_DEGC, &expectation->value);
}

static bool read_condition(const struct step_reader *reader, struct lexer *lexer,
                           struct expectation *expectation)
{
    if (lexer_is_at(lexer, "no active stored continuity")) {
        return read_presence(reader, lexer, expectation);
    }
    if (lexer_take(lexer, "voltage")) {
        return read_voltage(reader, lexer, expectation);
    }
    if (lexer_take(lexer, "car")) {
        return read_car_coolant(reader, lexer, expectation);
    }
    return read_output(reader, lexer, expectation);
}

bool read_conditions(const struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    const char *form = lexer->form;

    do {
        size_t first = lexer->next;
        struct expectation expectation = {0};

        if (!read_condition(reader, lexer, &expectation)) {
            return false;
        }
        expectation.text = lexer_copy(lexer, first, lexer->next);
        g_array_append_val(step->expectations, expectation);
        lexer->form = form;
    } while (lexer_take(lexer, "and"));
    return true;
}
