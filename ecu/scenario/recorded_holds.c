#include "scenario/recorded_holds.h"

#include <string.h>

#include "formats/log/text/candump.h"
#include "setup/map/any_signal.h"
#include "setup/profile/rows.h"

static bool find_sensor(const struct setup *setup, const char *name, enum input *input)
{
    struct problem ignored;

    return find_input(&setup->node.profile, name, input, &ignored) &&
           setup->node.feeds[*input].is_own_sensor;
}

bool read_recorded_sensor(const struct setup *setup, struct lexer *lexer, unsigned *sensors)
{
    struct lexer_text name;
    enum input input;

    lexer->form = "sensor INPUT";
    if (!lexer_take_word(lexer, "an input", &name)) {
        return false;
    }
    *sensors |= find_sensor(setup, name.text, &input) ? 1U << input : 0;
    return true;
}

bool is_at_recorded_hold(const struct lexer *lexer)
{
    return lexer_is_at(lexer, "hold release hear");
}

static bool find_held(const struct setup *setup, const char *name, struct hold *hold)
{
    struct settable settable;
    struct problem ignored;
    enum input input;

    if (find_sensor(setup, name, &input)) {
        hold->row = *input_row(&setup->node.table, input).signal;
        hold->message = setup->node.feeds[input].sensor_message;
        return true;
    }
    if (strchr(name, '.') == NULL ||
        !bindings_find_settable(&setup->bindings, &setup->node, name, &settable, &ignored)) {
        return false;
    }
    hold->row = settable.row;
    hold->message = settable.own_message;
    return settable.message.stays_inside;
}

static bool read_heard_frame(const struct setup *setup, struct lexer *lexer, struct step **step)
{
    const struct message_table *table = &setup->node.table;
    struct lexer_text text;
    struct frame frame = {0};

    lexer->form = "hear ID#DATA";
    if (!lexer_take_word(lexer, "a frame", &text) ||
        !candump_parse_frame(text.text, &frame, lexer->problem)) {
        return false;
    }
    if (table_match(table, SENT_BY_NODE, &frame, 0) < table->message_count) {
        *step = step_new(STEP_HAND_TO_NODE);
        (*step)->frame = frame;
    }
    return true;
}

bool read_recorded_hold(const struct setup *setup, struct lexer *lexer, struct step **step)
{
    struct hold hold = {.releases = lexer_is_at(lexer, "release")};
    struct lexer_text name;
    struct lexer_text raw = {"0"};

    if (lexer_take(lexer, "hear")) {
        return read_heard_frame(setup, lexer, step);
    }
    lexer->next++;
    lexer->form = "hold NAME = HEX [now], or: release NAME [now]";
    if (!lexer_take_word(lexer, "an input or a signal", &name) ||
        (!hold.releases &&
         (!lexer_need(lexer, "=") || !lexer_take_word(lexer, "a raw value", &raw)))) {
        return false;
    }
    hold.at_once = lexer_take(lexer, "now");
    if (!find_held(setup, name.text, &hold)) {
        return true;
    }
    if (!g_ascii_string_to_unsigned(raw.text, 16, 0, signal_all_ones(&hold.row.layout), &hold.raw,
                                    NULL)) {
        return fail(lexer->problem,
                    "\"%s\" is no raw value of %s, in hex; is the DBC file the recording's?",
                    raw.text, name.text);
    }
    *step = step_new(STEP_HOLD);
    (*step)->hold = hold;
    return true;
}
