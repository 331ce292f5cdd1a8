#include "scenario/steps.h"

#include <string.h>

#include "base/names.h"
#include "bench/scan_tool/code_protocol.h"
#include "scenario/calibrate.h"
#include "scenario/conditions.h"
#include "scenario/stimuli.h"
#include "scenario/values.h"
#include "setup/map/message_fault.h"
#include "setup/node_fault.h"
#include "setup/profile/faults.h"

static bool read_wait(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    (void)reader;
    return take_wait(lexer, &step->duration_us);
}

static bool read_expect(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    if (!read_conditions(reader, lexer, step)) {
        return false;
    }
    if (lexer_is_at(lexer, "within")) {
        step->kind = STEP_EXPECT_WITHIN;
    }
    return !lexer_take(lexer, "within for") || take_duration(lexer, &step->duration_us);
}

static bool read_request(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    step->query = g_new0(struct query, 1);
    return read_query(&reader->setup->node.diag, lexer, step->query);
}

static bool read_part(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    return need_own_node(reader, "work on the wiring", lexer->problem) &&
           take_part(reader, lexer, &step->fault.part);
}

/* Leaves the problem as it is, unless the name is that of a message which we do not send. */
static bool refuse_foreign_message(const struct step_reader *reader, const char *name,
                                   struct problem *problem)
{
    const struct setup *setup = reader->setup;
    struct problem ignored;
    struct watch watch;
    uint8_t part;

    return table_message_named(&setup->node.table, name) == MESSAGES_MAX &&
           !find_part(&setup->node.profile, name, &part, &ignored) && strchr(name, '.') == NULL &&
           watch_start(&watch, setup, name, &ignored) &&
           fail(problem,
                "neither our node nor the restbus sends %s, so it cannot have a fault; for the "
                "restbus to send it, set one of its signals first",
                watch.message.name);
}

static bool take_fault(struct step_reader *reader, struct lexer *lexer, const char *name,
                       const char *how, struct step *step)
{
    const struct node_setup *node = &reader->setup->node;
    const struct com_message *added = being_sent_added_message(&reader->sent, name);

    if (parse_node_fault(node, name, how, &step->fault, lexer->problem)) {
        step->kind = step_kind_for(node, &step->fault);
        if (step->kind == STEP_FAULT) {
            return need_way_to_fault(reader, &step->fault, "this fault", lexer->problem);
        }
        step->message = g_strdup(fault_target_name(node, &step->fault));
        return true;
    }
    if (added == NULL) {
        return refuse_foreign_message(reader, name, lexer->problem);
    }
    step->kind = STEP_RESTBUS_FAULT;
    step->message = g_strdup(added->name);
    return parse_message_fault(added, how, &step->fault.misbehaviour, lexer->problem);
}

static bool read_fault(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    struct lexer_text name;
    struct lexer_text how;

    return lexer_take_text(lexer, "a part", "", &name) && lexer_need(lexer, "=") &&
           lexer_take_text(lexer, "a fault", CLAUSE_WORDS, &how) &&
           take_fault(reader, lexer, name.text, how.text, step);
}

static bool read_repair(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    struct lexer_text name;

    return lexer_take_text(lexer, "a part", CLAUSE_WORDS, &name) &&
           take_fault(reader, lexer, name.text, "ok", step);
}

static bool read_jumper(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    struct jumper *jumper = &step->jumper;
    uint8_t count = reader->circuit.jumper_count;
    bool fits = step->kind == STEP_JUMPER;

    if (!need_own_node(reader, "a jumper", lexer->problem) ||
        (!fits && !lexer_need(lexer, "jumper")) ||
        !take_net(reader, lexer, "to and", &jumper->from) || !lexer_need(lexer, "to") ||
        !take_net(reader, lexer, CLAUSE_WORDS, &jumper->to)) {
        return false;
    }
    if (jumper->from == jumper->to) {
        return fail(lexer->problem, "a jumper joins two different points");
    }
    if (!circuit_set_jumper(&reader->circuit, jumper->from, jumper->to, fits)) {
        return fail(lexer->problem,
                    "all %d jumpers are in use; take one off with: remove jumper POINT to POINT",
                    JUMPERS_MAX);
    }
    return fits || reader->circuit.jumper_count < count ||
           fail(lexer->problem, "there is no jumper between these two points");
}

static bool read_clear(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    if (!lexer_take(lexer, "DTCs") && !lexer_need(lexer, "codes")) {
        return false;
    }
    if (lineup_has_dut(&reader->lineup)) {
        step->kind = STEP_REQUEST;
        step->query = g_new0(struct query, 1);
        step->query->clears_codes = true;
        step->query->reply_text =
            g_strdup("54, in answer to 14 FF FF FF, or the like by OBD-II or J1939");
    }
    return !lineup_has_dut(&reader->lineup) || codes_can_be_read(&reader->setup->node) ||
           fail(lexer->problem,
                "on a bus, codes are cleared by UDS, which is turned off; leave out --no-diag");
}

static const struct verb {
    const char *word;
    enum step_kind kind;
    bool (*read)(struct step_reader *reader, struct lexer *lexer, struct step *step);
    const char *form;
} verbs[] = {
    {"set", STEP_SET, read_set, "set INPUT = VALUE [and INPUT = VALUE]"},
    {"ramp", STEP_RAMP, read_ramp, "ramp INPUT to VALUE over TIME [expecting CONDITION]"},
    {"stop", STEP_STOP, read_stop, "stop INPUT [and INPUT]"},
    {"send", STEP_SEND, read_send, "send ID#DATA"},
    {"key", STEP_KEY_ON, read_key, "key off, key on, or key cycle"},
    {"drive", STEP_DRIVE, read_drive, "drive, alone on its line"},
    {"wait", STEP_WAIT, read_wait, "wait TIME"},
    {"expect", STEP_EXPECT, read_expect,
     "expect OUTPUT = VALUE [and CONDITION] [within TIME | for TIME]"},
    {"request", STEP_REQUEST, read_request,
     "request BYTES [to ID] expecting BYTES, or: expecting no reply"},
    {"calibrate", STEP_CALIBRATE, read_calibrate, CALIBRATE_FORM},
    {"fault", STEP_FAULT, read_fault, "fault PART = FAULT"},
    {"repair", STEP_FAULT, read_repair, "repair PART"},
    {"unplug", STEP_UNPLUG, read_part, "unplug PART"},
    {"plug", STEP_PLUG, read_part, "plug PART"},
    {"jumper", STEP_JUMPER, read_jumper, "jumper POINT to POINT"},
    {"remove", STEP_REMOVE_JUMPER, read_jumper, "remove jumper POINT to POINT"},
    {"clear", STEP_CLEAR_CODES, read_clear, "clear codes"},
};

static bool refuse_verb(struct lexer *lexer)
{
    struct lexer_text typed;

    if (lexer_is_at(lexer, "profile")) {
        return fail(lexer->problem, "this line sets the node up; move it above the first step");
    }
    if (lexer_is_at(lexer, "include")) {
        return fail(lexer->problem, "only a scenario file can include another");
    }
    if (!lexer_take_word(lexer, "a step", &typed)) {
        return false;
    }
    struct nearest nearest = nearest_to(typed.text);

    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
        nearest_offer(&nearest, verbs[i].word);
    }
    nearest_offer(&nearest, "profile");
    nearest_offer(&nearest, "include");
    return fail(lexer->problem, "no step starts with \"%.80s\"%s (a comment starts with #)",
                typed.text, nearest_hint(&nearest));
}

struct step *step_read(struct step_reader *reader, struct lexer *lexer)
{
    for (const struct verb *verb = verbs; verb < verbs + G_N_ELEMENTS(verbs); verb++) {
        if (lexer_take(lexer, verb->word)) {
            struct step *step = step_new(verb->kind);

            step->line = lexer->line;
            step->text = lexer_copy(lexer, 0, lexer->count);
            lexer->form = verb->form;
            lexer->keys = &reader->keys;
            if (!verb->read(reader, lexer, step) || !lexer_need_end(lexer)) {
                g_clear_pointer(&step, step_free);
            }
            return step;
        }
    }
    refuse_verb(lexer);
    return NULL;
}
