#include "setup/profile/own_rows.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "core/can/frame.h"
#include "setup/profile/rows.h"

enum clause {
    UNTIL_SEEN,
    WHILE_STALE,
    LOST,
    INVALID,
    ID,
};

enum {
    STATE_MAX = 254, /* over UDS, FF is "never seen" */
    MEANING_BYTES_MAX = 63,
};

struct input_reader {
    struct profile_reader *reader;
    struct input_info info;
    struct own_input own;
    const char *unit; /* of the range, as typed */
    unsigned given;   /* one bit for each clause */
};

static bool read_new_code(struct profile_reader *reader, const char *name, uint16_t *obd_code)
{
    const struct profile *profile = reader->profile;

    if (!parse_dtc_name(name, obd_code)) {
        return fail(reader->problem,
                    "\"%s\" is no trouble code; write P, C, B or U, then 0 to 3, then three hex "
                    "digits, like P0526",
                    name);
    }
    enum dtc taken = dtc_with_code(profile, *obd_code);

    return taken == DTCS_MAX || fail(reader->problem, "%s is taken (%s); choose another code",
                                     profile->dtcs[taken].name, profile->dtcs[taken].meaning);
}

static bool check_room_for_codes(struct profile_reader *reader, size_t count)
{
    return reader->profile->dtc_count + count <= DTCS_MAX ||
           fail(reader->problem, "the limit is %zu codes of your own; remove some",
                DTCS_MAX - builtin_dtc_count);
}

static bool check_name(struct profile_reader *reader, const char *name)
{
    size_t length = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
    size_t longest = sizeof builtin_inputs[0].name - 1;
    struct problem ignored;
    enum input input;
    enum output output;

    if (!g_ascii_isalpha(name[0]) || name[length] != '\0' || length > longest) {
        return fail(reader->problem,
                    "\"%s\" cannot name an input; use one word of up to %zu letters, digits and _",
                    name, longest);
    }
    return !(find_input(reader->profile, name, &input, &ignored) ||
             find_output(name, &output, &ignored) || names_match(name, "fresh")) ||
           fail(reader->problem, "the name %s is taken; choose another", name);
}

/* A bare number has the unit of the range. */
static bool read_value(struct input_reader *input, const char *text, double *value)
{
    struct problem *problem = input->reader->problem;
    g_autofree char *whole =
        g_strconcat(text, " ", parse_number(text, value, problem) ? input->unit : "", NULL);

    if (!parse_quantity(trim(whole), &input->info.quantity, value, problem)) {
        return false;
    }
    if (quality_of_value(&input->info, *value) == SAMPLE_VALID) {
        return true;
    }
    return fail(problem, "%s must be %s from %.7g to %.7g %s", whole,
                input->info.quantity == QUANTITY_STATE ? "given a unit, or be a whole number"
                                                       : "a value",
                input->info.valid_min, input->info.valid_max, unit_symbol(input->info.quantity));
}

static bool read_range(struct input_reader *input, char *low)
{
    struct input_info *info = &input->info;
    char *high = cut_at(low, "to");
    double min = 0;
    double max = 0;

    if (high == NULL) {
        return fail(input->reader->problem,
                    "start with the valid range, like \"-40 to 180 degC\" or \"0 to 1\"");
    }
    high = trim(high);
    input->unit = high + strspn(high, "+-.,0123456789 \t");
    bool is_state = *input->unit == '\0';

    info->quantity = is_state ? QUANTITY_STATE : QUANTITY_COUNT;
    info->valid_min = is_state ? 0 : -OWN_INPUT_LIMIT;
    info->valid_max = is_state ? STATE_MAX : OWN_INPUT_LIMIT;
    if (!read_value(input, high, &max) || !read_value(input, trim(low), &min)) {
        return false;
    }
    info->valid_min = min;
    info->valid_max = max;
    info->fallback = min;
    return min < max || fail(input->reader->problem, "the range must rise; swap its ends");
}

static bool read_id(struct input_reader *input, const char *text)
{
    char *end;
    unsigned long id = strtoul(text, &end, 16);

    input->own.has_id = true;
    input->own.id = (uint32_t)id;
    return (g_ascii_isxdigit(*text) && *end == '\0' && id <= FRAME_EXTENDED_ID_MAX) ||
           fail(input->reader->problem, "\"%s\" is no CAN ID; write it in hexadecimal, like 6F0",
                text);
}

static bool read_clause(struct input_reader *input, char *text)
{
    static const char *const clauses[] = {"until seen", "while stale", "lost",
                                          "invalid",    "id",          NULL};
    struct input_info *info = &input->info;
    struct token word = next_token(&text);
    bool has_two = names_match(word.text, "until") || names_match(word.text, "while");
    g_autofree char *words =
        g_strjoin(" ", word.text, has_two ? next_token(&text).text : NULL, NULL);
    size_t clause;

    if (!choose(input->reader, words, clauses, "a clause of an input", &clause)) {
        return false;
    }
    if ((input->given >> clause & 1) != 0) {
        return fail(input->reader->problem, "\"%s\" is given twice; keep one", clauses[clause]);
    }
    input->given |= 1U << clause;
    text = trim(text + strspn(text, " \t=:"));
    switch (clause) {
    case UNTIL_SEEN:
        return read_value(input, text, &info->fallback);
    case WHILE_STALE:
        info->holds_when_stale = names_match(text, "last");
        return info->holds_when_stale || read_value(input, text, &info->stale_fallback);
    case ID:
        return read_id(input, text);
    default:
        return read_new_code(input->reader, text,
                             &info->obd_codes[clause == LOST ? INPUT_LOST : INPUT_INVALID]);
    }
}

bool read_own_input(struct profile_reader *reader, const char *name, char *text)
{
    struct profile *profile = reader->profile;
    size_t own_count = profile->input_count - builtin_input_count;
    struct input_reader input = {
        .reader = reader,
        .info = {.did = (uint16_t)(OWN_INPUT_FIRST_DID + own_count),
                 .role = INPUT_IS_MAIN,
                 .holds_when_stale = true},
        .own.line = reader->line,
    };
    uint16_t *codes = input.info.obd_codes;

    if (!has_room(reader, own_count, INPUTS_MAX - builtin_input_count) ||
        !check_name(reader, name) || !read_range(&input, next_item(&text))) {
        return false;
    }
    for (char *clause = next_item(&text); clause != NULL; clause = next_item(&text)) {
        if (!read_clause(&input, clause)) {
            return false;
        }
    }
    codes[INPUT_TOO_HIGH] = codes[INPUT_INVALID];
    codes[INPUT_TOO_LOW] = codes[INPUT_INVALID];
    if (!check_room_for_codes(
            reader, (size_t)(codes[INPUT_LOST] != 0) +
                        (codes[INPUT_INVALID] != 0 && codes[INPUT_INVALID] != codes[INPUT_LOST]))) {
        return false;
    }
    g_strlcpy(input.info.name, name, sizeof input.info.name);
    reader->vehicle->own_inputs[profile->input_count] = input.own;
    add_input_row(reader->vehicle, profile, &input.info);
    return true;
}

static bool cut_meaning(struct profile_reader *reader, char *text, const char **meaning)
{
    char *quote = strchr(text, '"');
    size_t longest = MEANING_BYTES_MAX;

    *meaning = "a condition of the profile";
    if (quote == NULL) {
        return true;
    }
    *quote++ = '\0';
    size_t length = 0;

    while (quote[length] != '"' && !g_ascii_iscntrl(quote[length])) {
        length++;
    }
    if (strcmp(quote + length, "\"") != 0 || length == 0 || length > longest) {
        return fail(reader->problem,
                    "the meaning comes last, between quotes, and has 1 to %zu bytes", longest);
    }
    quote[length] = '\0';
    *meaning = g_string_chunk_insert(reader->vehicle->names, quote);
    return true;
}

bool read_own_code(struct profile_reader *reader, const char *name, char *text)
{
    struct monitor_rules *monitors = &reader->profile->monitors;
    const char *meaning;
    uint16_t obd_code;

    if (!read_new_code(reader, name, &obd_code) || !check_room_for_codes(reader, 1) ||
        !cut_meaning(reader, text, &meaning)) {
        return false;
    }
    enum dtc dtc = add_dtc_row(reader->profile, obd_code, meaning);
    char *delay = cut_at(text, "for");

    if (delay == NULL) {
        return fail(reader->problem, "say how long the condition must hold: add \"for 5 s\"");
    }
    monitors->own_codes |= dtc_bit(dtc);
    monitors->timed_codes |= dtc_bit(dtc);
    return read_condition(reader, text, ~(flag_set)0, &monitors->conditions[dtc]) &&
           read_delay(reader, delay, &monitors->lasts[dtc]);
}

bool read_spn_fmi(struct profile_reader *reader, const char *name, char *text)
{
    g_autoptr(GRegex) form =
        g_regex_new("^(?:SPN[ \t:=]*)?(\\d{1,9})(?:[ \t,/]*FMI[ \t:=]*|[ \t]*/[ \t]*)(\\d{1,9})$",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(form, text, 0);
    bool has_form = g_regex_match(form, text, 0, NULL);
    unsigned long spn = has_form ? strtoul(parts[1], NULL, 10) : 0;
    unsigned long fmi = has_form ? strtoul(parts[2], NULL, 10) : 0;
    enum dtc dtc;

    if (!find_dtc(reader->profile, name, &dtc, reader->problem)) {
        return false;
    }
    if ((reader->renamed_codes & dtc_bit(dtc)) != 0) {
        return fail(reader->problem, "%s already has an SPN and an FMI; keep one line",
                    reader->profile->dtcs[dtc].name);
    }
    if (spn == 0 || spn >= SPN_MAX || fmi > FMI_MAX) {
        return fail(reader->problem,
                    "write an SPN from 1 to %d and an FMI from 0 to %d, like \"SPN 1639 FMI 2\"",
                    SPN_MAX - 1, FMI_MAX);
    }
    reader->renamed_codes |= dtc_bit(dtc);
    reader->profile->dtcs[dtc].j1939 = (struct spn_fmi){(uint32_t)spn, (uint8_t)fmi};
    return true;
}

bool check_own_inputs_used(struct profile_reader *reader)
{
    const struct profile *profile = reader->profile;

    for (enum input input = (enum input)builtin_input_count; input < profile->input_count;
         input++) {
        if (!input_is_followed(profile, input, reader->read_flags) &&
            (profile->input_dtcs[input].all & profile->forcing_codes) == 0) {
            reader->line = reader->vehicle->own_inputs[input].line;
            return fail(reader->problem,
                        "nothing uses the input %s; give it a curve, or a switch that a condition "
                        "reads, or remove it",
                        profile->inputs[input].name);
        }
    }
    return true;
}
