#include "views/decode/value_text.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/escape.h"
#include "base/exact_number.h"
#include "formats/hex.h"

/* A double holds 15 decimal digits for certain, and scaling can spoil the last of them. */
#define DIGITS_PRINTED 15
#define DIGITS_TRUSTED 14
#define DECIMALS_MAX 9
#define PLAIN_VALUE_MIN 1e-4 /* a smaller one is written with an exponent */

static bool scales_to_whole(double number, double power, int64_t *whole)
{
    double scaled = rint(number * power);

    *whole = fabs(scaled) <= WHOLE_DOUBLE_MAX ? (int64_t)scaled : 0;
    return (double)*whole / power == number;
}

struct decimal_scale decimal_scale_of(const struct signal_layout *layout)
{
    struct decimal_scale scale = {0};

    for (; layout->type != SIGNAL_FLOAT && scale.decimals <= DECIMALS_MAX; scale.decimals++) {
        double power = pow(10, scale.decimals);

        if (scales_to_whole(layout->factor, power, &scale.factor) &&
            scales_to_whole(layout->offset, power, &scale.offset)) {
            scale.fits = true;
            break;
        }
    }
    return scale;
}

/* So that 503 * 0.1 - 50 prints as 0.3, at whatever scale the signal works. */
static double without_noise(const struct signal_layout *layout, double value)
{
    double decimals = DIGITS_TRUSTED - ceil(log10(fabs(value) + fabs(layout->offset)));

    if (layout->type == SIGNAL_FLOAT || value == rint(value) || !(decimals > 0 && decimals < 23)) {
        return value;
    }
    return rint(value * pow(10, decimals)) / pow(10, decimals);
}

static char *put_scaled(char *out, int64_t scaled, unsigned decimals)
{
    for (; decimals > 0 && scaled % 10 == 0; decimals--) {
        scaled /= 10;
    }
    return put_fixed_point(out, scaled, 1, decimals);
}

static char *put_double(char *out, double value, bool as_json)
{
    if (value == rint(value) && fabs(value) <= WHOLE_DOUBLE_MAX) {
        return put_scaled(out, (int64_t)value, 0);
    }
    if (!as_json) {
        return out + snprintf(out, VALUE_TEXT_BYTES, "%.*g", DIGITS_PRINTED, value);
    }
    json_auto_t *number = json_real_or_null(value);

    return out + json_dumpb(number, out, VALUE_TEXT_BYTES,
                            JSON_ENCODE_ANY | JSON_REAL_PRECISION(DIGITS_PRINTED));
}

char *put_value(char out[VALUE_TEXT_BYTES], const struct signal_layout *layout,
                const struct decimal_scale *scale, uint64_t bits, bool as_json)
{
    uint64_t sign_bit =
        layout->type == SIGNAL_SIGNED ? UINT64_C(1) << (layout->length_bits - 1) : 0;
    int64_t raw = (int64_t)((bits ^ sign_bit) - sign_bit);
    double value = signal_raw_value(layout, bits) * layout->factor + layout->offset;
    int64_t scaled;

    if (layout->type == SIGNAL_UNSIGNED && layout->factor == 1 && layout->offset == 0) {
        return put_decimal(out, bits, 1);
    }
    if (scale->fits && (raw >= 0 || sign_bit != 0) &&
        !__builtin_mul_overflow(raw, scale->factor, &scaled) &&
        !__builtin_add_overflow(scaled, scale->offset, &scaled) &&
        (scaled == 0 || fabs(value) >= PLAIN_VALUE_MIN)) {
        return put_scaled(out, scaled, scale->decimals);
    }
    return put_double(out, without_noise(layout, value), as_json);
}
