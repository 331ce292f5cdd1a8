#include "views/summary.h"

#include <math.h>

#include "base/escape.h"
#include "base/units.h"
#include "base/wording.h"
#include "bench/step.h"
#include "replay/hints.h"
#include "setup/node_fault.h"
#include "views/summary_compare.h"
#include "views/summary_j1939.h"

static void add_count(GString *text, long count, const char *noun, const char *remark)
{
    if (count > 0) {
        g_string_append_printf(text, ", %ld %s%s%s", count, noun, plural(count), remark);
    }
}

char *describe_log(const struct replay_statistics *statistics)
{
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%ld frame%s in %s", statistics->frames, plural(statistics->frames),
                    duration_text(replay_length_us(statistics)).text);
    add_count(text, statistics->own_frames, "frame", " of the node's own skipped");
    add_count(text, statistics->remote_frames, "remote frame", "");
    add_count(text, statistics->error_frames, "error frame", "");
    add_count(text, statistics->bad_lines, "unreadable line", " skipped");
    add_count(text, statistics->clock.stale_stamps, "stale stamp", "");
    add_count(text, statistics->clock.restarts, "restart", "");
    if (statistics->clock.skipped_us > 0) {
        g_string_append_printf(text, ", %s of gaps skipped",
                               duration_text(statistics->clock.skipped_us).text);
    }
    return g_string_free(text, FALSE);
}

char *describe_unknown(const struct replay_statistics *statistics)
{
    const GArray *spans = statistics->inputs[INPUT_COOLANT_TEMP].known.unknown;
    int64_t from_us = statistics->totals.from_us;
    struct time_span longest = {0};
    long count = 0;

    for (unsigned i = 0; i < spans->len; i++) {
        struct time_span span = g_array_index(spans, struct time_span, i);

        count += span_length_us(span, from_us) > 0;
        longest = span_length_us(span, from_us) > span_length_us(longest, from_us) ? span : longest;
    }
    if (count == 0) {
        return NULL;
    }
    g_autofree char *gaps = g_strdup_printf("in %ld gaps, the longest ", count);

    return g_strdup_printf("coolant for %s, %sfrom %.3f s to %.3f s; the fan's totals leave it out",
                           duration_text(statistics->totals.unknown_us).text, count > 1 ? gaps : "",
                           in_seconds(MAX(longest.from_us, from_us)), in_seconds(longest.to_us));
}

char *describe_window(const struct summary *summary)
{
    const struct totals *totals = &summary->statistics->totals;

    return summary->has_window
               ? g_strdup_printf("%.3f s to %.3f s; the node ran from the start",
                                 in_seconds(totals->from_us), in_seconds(totals->until_us))
               : NULL;
}

char *describe_launch_faults(const struct node_setup *node, struct fault_list faults)
{
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < faults.count; i++) {
        const struct fault *fault = &faults.items[i];
        g_autofree char *how = fault_text(node, fault);

        g_string_append_printf(text, "%s%s = %s", i > 0 ? ", " : "", fault_target_name(node, fault),
                               how);
    }
    return g_string_free(text, text->len == 0);
}

char *describe_stall(const struct profile *profile, const struct totals *totals)
{
    if (!has_stalled(profile, totals)) {
        return NULL;
    }
    return g_strdup_printf("the fan was commanded but no motor turned for %s, first at %.3f s",
                           duration_text(totals->stalled.total_us).text,
                           in_seconds(totals->stalled.first_us));
}

char *describe_invalid(const struct summary *summary, enum input input)
{
    const struct input_statistics *own = &summary->statistics->inputs[input];

    if (own->invalid.frames == 0 && own->counter_jumps == 0) {
        return NULL;
    }
    g_autofree char *causes = describe_causes(&own->invalid);
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%s: %s", summary->setup->node.profile.inputs[input].name,
                    own->invalid.frames > 0 ? causes : "no frame");
    add_count(text, own->counter_jumps, "jump", " of the counter, taken as dropped frames");
    return g_string_free(text, FALSE);
}

/* Frees the text, which may be NULL for no line. */
static void print_line(FILE *stream, const char *heading, char *text)
{
    if (text != NULL) {
        printf_for_terminal(stream, "%-9s %s\n", heading, text);
    }
    g_free(text);
}

static void print_fan(FILE *stream, const struct totals *totals)
{
    const struct on_time *fan = &totals->outputs[OUTPUT_FAN_LEVEL];
    const char *separator = " (";

    if (fan->count == 0) {
        fprintf(stream, "Fan:      never on%s\n",
                totals->unknown_us > 0 ? " while coolant is known" : "");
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
            printf_for_terminal(
                stream, "%-9s %s %s: set %ld time%s, first at %.3f s, active for %s\n", heading,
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

static void print_input(FILE *stream, const struct summary *summary, enum input input)
{
    const struct feed *feed = &summary->setup->node.feeds[input];
    const struct input_statistics *own = &summary->statistics->inputs[input];
    const char *unit = unit_symbol(summary->setup->node.profile.inputs[input].quantity);
    int64_t gap_us = input_longest_gap_us(summary->statistics, input);
    char range[64] = "-";

    if (feed->source == SOURCE_CONSTANT) {
        snprintf(range, sizeof range, "%g %s", feed->constant, unit);
    } else if (!isnan(own->min)) {
        snprintf(range, sizeof range, "%g to %g %s", own->min, own->max, unit);
    }
    printf_for_terminal(
        stream, "%-16s %8ld %8ld  %-24s %-12s %-12s %s\n",
        summary->setup->node.profile.inputs[input].name, own->frames, own->invalid.frames, range,
        own->frames > 1 || gap_us > 0 ? duration_text(gap_us).text : "-",
        duration_text(own->known.known_us).text, summary->setup->bindings.input_names[input]);
}

static void print_inputs(FILE *stream, const struct summary *summary)
{
    fprintf(stream, "\n%-16s %8s %8s  %-24s %-12s %-12s %s\n", "Input", "Frames", "Invalid",
            "Range", "Longest gap", "Known", "From");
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
    const struct profile *profile = &summary->setup->node.profile;
    const struct totals *totals = &summary->statistics->totals;
    g_auto(GStrv) hints = hints_from(summary->setup, summary->statistics);

    print_inputs(stream, summary);
    fputc('\n', stream);
    print_line(stream, "Window:", describe_window(summary));
    print_line(stream, "Log:", describe_log(summary->statistics));
    print_line(stream, "Unknown:", describe_unknown(summary->statistics));
    for (enum input input = 0; input < profile->input_count; input++) {
        print_line(stream, "Invalid:", describe_invalid(summary, input));
    }
    print_line(stream, "Assumed:", describe_assumed(summary));
    print_line(stream, "Faults:", describe_launch_faults(&summary->setup->node, summary->faults));
    print_fan(stream, totals);
    if (totals->peak_duty_percent > 0) {
        fprintf(stream, "Duty:     %.0f %% on average while on, %d %% at most\n",
                mean_duty_percent(totals), totals->peak_duty_percent);
    }
    print_line(stream, "Stalled:", describe_stall(profile, totals));
    print_codes(stream, profile, totals);
    print_logged_faults(stream, summary->statistics);
    for (size_t i = 0; hints[i] != NULL; i++) {
        print_line(stream, "Hint:", g_strdup(hints[i]));
    }
    if (summary->comparison != NULL) {
        print_comparison(stream, summary->comparison);
    }
    print_line(stream, "Failed:", g_strdup(summary->failure));
}
