#include "scenario/conditions.h"

#include "bench/scan_tool/code_protocol.h"
#include "scenario/signals.h"
#include "scenario/values.h"
#include "setup/profile/rows.h"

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
        return fail_with_dbc_hint(reader, name.text, lexer->problem);
    }
    expectation->subject = SUBJECT_OUTPUT;
    expectation->which = output;
    return need_output(reader, output, lexer->problem) &&
           take_output_comparison(lexer, &reader->setup->node, expectation);
}

static bool read_code(const struct step_reader *reader, struct lexer *lexer,
                      struct expectation *expectation)
{
    struct lexer_text name;
    enum dtc dtc;

    if (lineup_has_dut(&reader->lineup) && !codes_can_be_read(&reader->setup->node)) {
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
    return take_measured_comparison(lexer, QUANTITY_VOLTS, expectation);
}

static bool read_car_coolant(const struct step_reader *reader, struct lexer *lexer,
                             struct expectation *expectation)
{
    lexer->form = "expect car coolant > TEMPERATURE";
    expectation->subject = SUBJECT_CAR_COOLANT;
    return need_car(reader, lexer->problem) && lexer_need(lexer, "coolant") &&
           take_measured_comparison(lexer, QUANTITY_DEGC, expectation);
}

static bool read_condition(const struct step_reader *reader, struct lexer *lexer,
                           struct expectation *expectation)
{
    if (is_at_message_condition(lexer)) {
        return read_message_condition(reader, lexer, expectation);
    }
    if (lexer_is_at(lexer, "no active stored continuity")) {
        return read_presence(reader, lexer, expectation);
    }
    if (lexer_take(lexer, "voltage")) {
        return read_voltage(reader, lexer, expectation);
    }
    if (lexer_take(lexer, "car")) {
        return read_car_coolant(reader, lexer, expectation);
    }
    return (is_at_signal(lexer) ? read_signal_condition : read_output)(reader, lexer, expectation);
}

bool read_conditions(const struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    const char *form = lexer->form;

    do {
        size_t first = lexer->next;
        struct expectation expectation = {0};

        if (!read_condition(reader, lexer, &expectation)) {
            g_free(expectation.path);
            return false;
        }
        expectation.text = lexer_copy(lexer, first, lexer->next);
        g_array_append_val(step->expectations, expectation);
        lexer->form = form;
    } while (lexer_take(lexer, "and"));
    return true;
}
