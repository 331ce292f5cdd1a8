#include "views/report/figure.h"

#include <glib.h>
#include <math.h>

#include "base/escape.h"
#include "base/units.h"
#include "views/report/chart.h"
#include "views/report/compared.h"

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
    [REASON_HEAT] = {"Other heat", "heat"},
};

static const char *const relation_signs[] = {
    [ABOVE] = "&gt;", [AT_OR_ABOVE] = "&ge;", [BELOW] = "&lt;", [AT_OR_BELOW] = "&le;"};

/* By its key, as --set takes it, if it has one. */
static void name_threshold(char *name, size_t bytes, const struct setup *setup,
                           struct comparison comparison, const char *switch_name, const char *verb)
{
    const char *key = setup->vehicle.calibrations.items[comparison.threshold].key;

    if (key[0] != '\0') {
        g_strlcpy(name, key, bytes);
    } else {
        snprintf(name, bytes, "%s %s", switch_name, verb);
    }
}

static struct band describe_switch(FILE *stream, const char *name, const struct setup *setup,
                                   const struct threshold_switch *threshold_switch)
{
    const double *calibration = setup->node.profile.calibration;
    struct comparison sets = threshold_switch->sets;
    struct comparison clears = threshold_switch->clears;
    struct band band = {.sets = calibration[sets.threshold],
                        .clears = calibration[clears.threshold]};

    name_threshold(band.sets_name, sizeof band.sets_name, setup, sets, name, "sets");
    name_threshold(band.clears_name, sizeof band.clears_name, setup, clears, name, "clears");
    fputs(" <span>", stream);
    print_for_markup(stream, name);
    fprintf(stream, " %s %.5g", relation_signs[sets.relation], band.sets);
    if (band.clears != band.sets) {
        fprintf(stream, " until %s %.5g", relation_signs[clears.relation], band.clears);
    }
    fputs("</span>", stream);
    return band;
}

static void describe_duty_curve(FILE *stream, const double *calibration,
                                const struct duty_curve *curve)
{
    for (size_t i = 0; i < curve->point_count; i++) {
        fprintf(stream, "%s%g %% at %.5g", i == 0 ? " <span>duty " : ", ",
                calibration[curve->points[i].duty], calibration[curve->points[i].value]);
    }
    fputs("</span>", stream);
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
                describe_switch(axis->stream, setup->vehicle.flag_names[own->flag], setup, own);
        }
    }
    for (size_t i = 0; i < profile->curve_count; i++) {
        if (profile->curves[i].input == curve->input) {
            describe_duty_curve(axis->stream, profile->calibration, &profile->curves[i]);
        }
    }
    /* It would flatten the curve of a healthy engine. */
    if (curve->input == INPUT_COOLANT_TEMP &&
        trace->whole.high >= profile->calibration[overheat->clears.threshold]) {
        bands[band_count++] =
            describe_switch(axis->stream, profile->dtcs[DTC_P0217].name, setup, overheat);
    }
    fputs("</h3>\n", axis->stream);
    draw_curve(axis,
               (struct strip){profile->inputs[curve->input].name, curve->style, trace,
                              curve->height_px, false},
               bands, band_count);
}

static void write_lane(const struct time_axis *axis, const char *name, const char *style,
                       const struct trace *trace)
{
    draw_lane(axis, (struct strip){name, style, trace, LANE_HEIGHT_PX, false}, 1);
}

static void write_fan_lanes(const struct time_axis *axis, const struct run_traces *traces)
{
    const struct profile *profile = &traces->setup->profile;
    const struct trace *outputs = traces->outputs;

    if (has_pwm(profile)) {
        fputs("<h3>Duty, % <span>as commanded</span></h3>\n", axis->stream);
        draw_curve(axis, (struct strip){"FanDuty", "fan", &outputs[OUTPUT_FAN_DUTY], 84, true},
                   NULL, 0);
    }
    fputs("<h3>Fan <span>the level as commanded: off, low, high; the speeds as the motors "
          "turn</span></h3>\n",
          axis->stream);
    draw_lane(
        axis,
        (struct strip){"FanLevel", "fan", &outputs[OUTPUT_FAN_LEVEL], 2 * LANE_HEIGHT_PX, false},
        FAN_HIGH);
    for (size_t i = 0; i < output_count; i++) {
        const struct output_info *info = &output_infos[i];
        struct strip strip = {info->name, info->role == SHOWS_MOTOR ? "fan" : "relay", &outputs[i],
                              LANE_HEIGHT_PX, false};

        if (profile->output_parts[i] != NO_PART || is_indicator(info)) {
            draw_lane(axis, strip, info->max);
        }
    }
}

static void write_compared_lanes(struct time_axis axis, const struct run_traces *traces,
                                 const struct fan_comparison *comparison)
{
    axis.unknown = &traces->not_compared;
    fputs("<h3>The log's fan <span>", axis.stream);
    print_for_markup(axis.stream, comparison->compared->text);
    fputs("</span></h3>\n", axis.stream);
    write_lane(&axis, "Real fan", "real", &traces->real_fan);
    draw_bars(&axis,
              (struct strip){"Mismatch", "mismatch", &traces->mismatch, LANE_HEIGHT_PX, false});
    draw_mismatch_marks(&axis, comparison);
}

static void write_dut_lanes(const struct time_axis *axis, const struct run_traces *traces)
{
    const struct output_info *info = traces->dut_output;
    const struct trace *ours = &traces->outputs[info - output_infos];

    fprintf(axis->stream, "<h3>%s <span>the ECU's, and our node's</span></h3>\n", info->name);
    draw_lane(axis, (struct strip){"The ECU", "real", &traces->real_fan, 2 * LANE_HEIGHT_PX, false},
              info->max);
    draw_lane(axis, (struct strip){"Our node", "fan", ours, 2 * LANE_HEIGHT_PX, false}, info->max);
}

static void write_reason_lanes(const struct time_axis *axis, const struct run_traces *traces)
{
    const char *caption = "<h3>Reasons for the fan</h3>\n";

    for (size_t i = 0; i < output_count; i++) {
        uint8_t reason = output_infos[i].which;

        if (output_infos[i].role == SHOWS_REASON && traces->totals.outputs[i].count > 0) {
            fputs(caption, axis->stream);
            caption = "";
            write_lane(axis, reason_lanes[reason].name, reason_lanes[reason].style,
                       &traces->outputs[i]);
        }
    }
}

/* Any other input that matters enough to have a DTC, or is the profile's own. */
static void write_monitored_inputs(const struct time_axis *axis, const struct run_traces *traces,
                                   const struct setup *setup)
{
    const struct profile *profile = &setup->node.profile;

    for (enum input input = 0; input < profile->input_count; input++) {
        bool drawn = input == INPUT_AC_REQUEST ||
                     (profile->input_dtcs[input].all == 0 && input < builtin_input_count);

        for (size_t i = 0; i < G_N_ELEMENTS(curves); i++) {
            drawn |= curves[i].input == input;
        }
        if (!drawn && !isnan(traces->inputs[input].whole.high)) {
            const char *unit = unit_symbol(profile->inputs[input].quantity);
            g_autofree char *caption = g_markup_printf_escaped(
                "%s%s%s", profile->inputs[input].name, unit[0] != '\0' ? ", " : "", unit);

            write_curve(axis, &(struct curve){input, caption, "speed", 84}, &traces->inputs[input],
                        setup);
        }
    }
}

static void write_code_lanes(const struct time_axis *axis, const struct run_traces *traces)
{
    const char *caption = "<h3>Trouble codes <span>while active</span></h3>\n";

    for (size_t dtc = 0; dtc < DTCS_MAX; dtc++) {
        if (traces->totals.codes[dtc].count > 0) {
            fputs(caption, axis->stream);
            caption = "";
            write_lane(axis, traces->setup->profile.dtcs[dtc].name, "code",
                       &traces->active_codes[dtc]);
        }
    }
}

void write_figure(FILE *stream, const struct run_traces *traces, const struct setup *setup,
                  const struct fan_comparison *comparison)
{
    struct time_axis axis = time_axis_over(stream, traces->totals.from_us, traces->totals.until_us);

    axis.unknown = &traces->unknown;
    fputs("<figure>\n", stream);
    draw_time_axis(&axis);
    if (traces->dut_output != NULL) {
        write_dut_lanes(&axis, traces);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(curves); i++) {
        const struct trace *trace = &traces->inputs[curves[i].input];

        if (curves[i].input == INPUT_COOLANT_TEMP || !isnan(trace->whole.high)) {
            write_curve(&axis, &curves[i], trace, setup);
        }
    }
    write_monitored_inputs(&axis, traces, setup);
    fputs("<h3>Switches</h3>\n", stream);
    if (traces->key_on.whole.low == 0) {
        write_lane(&axis, "Key on", "relay", &traces->key_on);
    }
    write_lane(&axis, "AcRequest", "ac", &traces->ac_request);
    write_fan_lanes(&axis, traces);
    if (comparison != NULL) {
        write_compared_lanes(axis, traces, comparison);
    }
    write_reason_lanes(&axis, traces);
    write_code_lanes(&axis, traces);
    draw_time_axis(&axis);
    if (traces->totals.unknown_us > 0 || comparison != NULL) {
        fputs("<figcaption>Grey is time of which the log says too little.</figcaption>\n", stream);
    }
    fputs("</figure>\n", stream);
}
