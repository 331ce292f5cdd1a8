#include "replay/latest_inputs.h"

#include <glib.h>
#include <math.h>

#include "base/units.h"
#include "replay/staleness.h"

void latest_inputs_start(struct latest_inputs *latest, const struct node_setup *setup)
{
    *latest = (struct latest_inputs){.setup = setup};
    for (size_t input = 0; input < INPUTS_MAX; input++) {
        latest->values[input] = NAN;
    }
}

void latest_inputs_take(void *context, int64_t time_us, enum input input, struct sample sample)
{
    struct latest_inputs *latest = context;

    latest->samples[input] = sample;
    if (sample.quality == SAMPLE_VALID) {
        latest->values[input] = sample.value;
        latest->valid_us[input] = time_us;
    }
}

static double value_at(const struct latest_inputs *latest, enum input input, int64_t time_us,
                       const struct status *status)
{
    const struct feed *feed = &latest->setup->feeds[input];

    switch (feed->source) {
    case SOURCE_CONSTANT:
        return feed->constant;
    case SOURCE_TRAFFIC:
        return has_flag(status->flags, FLAG_KEY_ON) ? IGNITION_RUN : IGNITION_OFF;
    default:
        return time_us < input_stale_us(latest->setup, input, latest->valid_us[input])
                   ? latest->values[input]
                   : NAN;
    }
}

struct input_values latest_inputs_at(const struct latest_inputs *latest, int64_t time_us,
                                     const struct status *status)
{
    struct input_values values;

    for (enum input input = 0; input < INPUTS_MAX; input++) {
        values.of[input] = value_at(latest, input, time_us, status);
    }
    return values;
}

char *describe_inputs(const struct profile *profile, const struct input_values *values)
{
    GString *text = g_string_new(NULL);

    for (size_t input = 0; input < profile->input_count; input++) {
        const char *unit = unit_symbol(profile->inputs[input].quantity);

        if (!isnan(values->of[input])) {
            g_string_append_printf(text, "%s%s %g%s%s", text->len > 0 ? ", " : "",
                                   profile->inputs[input].name, values->of[input],
                                   unit[0] != '\0' ? " " : "", unit);
        }
    }
    return g_string_free(text, FALSE);
}
