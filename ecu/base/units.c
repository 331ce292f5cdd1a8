#include "base/units.h"

#include <ctype.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "core/can/signal.h"

static const char digits[] = "0123456789";

/* Spellings are compared without case, spaces, dots or brackets. The first one is for messages. */
static const struct {
    struct unit unit;
    const char *spellings;
} units[] = {
    {{QUANTITY_DEGC, 1, 0},
     "degC C °C ºC ℃ oC degreeC degreesC celsius degCelsius degreeCelsius degreesCelsius gradC "
     "Cel DegreCelsi Â°C"},
    {{QUANTITY_DEGC, 5.0 / 9, -160.0 / 9},
     "degF F °F ºF ℉ degreeF degreesF fahrenheit degreeFahrenheit degreesFahrenheit Â°F"},
    {{QUANTITY_DEGC, 1, -273.15}, "K degK °K kelvin Â°K"},
    {{QUANTITY_KMH, 1, 0}, "km/h kph kmh kmph km/hr km/hour km^h KiloMeterPerHour"},
    {{QUANTITY_KMH, 1.609344, 0}, "mph mi/h mile/h miles/h miles/hour"},
    {{QUANTITY_KMH, 3.6, 0}, "m/s m/sec mps meter/s meters/s meters/sec metres/s"},
    {{QUANTITY_KPA, 1, 0}, "kPa kPaG kilopascal"},
    {{QUANTITY_KPA, 6.894757, 0}, "psi psig"},
    {{QUANTITY_KPA, 100, 0}, "bar barg"},
    {{QUANTITY_KPA, 0.1, 0}, "hPa mbar millibar"},
    {{QUANTITY_KPA, 1000, 0}, "MPa"},
    {{QUANTITY_KPA, 0.001, 0}, "Pa pascal"},
    {{QUANTITY_KPA, 98.0665, 0}, "kg/cm2 kgf/cm2 kg/cm²"},
    {{QUANTITY_RPM, 1, 0}, "rpm 1/min /min r/min rev/min U/min min-1 min^-1 MinutInver"},
    {{QUANTITY_VOLTS, 1, 0}, "V volt volts"},
    {{QUANTITY_VOLTS, 0.001, 0}, "mV"},
    {{QUANTITY_SECONDS, 1, 0}, "s sec secs second seconds"},
    {{QUANTITY_SECONDS, 0.001, 0}, "ms msec millisecond milliseconds"},
    {{QUANTITY_SECONDS, 0.000001, 0}, "us µs"},
    {{QUANTITY_SECONDS, 60, 0}, "min mins minute minutes"},
    {{QUANTITY_SECONDS, 3600, 0}, "h hr hour hours"},
    {{QUANTITY_PERCENT, 1, 0}, "% percent pct"},
    {{QUANTITY_PERCENT_PER_S, 1, 0}, "%/s %/sec percent/s"},
    {{QUANTITY_AMPS, 1, 0}, "A amp amps ampere amperes"},
    {{QUANTITY_AMPS, 0.001, 0}, "mA"},
    {{QUANTITY_OHMS, 1, 0}, "ohm ohms Ω Ω"},
    {{QUANTITY_OHMS, 1000, 0}, "kohm kohms kΩ kΩ"},
};

const char *unit_symbol(enum quantity quantity)
{
    static const char *const symbols[QUANTITY_COUNT] = {
        [QUANTITY_STATE] = "",    [QUANTITY_DEGC] = "degC", [QUANTITY_KMH] = "km/h",
        [QUANTITY_KPA] = "kPa",   [QUANTITY_RPM] = "rpm",   [QUANTITY_VOLTS] = "V",
        [QUANTITY_SECONDS] = "s", [QUANTITY_PERCENT] = "%", [QUANTITY_PERCENT_PER_S] = "%/s",
        [QUANTITY_AMPS] = "A",    [QUANTITY_OHMS] = "ohm",
    };

    return symbols[quantity];
}

static const char encoding_hint[] =
    "; the file may be in another encoding, which --encoding names (GBK, SHIFT_JIS, EUC-KR...)";

/* Two bytes of an Asian character read as two odd letters of Windows-1252. */
static bool looks_misdecoded(const char *text)
{
    return !g_str_is_ascii(text) && strstr(text, "°") == NULL;
}

bool parse_unit(const char *text, enum quantity quantity, struct unit *unit,
                struct problem *problem)
{
    /* Volkswagen's files write "Unit_Bar". */
    const char *bare = g_ascii_strncasecmp(text, "Unit_", 5) == 0 ? text + 5 : text;
    g_auto(GStrv) pieces = g_strsplit_set(bare, " \t\n_.[]()", -1);
    g_autofree char *typed = g_strjoinv("", pieces);
    g_autoptr(GString) choices = g_string_new(NULL);
    struct nearest nearest = nearest_to(typed);

    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        char spellings[128];
        char *rest = spellings;

        if (quantity != QUANTITY_COUNT && units[i].unit.quantity != quantity) {
            continue;
        }
        snprintf(spellings, sizeof spellings, "%s", units[i].spellings);
        for (char *spelling = next_word(&rest); spelling != NULL; spelling = next_word(&rest)) {
            if (nearest_matches(&nearest, spelling)) {
                *unit = units[i].unit;
                return true;
            }
        }
        g_string_append_printf(choices, "%s%s", choices->len > 0 ? ", " : "", spellings);
    }
    if (quantity == QUANTITY_STATE) {
        return fail(problem, "this value takes no unit; remove \"%s\"", text);
    }
    /* Among names this short, only a slip of one letter says what was meant. */
    bool is_slip = strlen(typed) > 2 && nearest.distance <= NEAREST_ONE_LETTER;

    return fail(problem, "\"%s\" is not a unit that fits here (%s)%s", text, choices->str,
                is_slip                  ? nearest_hint(&nearest)
                : looks_misdecoded(text) ? encoding_hint
                                         : "");
}

/* How much of the text looks like a number, so that a unit can follow with no space. */
static size_t number_length(const char *text)
{
    size_t length = *text == '-' || *text == '+';

    if (strncasecmp(text + length, "0x", 2) == 0) {
        return length + 2 + strspn(text + length + 2, "0123456789abcdefABCDEF");
    }
    length += strspn(text + length, "0123456789.,");
    if (tolower((unsigned char)text[length]) == 'e') {
        size_t sign = text[length + 1] == '-' || text[length + 1] == '+';
        size_t exponent = strspn(text + length + 1 + sign, digits);

        length += exponent > 0 ? 1 + sign + exponent : 0;
    }
    return length;
}

static bool convert_number(const char *text, size_t length, double *number, struct problem *problem)
{
    char copy[64];
    char *end;

    snprintf(copy, sizeof copy, "%.*s", (int)length, text);
    char *comma = strchr(copy, ',');

    if (comma != NULL) {
        if (strspn(comma + 1, digits) == 3 && strtod(copy, NULL) != 0) {
            return fail(problem,
                        "the comma in \"%s\" could mark thousands or decimals; "
                        "leave it out, or write a decimal point",
                        copy);
        }
        *comma = '.';
    }
    *number = strtod(copy, &end);
    if (length == 0 || (size_t)(end - copy) != length || !isfinite(*number)) {
        return fail(problem, "\"%s\" is not a number; write one like 107 or 0.5", text);
    }
    return true;
}

bool parse_number(const char *text, double *number, struct problem *problem)
{
    text += strspn(text, " \t");
    size_t length = number_length(text);
    bool alone = text[length + strspn(text + length, " \t")] == '\0';

    return convert_number(text, alone ? length : 0, number, problem);
}

/* "2.000 rpm" is two thousand in much of the world; "2.000 bar" and "2.000 s" are not. */
static bool point_may_mark_thousands(const char *text, struct unit unit)
{
    size_t whole = strspn(text, digits);
    bool small_unit = unit.quantity == QUANTITY_KPA || unit.quantity == QUANTITY_RPM
                          ? unit.factor <= 1
                          : unit.factor <= 0.001;

    return small_unit && whole >= 1 && whole <= 3 && text[0] != '0' && text[whole] == '.' &&
           strspn(text + whole + 1, digits) == 3;
}

bool parse_quantity(const char *text, enum quantity *quantity, double *value,
                    struct problem *problem)
{
    text += strspn(text, " \t");
    size_t length = number_length(text);
    const char *unit_text = text + length + strspn(text + length, " \t");
    struct unit unit = {*quantity, 1, 0};
    double number = 0;

    if (!convert_number(text, length, &number, problem)) {
        return false;
    }
    if (*unit_text != '\0' && !parse_unit(unit_text, *quantity, &unit, problem)) {
        return false;
    }
    if (unit.quantity == QUANTITY_COUNT) {
        return fail(problem, "\"%s\" needs a unit, such as degC, km/h, kPa or s", text);
    }
    if (point_may_mark_thousands(text, unit)) {
        return fail(problem,
                    "the point in \"%s\" could mark thousands or decimals; leave it out, or write "
                    "fewer decimals",
                    text);
    }
    *quantity = unit.quantity;
    *value = without_float_noise(number * unit.factor + unit.offset);
    return isfinite(*value) || fail(problem, "\"%s\" is too large", text);
}

bool parse_duration(const char *text, int64_t *duration_us, struct problem *problem)
{
    enum quantity quantity = QUANTITY_SECONDS;
    double seconds = 0;

    if (!parse_quantity(text, &quantity, &seconds, problem)) {
        return false;
    }
    if (seconds < 0 || seconds > DURATION_MAX_S) {
        return fail(problem, "the time \"%s\" must be from 0 s to 1000 h", text);
    }
    *duration_us = llround(seconds * US_PER_S);
    return true;
}

bool parse_timeout(const char *text, int64_t *timeout_us, struct problem *problem)
{
    if (names_match(text, "none")) {
        *timeout_us = NEVER_US;
        return true;
    }
    return parse_duration(text, timeout_us, problem) &&
           (*timeout_us > 0 || fail(problem, "a timeout is above 0 s, or \"none\""));
}
