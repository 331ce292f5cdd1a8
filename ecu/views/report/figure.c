#include "views/report/figure.h"

#include <glib.h>
#include <math.h>

#include "base/escape.h"
#include "views/report/chart.h"

enum {
    LANE_HEIGHT_PX = 20,
};

static const struct curve {
    enum input input;
    const char *caption;
    const char *style;
    int height_px;
} curves[] = {
    {INPUT_COOLANT_TEMP, "Coolant, &deg;C", "heat", 190},
    {INPUT_VEHICLE_SPEED, "Speed, km/h", "speed", 84},
    {INPUT_AC_PRESSURE, "A/C pressure, kPa", "ac", 84},
};

static const struct {
    const char *name; /* short enough for a phone's margin */
    const char *style;
} reason_lanes[REASON_COUNT] = {
    [REASON_COOLANT] = {"Coolant", "heat"},     [REASON_AC] = {"A/C", "ac"},
    [REASON_DTC] = {"Failsafe", "code"},        [REASON_MIN_ON] = {"Minimum on", "relay"},
    [REASON_AFTER_RUN] = {"After-run", "heat"}, [REASON_SERVICE] = {"Service", "relay"},
};

static const char *const relation_signs[] = {
    [ABOVE] = "&gt;", [AT_OR_ABOVE] = "&ge;", [BELOW] = "&lt;", [AT_OR_BELOW] = "&le;"};

static struct band describe_switch(FILE *stream, const char *name,
                                   const struct threshold_switch *threshold_switch)
{
    struct comparison sets = threshold_switch->sets;
    struct comparison clears = threshold_switch->clears;

    fputs(" <span>", stream);
    print_for_markup(stream, name);
    fprintf(stream, " %s %.5g until %s %.5g</span>", relation_signs[sets.relation], sets.threshold,
            relation_signs[clears.relation], clears.threshold);
    return (struct band){.sets = sets.threshold, .clears = clears.threshold};
}

static void write_curve(const struct time_axis *axis, const struct curve *curve,
                        const struct trace *trace, const struct setup *setup)
{
    const struct profile *profile = &setup->node.profile;
    const struct threshold_switch *overheat = &profile->monitors.overheat;
    struct band bands[PROFILE_SWITCHES_MAX + 1];
    size_t band_count = 0;

    fprintf(axis->stream, "<h3>%s", curve->caption);
    for (size_t i = 0; i < profile->switch_count; i++) {
        const struct threshold_switch *own = &profile->switches[i];

        if (own->input == curve->input) {
            bands[band_count++] =
                describe_switch(axis->stream, setup->vehicle.flag_names[own->flag], own);
        }
    }
    /* It would flatten the curve of a healthy engine. */
    if (curve->input == INPUT_COOLANT_TEMP && trace->whole.high >= overheat->clears.threshold) {
        bands[band_count++] = describe_switch(axis->stream, dtc_infos[DTC_P0217].name, overheat);
    }
    fputs("</h3>\n", axis->stream);
    draw_curve(
        axis, (struct strip){input_infos[curve->input].name, curve->style, trace, curve->height_px},
        bands, band_count);
}

static void write_lane(const struct time_axis *axis, const char *name, const char *style,
                       const struct trace *trace)
{
    draw_lane(axis, (struct strip){name, style, trace, LANE_HEIGHT_PX}, 1);
}

static void write_fan_lanes(const struct time_axis *axis, const struct history *history)
{
    const struct profile *profile = &history->setup->profile;
    const struct trace *outputs = history->outputs;

    fputs("<h3>Fan <span>level: off, low, high</span></h3>\n", axis->stream);
    draw_lane(axis,
              (struct strip){"FanLevel", "fan", &outputs[OUTPUT_FAN_LEVEL], 2 * LANE_HEIGHT_PX},
              FAN_HIGH);
    for (size_t relay = 0; relay < RELAY_COUNT; relay++) {
        size_t output = OUTPUT_RELAY1 + relay;

        if (profile->relays[relay] != NO_PART) {
            write_lane(axis, output_names[output], "relay", &outputs[output]);
        }
    }
    for (size_t fan = 0; fan < FAN_COUNT; fan++) {
        size_t output = OUTPUT_FAN1_SPEED + fan;
        struct strip strip = {output_names[output], "fan", &outputs[output], LANE_HEIGHT_PX};

        if (profile->fans[fan] != NO_PART) {
            draw_lane(axis, strip, 100);
        }
    }
}

static void write_reason_lanes(const struct time_axis *axis, const struct history *history)
{
    const char *caption = "<h3>Reasons for the fan</h3>\n";

    for (size_t reason = 0; reason < REASON_COUNT; reason++) {
        size_t output = OUTPUT_REASON_COOLANT + reason;

        if (history->totals.outputs[output].count > 0) {
            fputs(caption, axis->stream);
            caption = "";
            write_lane(axis, reason_lanes[reason].name, reason_lanes[reason].style,
                       &history->outputs[output]);
        }
    }
}

static void write_code_lanes(const struct time_axis *axis, const struct history *history)
{
    const char *caption = "<h3>Trouble codes <span>while active</span></h3>\n";

    for (size_t dtc = 0; dtc < DTC_COUNT; dtc++) {
        if (history->totals.codes[dtc].count > 0) {
            fputs(caption, axis->stream);
            caption = "";
            write_lane(axis, dtc_infos[dtc].name, "code", &history->active_codes[dtc]);
        }
    }
}

void write_figure(FILE *stream, const struct history *history, const struct setup *setup)
{
    struct time_axis axis = time_axis_until(stream, history->totals.until_us);

    fputs("<figure>\n", stream);
    for (size_t i = 0; i < G_N_ELEMENTS(curves); i++) {
        const struct trace *trace = &history->inputs[curves[i].input];

        if (curves[i].input == INPUT_COOLANT_TEMP || !isnan(trace->whole.high)) {
            write_curve(&axis, &curves[i], trace, setup);
        }
    }
    fputs("<h3>Switches</h3>\n", stream);
    if (history->key_on.whole.low == 0) {
        write_lane(&axis, "Key on", "relay", &history->key_on);
    }
    write_lane(&axis, "AcRequest", "ac", &history->ac_request);
    write_fan_lanes(&axis, history);
    write_reason_lanes(&axis, history);
    write_code_lanes(&axis, history);
    draw_time_axis(&axis);
    fputs("</figure>\n", stream);
}
