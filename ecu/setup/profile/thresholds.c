#include "setup/profile/thresholds.h"

#include <glib.h>
#include <string.h>

static const char *const relation_signs[] = {
    [ABOVE] = ">", [AT_OR_ABOVE] = ">=", [BELOW] = "<", [AT_OR_BELOW] = "<="};

static bool read_comparison(struct profile_reader *reader, char *text, enum input input,
                            struct comparison *comparison)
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
    comparison->relation = (enum relation)relation;
    return read_number(reader, text, &reader->profile->inputs[input], &comparison->threshold);
}

bool read_threshold(struct profile_reader *reader, char *text, enum input *input,
                    struct comparison *comparison)
{
    return read_input_name(reader, &text, input) &&
           read_comparison(reader, text, *input, comparison);
}

static bool check_band(struct profile_reader *reader, const struct threshold_switch *parsed)
{
    const struct calibration *on = &reader->calibrations->items[parsed->sets.threshold];
    const struct calibration *off = &reader->calibrations->items[parsed->clears.threshold];
    struct calibration_error error = check_switch(parsed, reader->calibrations->values);

    if (is_rising(parsed->sets.relation) == is_rising(parsed->clears.relation)) {
        return fail(reader->problem,
                    "the two signs must point opposite ways, as in \"> %s until <= %s\"",
                    on->written, off->written);
    }
    if (error.kind == CALIBRATION_OK) {
        return true;
    }
    fail_calibration(reader->calibrations, reader->calibrations->values, error, reader->problem);
    return blame_calibration(
        reader, on->overridden || (off->line == 0 && !off->overridden) ? error.other : error.which);
}

static bool cut_delay(struct profile_reader *reader, char *text, calibration_index *delay)
{
    char *time = cut_at(text, "for");

    return time == NULL || read_delay(reader, time, delay);
}

bool read_switch(struct profile_reader *reader, char *text, struct threshold_switch *parsed)
{
    char *until = cut_at(text, "until");
    char *rest = text;

    parsed->sets_after = parsed->clears_after = reader->no_delay;
    parsed->needs_fresh = names_match(next_token(&rest).text, "fresh");
    text = parsed->needs_fresh ? rest : text;
    if (!read_input_name(reader, &text, &parsed->input) ||
        !cut_delay(reader, text, &parsed->sets_after) ||
        !read_comparison(reader, text, parsed->input, &parsed->sets)) {
        return false;
    }
    parsed->clears =
        (struct comparison){opposite_of(parsed->sets.relation), parsed->sets.threshold};
    return until == NULL || (cut_delay(reader, until, &parsed->clears_after) &&
                             read_comparison(reader, until, parsed->input, &parsed->clears) &&
                             check_band(reader, parsed));
}
