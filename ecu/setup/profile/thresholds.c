#include "setup/profile/thresholds.h"

#include <glib.h>
#include <string.h>

static const char *const relation_signs[] = {
    [ABOVE] = ">", [AT_OR_ABOVE] = ">=", [BELOW] = "<", [AT_OR_BELOW] = "<="};

static const enum relation opposites[] = {
    [ABOVE] = AT_OR_BELOW, [AT_OR_ABOVE] = BELOW, [BELOW] = AT_OR_ABOVE, [AT_OR_BELOW] = ABOVE};

static bool read_comparison(struct profile_reader *reader, char *text, enum input input,
                            struct comparison *comparison, struct calibration *number)
{
    struct token sign = next_token(&text);
    size_t relation = 0;

    while (relation < G_N_ELEMENTS(relation_signs) &&
           strcmp(sign.text, relation_signs[relation]) != 0) {
        relation++;
    }
    if (relation == G_N_ELEMENTS(relation_signs)) {
        return fail(reader->problem, "expected >, >=, < or <=, not \"%s\"", sign.text);
    }
    if (!read_number(reader, text, &reader->profile->inputs[input], number)) {
        return false;
    }
    *comparison = (struct comparison){(enum relation)relation, number->value};
    return true;
}

bool read_threshold(struct profile_reader *reader, char *text, enum input *input,
                    struct comparison *comparison)
{
    struct calibration number;

    return read_input_name(reader, &text, input) &&
           read_comparison(reader, text, *input, comparison, &number);
}

static bool is_rising(struct comparison comparison)
{
    return comparison.relation == ABOVE || comparison.relation == AT_OR_ABOVE;
}

static bool check_band(struct profile_reader *reader, const struct threshold_switch *parsed,
                       const struct calibration *on, const struct calibration *off)
{
    bool rising = is_rising(parsed->sets);
    /* A delay can take the place of hysteresis. */
    bool waits_instead = parsed->clears_after_us > 0 && off->value == on->value &&
                         parsed->clears.relation == opposites[parsed->sets.relation];

    if (rising == is_rising(parsed->clears)) {
        return fail(reader->problem,
                    "the two signs must point opposite ways, as in \"> %s until <= %s\"",
                    on->written, off->written);
    }
    if (waits_instead || (rising ? off->value < on->value : off->value > on->value)) {
        return true;
    }
    fail(reader->problem, "%s (%s) must be %s %s (%s)", off->key, off->written,
         rising ? "below" : "above", on->key, on->written);
    return blame_calibration(reader,
                             on->overridden || (off->line == 0 && !off->overridden) ? on : off);
}

static bool cut_delay(struct profile_reader *reader, char *text, int64_t *delay_us)
{
    char *delay = cut_at(text, "for");

    return delay == NULL || read_delay(reader, delay, delay_us);
}

bool read_switch(struct profile_reader *reader, char *text, struct threshold_switch *parsed)
{
    char *until = cut_at(text, "until");
    char *rest = text;
    struct calibration on = {0};
    struct calibration off = {0};

    parsed->needs_fresh = names_match(next_token(&rest).text, "fresh");
    text = parsed->needs_fresh ? rest : text;
    if (!read_input_name(reader, &text, &parsed->input) ||
        !cut_delay(reader, text, &parsed->sets_after_us) ||
        !read_comparison(reader, text, parsed->input, &parsed->sets, &on)) {
        return false;
    }
    parsed->clears = (struct comparison){opposites[parsed->sets.relation], parsed->sets.threshold};
    return until == NULL || (cut_delay(reader, until, &parsed->clears_after_us) &&
                             read_comparison(reader, until, parsed->input, &parsed->clears, &off) &&
                             check_band(reader, parsed, &on, &off));
}
