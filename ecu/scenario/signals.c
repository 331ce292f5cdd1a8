#include "scenario/signals.h"

#include <math.h>
#include <string.h>

#include "base/names.h"
#include "base/units.h"
#include "bench/watch.h"
#include "scenario/values.h"
#include "setup/map/message_fault.h"
#include "setup/map/output_writer.h"

bool is_at_signal(const struct lexer *lexer)
{
    const struct lexeme *word = &lexer->words[lexer->next];

    return lexer->next < lexer->count && memchr(word->start, '.', word->length) != NULL;
}

bool fail_with_dbc_hint(const struct step_reader *reader, const char *name, struct problem *problem)
{
    const struct dbc_set *dbcs = &reader->setup->bindings.dbcs;

    for (size_t i = 0; i < dbcs->message_count; i++) {
        const struct dbc_message *message = dbcs->messages[i];

        if (names_match(name, message->name)) {
            return fail(problem,
                        "%s (%s is a message: name a signal as %s.SIGNAL, or expect its cycle, or "
                        "that it is intact, present or absent)",
                        problem->text, name, message->name);
        }
        for (size_t each = 0; each < message->signal_count; each++) {
            if (names_match(name, message->signals[each].name)) {
                return fail(problem, "%s (for the DBC's signal, write %s.%s)", problem->text,
                            message->name, message->signals[each].name);
            }
        }
    }
    return false;
}

/* In the signal's own unit, however that is spelt, or in another of the same quantity. */
static bool parse_amount(const struct dbc_signal *signal, const char *text, double *value,
                         struct problem *problem)
{
    const char *unit_text = unit_in(text);
    g_autofree char *number = g_strstrip(g_strndup(text, (size_t)(unit_text - text)));
    struct problem ignored;
    struct unit own;

    if (*unit_text == '\0' || g_ascii_strcasecmp(unit_text, signal->unit) == 0) {
        return parse_number(number, value, problem);
    }
    if (!parse_unit(signal->unit, QUANTITY_COUNT, &own, &ignored)) {
        return fail(problem, "%s is in \"%s\", which cannot be converted; leave \"%s\" out",
                    signal->name, signal->unit, unit_text);
    }
    if (!parse_quantity(text, &own.quantity, value, problem)) {
        return false;
    }
    *value = (*value - own.offset) / own.factor;
    return true;
}

static bool parse_signal_value(const void *context, const char *text, double *value,
                               struct problem *problem)
{
    const struct watch *watch = context;
    const struct dbc_signal *signal = watch->dbc_signal;
    struct nearest nearest = nearest_to(text);
    struct problem ignored;
    size_t matches = 0;

    if (parse_number(text, value, &ignored)) {
        *value = is_signed_flag(signal) && *value == 1 ? -1 : *value;
        return true;
    }
    for (size_t i = 0; i < signal->value_count; i++) {
        if (nearest_matches(&nearest, signal->values[i].description)) {
            double exact =
                signal->values[i].raw.rounded * signal->layout.factor + signal->layout.offset;
            uint64_t raw = 0;

            *value =
                described_raw(signal, i, &raw) ? com_signal_value_of(&watch->signal, raw) : exact;
            matches++;
        }
    }
    if (matches > 1) {
        return fail(problem, "%s has %zu values named \"%s\"; give its number", signal->name,
                    matches, text);
    }
    if (matches == 0 && unit_in(text) == text) {
        return fail(problem, "%s has no value named \"%s\"%s", signal->name, text,
                    signal->value_count > 0 ? nearest_hint(&nearest) : "; give a number");
    }
    return matches == 1 || parse_amount(signal, text, value, problem);
}

/* Makes *value what the signal would carry for it. */
static bool need_carried(const struct watch *watch, bool exactly, const char *advice, double *value,
                         struct problem *problem)
{
    const struct com_signal *signal = &watch->signal;
    double carried = com_signal_value_of(signal, com_signal_raw_of(signal, *value));

    if (!com_signal_holds(signal, *value, exactly && signal->layout.type != SIGNAL_FLOAT)) {
        return fail(problem, "%s cannot carry %.10g; the nearest is %.10g%s",
                    watch->dbc_signal->name, *value, carried, advice);
    }
    *value = carried;
    return true;
}

/* No double tells a long raw value from its neighbours, so it is taken from the text again. */
static bool take_raw(const struct watch *watch, const char *text, struct stimulus *stimulus,
                     struct problem *problem)
{
    const struct signal_layout *layout = &watch->signal.layout;
    struct exact_number number = exact_number_in(text, stimulus->value);
    struct nearest nearest = nearest_to(text);

    stimulus->raw = com_signal_raw_of(&watch->signal, stimulus->value);
    if (layout->type == SIGNAL_FLOAT ||
        fabs(signal_raw_value(layout, stimulus->raw)) < WHOLE_DOUBLE_MAX ||
        (!starts_like_number(text) &&
         find_described(watch->dbc_signal, &nearest, &stimulus->raw))) {
        return true;
    }
    if (layout->factor != 1 || layout->offset != 0) {
        return fail(problem,
                    "%s has a factor or an offset, and this number is too long to scale exactly",
                    watch->dbc_signal->name);
    }
    return raw_of_number(layout, number, &stimulus->raw) ||
           fail(problem, "%s cannot carry %s, as it has %d bits", watch->dbc_signal->name, text,
                layout->length_bits);
}

bool take_signal_value(const struct step_reader *reader, struct lexer *lexer,
                       struct stimulus *stimulus)
{
    double *value = &stimulus->value;
    struct keyed_value keyed = {0};
    struct lexer_text typed;
    struct watch watch;

    if (!watch_start(&watch, reader->setup, stimulus->path, lexer->problem) ||
        !lexer_take_text(lexer, "a value", CLAUSE_WORDS, &typed) ||
        !parse_or_resolve(lexer, parse_signal_value, &watch, &typed, value, &keyed) ||
        !take_raw(&watch, typed.text, stimulus, lexer->problem)) {
        return false;
    }
    /* As for an input: a number in another unit cannot be exact. */
    bool converted =
        keyed.is_keyed || *value != g_ascii_strtod(g_strdelimit(typed.text, ",", '.'), NULL);

    return need_carried(&watch, !converted && is_finer_than(*value, watch.signal.layout.factor), "",
                        value, lexer->problem);
}

static bool is_ours(const struct step_reader *reader, const struct watch *watch)
{
    return table_message_named(&reader->setup->node.table, watch->message.name) != MESSAGES_MAX ||
           being_sent_added_message(&reader->sent, watch->message.name) != NULL;
}

static bool has_jitter(const struct step_reader *reader, const struct watch *watch)
{
    return reader->lineup.ecu == ECU_ON_BUS ||
           (reader->lineup.bus != NULL && !is_ours(reader, watch));
}

static bool take_watch(const struct step_reader *reader, struct lexer *lexer, struct watch *watch,
                       struct expectation *expectation)
{
    struct lexer_text path;

    if (!lexer_take_word(lexer, "a message", &path) ||
        !watch_start(watch, reader->setup, path.text, lexer->problem)) {
        return false;
    }
    expectation->path = g_strdup(path.text);
    return lineup_has_others(&reader->lineup) || is_ours(reader, watch) ||
           fail(lexer->problem,
                "our node does not send %s; bind its signals with --output, or add the node that "
                "does: a program with --peer COMMAND, or a real one with --on BUS --with-ecu",
                watch->message.name);
}

bool read_signal_condition(const struct step_reader *reader, struct lexer *lexer,
                           struct expectation *expectation)
{
    struct watch watch;

    lexer->form = "MESSAGE.SIGNAL = VALUE [+- TOLERANCE]";
    expectation->subject = SUBJECT_SIGNAL;
    return take_watch(reader, lexer, &watch, expectation) &&
           take_comparison(lexer, parse_signal_value, &watch, expectation) &&
           (!asks_for_equality(expectation) || expectation->tolerance > 0 ||
            need_carried(&watch, true, ", or give a tolerance with +-", &expectation->value,
                         lexer->problem));
}

bool is_at_message_condition(const struct lexer *lexer)
{
    struct lexer ahead = *lexer;

    ahead.next += ahead.next < ahead.count;
    return !is_at_signal(lexer) && lexer_is_at(&ahead, "cycle intact present absent");
}

static bool parse_cycle(const void *context, const char *text, double *seconds,
                        struct problem *problem)
{
    int64_t time_us = 0;

    (void)context;
    if (!parse_time(text, &time_us, problem)) {
        return false;
    }
    *seconds = in_seconds(time_us);
    return true;
}

bool read_message_condition(const struct step_reader *reader, struct lexer *lexer,
                            struct expectation *expectation)
{
    struct watch watch;

    lexer->form = "expect MESSAGE cycle = TIME +- TIME, or: MESSAGE intact, present or absent";
    if (!take_watch(reader, lexer, &watch, expectation)) {
        return false;
    }
    if (lexer_take(lexer, "cycle")) {
        expectation->subject = SUBJECT_CYCLE;
        return take_comparison(lexer, parse_cycle, NULL, expectation) &&
               (!has_jitter(reader, &watch) || !asks_for_equality(expectation) ||
                expectation->tolerance > 0 ||
                fail(lexer->problem, "no cycle on a bus is exact; add a tolerance: +- 10 ms"));
    }
    expectation->subject = lexer_is_at(lexer, "intact") ? SUBJECT_INTACT : SUBJECT_PRESENT;
    expectation->accepted_orders = ORDER_EQUAL;
    expectation->value = !lexer_is_at(lexer, "absent");
    lexer->next++;
    return expectation->subject != SUBJECT_INTACT || is_protected(watch.message.protection) ||
           fail(lexer->problem,
                "%s has no counter or checksum to check; name them under [%s] in a --map",
                watch.message.name, watch.message.name);
}
