#include "scenario/keyed_value.h"

#include <string.h>

#include "base/units.h"
#include "core/can/signal.h"

/* With the minus and the dash that word processors put in. */
static const char *const signs[] = {"+", "-", "\u2212", "\u2013"};

static size_t sign_bytes(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        if (g_str_has_prefix(text, signs[i])) {
            return strlen(signs[i]);
        }
    }
    return 0;
}

/* A key may itself hold a "-", so the longest one counts. Returns what follows it, or NULL. */
static const char *cut_key(const struct calibrations *all, const char *text, calibration_index *key)
{
    for (const char *end = text + strlen(text); end > text; end--) {
        if (*end == '\0' || sign_bytes(end) > 0) {
            g_autofree char *name = g_strstrip(g_strndup(text, (size_t)(end - text)));
            struct nearest nearest = nearest_to(name);

            if (calibration_find(all, &nearest, key)) {
                return end;
            }
        }
    }
    return NULL;
}

/* A text that is not much like a key may be the name of a state. */
static bool check_spelling(const struct calibrations *all, const char *text,
                           struct problem *problem)
{
    g_autofree char *name = g_strndup(text, strcspn(text, " \t+-"));
    struct nearest nearest = nearest_to(name);
    calibration_index key;

    if (calibration_find(all, &nearest, &key)) {
        return fail(problem, "only an offset may follow a key, as in \"%s + 1 %s\"", name,
                    unit_symbol(all->items[key].quantity));
    }
    return strchr(name, '_') == NULL || nearest.distance == SIZE_MAX ||
           fail(problem, "no key \"%s\" in [calibration]%s", name, nearest_hint(&nearest));
}

/* An offset is a difference, so the zero of its unit does not count. */
static bool parse_offset(const char *text, enum quantity quantity, double *offset,
                         struct problem *problem)
{
    const char *number = text + sign_bytes(text);
    struct unit unit = {0};

    number += strspn(number, " \t");
    if (!g_ascii_isdigit(*number) && *number != '.') {
        return fail(problem, "an offset is one sign and a number, as in \"+ 1 %s\"",
                    unit_symbol(quantity));
    }
    if (quantity == QUANTITY_SECONDS && *unit_in(number) == '\0') {
        return fail(problem, "the time \"%s\" needs a unit: ms, s, min or h", number);
    }
    if (!parse_quantity(number, &quantity, offset, problem)) {
        return false;
    }
    parse_unit(unit_in(number), quantity, &unit, &(struct problem){0});
    *offset = (*offset - unit.offset) * (*text == '+' ? 1 : -1);
    return true;
}

bool resolve_key(const struct lexer *lexer, struct lexer_text *typed, struct keyed_value *keyed)
{
    if (lexer->keys == NULL || unit_in(typed->text) != typed->text) {
        return true;
    }
    const struct calibrations *all = lexer->keys->calibrations;
    calibration_index key;
    const char *rest = cut_key(all, typed->text, &key);
    double offset = 0;

    if (rest == NULL) {
        return check_spelling(all, typed->text, lexer->problem);
    }
    if (*rest != '\0' && !parse_offset(rest, all->items[key].quantity, &offset, lexer->problem)) {
        return false;
    }
    double base = lexer->keys->values[key];

    g_strlcpy(typed->text, calibration_text(all, key, without_float_noise(base + offset)).text,
              sizeof typed->text);
    if (keyed != NULL) {
        *keyed = (struct keyed_value){true, base};
    }
    return true;
}
