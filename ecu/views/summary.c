#include "views/summary.h"

#include <math.h>

#include "base/escape.h"
#include "base/units.h"
#include "replay/hints.h"

static const char *plural(long count)
{
    return count == 1 ? "" : "s";
}

static void print_count(FILE *stream, long count, const char *noun, const char *remark)
{
    if (count > 0) {
        fprintf(stream, ", %ld %s%s%s", count, noun, plural(count), remark);
    }
}

static void print_log(FILE *stream, const struct summary *summary)
{
    const struct replay_statistics *statistics = summary->statistics;

    fprintf(stream, "\nLog:      %ld frame%s in %s", statistics->frames, plural(statistics->frames),
            duration_text(statistics->log_end_us).text);
    print_count(stream, statistics->own_frames, "frame", " of the node's own skipped");
    print_count(stream, statistics->remote_frames, "remote frame", "");
    print_count(stream, statistics->error_frames, "error frame", "");
    print_count(stream, statistics->bad_lines, "unreadable line", " skipped");
    fputc('\n', stream);
}

static void print_fan(FILE *stream, const struct totals *totals)
{
    const struct on_time *fan = &totals->outputs[OUTPUT_FAN_LEVEL];
    const char *separator = " (";

    if (fan->count == 0) {
        fputs("Fan:      never on\n", stream);
        return;
    }
    fprintf(stream, "Fan:      on %ld time%s, for %s", fan->count, plural(fan->count),
            duration_text(fan->total_us).text);
    for (size_t i = 0; i < output_count; i++) {
        const struct on_time *on_time = &totals->outputs[i];

        if (output_infos[i].role == SHOWS_REASON && on_time->count > 0) {
            fprintf(stream, "%s%s %s", separator, output_infos[i].label,
                    duration_text(on_time->total_us).text);
            separator = ", ";
        }
    }
    fputs(separator[0] == ',' ? ")\n" : "\n", stream);
}

static void print_codes(FILE *stream, const struct profile *profile, const struct totals *totals)
{
    const char *heading = "DTCs:";

    for (size_t dtc = 0; dtc < DTCS_MAX; dtc++) {
        const struct on_time *on_time = &totals->codes[dtc];

        if (on_time->count > 0) {
            fprintf(stream, "%-9s %s %s: set %ld time%s, first at %.3f s, active for %s\n", heading,
                    profile->dtcs[dtc].name, profile->dtcs[dtc].meaning, on_time->count,
                    plural(on_time->count), in_seconds(on_time->first_us),
                    duration_text(on_time->total_us).text);
            heading = "";
        }
    }
    if (heading[0] != '\0') {
        fputs("DTCs:     none set\n", stream);
    }
}

static bool any_rule_reads(const struct profile *profile, enum flag flag)
{
    flag_set read = 0;

    for (size_t i = 0; i < profile->rule_count; i++) {
        read |= profile->rules[i].when.all_of | profile->rules[i].when.none_of;
    }
    for (size_t i = 0; i < profile->circuit.part_count; i++) {
        read |= profile->circuit.parts[i].when.all_of | profile->circuit.parts[i].when.none_of;
    }
    return (read & flag_bit(flag)) != 0;
}

static bool vehicle_acts_on(const struct profile *profile, enum input input)
{
    bool has_pressure_switch = false;

    for (size_t i = 0; i < profile->switch_count; i++) {
        if (profile->switches[i].input == input) {
            return true;
        }
        has_pressure_switch |= profile->switches[i].input == INPUT_AC_PRESSURE;
    }
    bool has_clutch = has_pressure_switch || any_rule_reads(profile, FLAG_CLUTCH_ON);

    switch (input) {
    case INPUT_IGNITION:
        return true;
    case INPUT_AC_REQUEST:
        return has_clutch || any_rule_reads(profile, FLAG_AC_REQUEST);
    case INPUT_AC_CLUTCH:
        return has_clutch;
    case INPUT_BLOWER_ON:
        return profile->clutch_needs_blower || any_rule_reads(profile, FLAG_BLOWER_ON);
    case INPUT_ALDL_GROUNDED:
        return any_rule_reads(profile, FLAG_ALDL_GROUNDED);
    case INPUT_ENGINE_SPEED:
        return profile->after_run.lasts_us > 0 || any_rule_reads(profile, FLAG_ENGINE_RUNNING);
    default:
        return false;
    }
}

bool input_was_assumed(const struct summary *summary, enum input input)
{
    enum input_source source = summary->setup->node.feeds[input].source;

    return (source == SOURCE_NONE || source == SOURCE_SIGNAL) &&
           isnan(summary->statistics->inputs[input].max) &&
           vehicle_acts_on(&summary->setup->node.profile, input);
}

static void print_assumption(FILE *stream, const struct profile *profile, enum input input)
{
    static const char *const words[INPUTS_MAX] = {
        [INPUT_COOLANT_TEMP] = "not hot",
        [INPUT_IGNITION] = "run",
        [INPUT_ENGINE_SPEED] = "running",
        [INPUT_INTAKE_AIR_TEMP] = "hot",
    };

    if (words[input] != NULL) {
        fputs(words[input], stream);
    } else if (input == INPUT_AC_PRESSURE) {
        fprintf(stream, "%g kPa with the clutch on", profile->assumed_pressure_kpa);
    } else {
        fprintf(stream, "%g", profile->inputs[input].fallback);
    }
}

static void print_assumed(FILE *stream, const struct summary *summary)
{
    bool any = false;

    for (enum input input = 0; input < summary->setup->node.profile.input_count; input++) {
        if (input_was_assumed(summary, input)) {
            fprintf(stream, "%s%s ",
                    any ? ", " : "Assumed:  ", summary->setup->node.profile.inputs[input].name);
            print_assumption(stream, &summary->setup->node.profile, input);
            any = true;
        }
    }
    fputs(any ? "\n" : "", stream);
}

static void print_input(FILE *stream, const struct summary *summary, enum input input)
{
    const struct feed *feed = &summary->setup->node.feeds[input];
    const struct input_statistics *own = &summary->statistics->inputs[input];
    const char *unit = unit_symbol(summary->setup->node.profile.inputs[input].quantity);
    char range[64] = "-";

    if (feed->source == SOURCE_CONSTANT) {
        snprintf(range, sizeof range, "%g %s", feed->constant, unit);
    } else if (!isnan(own->min)) {
        snprintf(range, sizeof range, "%g to %g %s", own->min, own->max, unit);
    }
    fprintf(stream, "%-16s %8ld %8ld  %-24s %-12s ",
            summary->setup->node.profile.inputs[input].name, own->frames, own->invalid_frames,
            range, own->frames > 1 ? duration_text(own->longest_gap_us).text : "-");
    print_for_terminal(stream, summary->setup->bindings.input_names[input]);
    fputc('\n', stream);
}

static void print_inputs(FILE *stream, const struct summary *summary)
{
    fprintf(stream, "\n%-16s %8s %8s  %-24s %-12s %s\n", "Input", "Frames", "Invalid", "Range",
            "Longest gap", "From");
    for (enum input input = 0; input < summary->setup->node.profile.input_count; input++) {
        enum input_source source = summary->setup->node.feeds[input].source;
        bool expected = summary->setup->node.profile.inputs[input].role == INPUT_IS_MAIN;

        if (source != SOURCE_NONE && (source != SOURCE_SIGNAL || expected ||
                                      summary->statistics->inputs[input].frames > 0)) {
            print_input(stream, summary, input);
        }
    }
}

void print_summary(FILE *stream, const struct summary *summary)
{
    g_auto(GStrv) hints = hints_from(summary->statistics);

    print_inputs(stream, summary);
    print_log(stream, summary);
    print_assumed(stream, summary);
    print_fan(stream, &summary->statistics->totals);
    print_codes(stream, &summary->setup->node.profile, &summary->statistics->totals);
    for (size_t i = 0; hints[i] != NULL; i++) {
        fprintf(stream, "Hint:     %s\n", hints[i]);
    }
}
