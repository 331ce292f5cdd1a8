#include "scenario/comparison.h"

#include <math.h>
#include <string.h>

#include "base/units.h"

bool parse_or_resolve(const struct lexer *lexer, value_parser *parse, const void *context,
                      struct lexer_text *typed, double *value, struct keyed_value *keyed)
{
    return parse(context, typed->text, value, lexer->problem) ||
           (resolve_key(lexer, typed, keyed) && keyed->is_keyed &&
            parse(context, typed->text, value, lexer->problem));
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

/* A tolerance is a difference, so the zero of its unit does not count. With no unit it has the
 * value's. */
static bool parse_tolerance(const char *text, const char *value_text, value_parser *parse,
                            const void *context, struct expectation *expectation,
                            struct problem *problem)
{
    double *tolerance = &expectation->tolerance;
    bool borrows = *unit_in(text) == '\0' && g_ascii_isdigit(value_text[value_text[0] == '-']) &&
                   strncasecmp(value_text, "0x", 2) != 0;
    const char *unit = unit_in(borrows ? value_text : text);
    g_autofree char *typed = g_strstrip(g_strjoin(" ", text, borrows ? unit : "", NULL));
    g_autofree char *none = g_strstrip(g_strjoin(" ", "0", unit, NULL));
    double zero = 0;

    if (!g_ascii_isdigit(text[0]) && text[0] != '.') {
        return fail(problem, "a tolerance is a number with no sign, as in 37.5 +- 2");
    }
    if (expectation->subject == SUBJECT_CYCLE && strcmp(unit, "%") == 0) {
        bool read = parse_quantity(text, &(enum quantity){QUANTITY_PERCENT}, tolerance, problem);

        *tolerance *= expectation->value / 100;
        return read;
    }
    if (!parse(context, typed, tolerance, problem) || !parse(context, none, &zero, problem)) {
        return false;
    }
    *tolerance = fabs(*tolerance - zero);
    return true;
}

bool take_comparison(struct lexer *lexer, value_parser *parse, const void *context,
                     struct expectation *expectation)
{
    static const char *const marks[] = {"+-", "+/-", "\u00B1"};
    struct lexer_text typed;
    char *tolerance = NULL;

    if (!take_operator(lexer, expectation) ||
        !lexer_take_text(lexer, "a value", CLAUSE_WORDS, &typed)) {
        return false;
    }
    for (size_t i = 0; tolerance == NULL && i < G_N_ELEMENTS(marks); i++) {
        char *mark = strstr(typed.text, marks[i]);

        if (mark != NULL) {
            tolerance = g_strstrip(mark + strlen(marks[i]));
            *mark = '\0';
        }
    }
    if (tolerance != NULL && !asks_for_equality(expectation)) {
        return fail(lexer->problem, "only = and != take a tolerance; move the limit instead");
    }
    struct lexer_text value;

    g_strlcpy(value.text, g_strchomp(typed.text), sizeof value.text);
    if (!parse_or_resolve(lexer, parse, context, &value, &expectation->value,
                          &(struct keyed_value){0})) {
        return false;
    }
    if (fabs(expectation->value) >= WHOLE_DOUBLE_MAX &&
        g_ascii_strtod(value.text, NULL) == expectation->value) {
        expectation->exact = exact_number_in(value.text, expectation->value);
    }
    return tolerance == NULL ||
           parse_tolerance(tolerance, value.text, parse, context, expectation, lexer->problem);
}
