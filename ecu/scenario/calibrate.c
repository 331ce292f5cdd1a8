#include "scenario/calibrate.h"

#include "scenario/keyed_value.h"

static bool find_key(const struct setup *setup, const char *name, calibration_index *key,
                     struct problem *problem)
{
    struct nearest nearest = nearest_to(name);

    if (calibration_find(&setup->vehicle.calibrations, &nearest, key)) {
        return true;
    }
    for (size_t i = 0; i < setup->settings.count; i++) {
        if (names_match(name, setup->settings.items[i].key)) {
            return fail(problem,
                        "%s cannot change while the node runs; give it with --set, or above a "
                        "scenario's first step",
                        name);
        }
    }
    return fail(problem, "no key \"%s\" in [calibration]%s", name, nearest_hint(&nearest));
}

/* Adds it to the step, and to the step's text with its value as a number. */
static bool read_change(const struct setup *setup, struct lexer *lexer, struct step *step,
                        GString *text)
{
    const struct calibrations *all = &setup->vehicle.calibrations;
    struct calibration_change change;
    struct lexer_text name;
    struct lexer_text value;

    if (!lexer_take_text(lexer, "a key", "", &name) ||
        !find_key(setup, name.text, &change.key, lexer->problem) || !lexer_need(lexer, "=") ||
        !lexer_take_text(lexer, "a value", "and", &value) || !resolve_key(lexer, &value, NULL) ||
        !calibration_parse(all, change.key, value.text, &change.value, lexer->problem)) {
        return false;
    }
    for (size_t i = 0; i < step->changes->len; i++) {
        if (g_array_index(step->changes, struct calibration_change, i).key == change.key) {
            return fail(lexer->problem, "%s is calibrated twice in this line; keep one", name.text);
        }
    }
    g_string_append_printf(text, "%s %s = %s", step->changes->len > 0 ? " and" : "",
                           all->items[change.key].key,
                           calibration_text(all, change.key, change.value).text);
    g_array_append_val(step->changes, change);
    return true;
}

bool read_calibrate(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    g_autoptr(GString) text = g_string_new("calibrate");

    if (!need_own_node(reader, "a calibration", lexer->problem)) {
        return false;
    }
    step->changes = g_array_new(false, false, sizeof(struct calibration_change));
    do {
        if (!read_change(reader->setup, lexer, step, text)) {
            return false;
        }
    } while (lexer_take(lexer, "and"));
    g_free(step->text);
    step->text = g_strdup(text->str);

    struct calibration_error error = calibration_pages_change(
        &reader->pages, (const void *)step->changes->data, step->changes->len);

    calibration_pages_use(&reader->pages, false);
    return error.kind == CALIBRATION_OK || reader->xcp_may_calibrate ||
           fail_calibration(&reader->setup->vehicle.calibrations, reader->pages.draft, error,
                            lexer->problem);
}
