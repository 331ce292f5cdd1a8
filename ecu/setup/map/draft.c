#include "setup/map/draft.h"

#include <inttypes.h>
#include <math.h>

#include "base/escape.h"
#include "base/units.h"
#include "setup/map/input_signal.h"
#include "setup/map/message_rules.h"
#include "setup/map/names_in_map.h"

#define TIMEOUT_MAX_S 3600.0

void print_map_comment(FILE *stream, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);

    va_end(arguments);
    printf_for_terminal(stream, "; %s\n", g_strchomp(g_strdelimit(text, "\n", ' ')));
}

/* Each state that the value table or the log has, unless the input takes them all as they are. */
static void draft_translations(FILE *stream, const struct candidate *candidate)
{
    const struct dbc_signal *signal = candidate->guess.place.signal;
    g_autoptr(GString) lines = g_string_new(NULL);
    bool needed = false;
    size_t count = 0;

    for (unsigned number = 0;
         number < STATES_MAX && number <= signal_nearest_number(&signal->layout, INFINITY);
         number++) {
        uint64_t raw = signal_nearest_raw(&signal->layout, number);
        const char *description = dbc_describe(signal, raw);
        double state = guess_state(signal, raw, candidate->input);
        bool marked = is_marked(&candidate->row, raw);
        bool is_unused =
            description == NULL && signal->value_count > 2 && !candidate->seen_states[number];

        if (isnan(state) || marked || is_unused) {
            needed = needed || (description != NULL && !marked);
        } else if (count++ < BINDING_TRANSLATIONS_MAX) {
            g_autofree char *remark = g_strdup(description != NULL ? description : "assumed");

            needed = needed || state != com_signal_value_of(&candidate->row, raw);
            g_string_append_printf(lines, "translate = %u -> %g    ; %.60s\n", number, state,
                                   g_strdelimit(remark, "\n", ' '));
        }
    }
    print_for_terminal(stream, needed ? lines->str : "");
}

static void draft_timeout(FILE *stream, const struct candidate *candidate)
{
    double silence_s = in_seconds(candidate->longest_silence_us);

    if (candidate->longest_silence_us * 2 <= candidate->timeout_us) {
        return;
    }
    if (silence_s * 2 <= TIMEOUT_MAX_S) {
        fprintf(stream, "timeout = %g s", ceil(silence_s * 2));
    } else if (candidate->input == INPUT_COOLANT_TEMP) {
        fprintf(stream, "timeout = %g s",
                in_seconds(MAX(candidate->timeout_us, PATIENT_COOLANT_TIMEOUT_US)));
    } else {
        fputs("timeout = none", stream);
    }
    fprintf(stream, "    ; the log goes without it for up to %.1f s\n", silence_s);
}

char *candidate_values(const struct candidate *candidate)
{
    return isnan(candidate->min)
               ? g_strdup("")
               : g_strchomp(g_strdup_printf("%g to %g %s", candidate->min, candidate->max,
                                            candidate->guess.place.signal->unit));
}

static void draft_signal_keys(FILE *stream, const struct candidate *candidate)
{
    const struct dbc_signal *signal = candidate->guess.place.signal;
    const struct input_info *info = candidate->info;

    if (info->quantity == QUANTITY_STATE) {
        draft_translations(stream, candidate);
    } else if (candidate->guess.needs_unit || unit_is_empty(signal->unit)) {
        fprintf(stream, "unit = %s    ; assumed: the DBC gives %s\n", unit_symbol(info->quantity),
                candidate->guess.needs_unit ? "an unknown one" : "none");
    }
    if (has_other_sign(candidate)) {
        fprintf(stream, "signed = %s    ; with the DBC's sign, its values make no sense\n",
                candidate->layout.type == SIGNAL_SIGNED ? "yes" : "no");
    }
    if (candidate->beyond_dbc_range > 0) {
        fprintf(stream, "range = none    ; the DBC's [%g|%g] would reject %zu frames\n",
                signal->range.low, signal->range.high, candidate->beyond_dbc_range);
    }
    if (candidate->all_ones > 0) {
        fprintf(stream,
                "not_available = 0x%" PRIX64 "    ; in %zu frames, far from its other values\n",
                UINT64_MAX >> (64 - signal->layout.length_bits), candidate->all_ones);
    }
    draft_timeout(stream, candidate);
}

static const char *doubt_about(const struct candidate *candidate)
{
    if (candidate->guess.by_unit_only) {
        return "    ; only its unit speaks for it";
    }
    return candidate->rating == RATING_CONSTANT && candidate->info->quantity != QUANTITY_STATE &&
                   !is_warm(candidate) && !candidate->guess.is_bound
               ? "    ; it never changes, so this log cannot tell if it is the one"
               : "";
}

void draft_input_section(FILE *stream, const struct dbc_set *dbcs,
                         const struct log_evidence *evidence, enum input input)
{
    const struct candidate *candidate = evidence_choice(evidence, input);
    const struct candidate *rival = evidence_rival(evidence, input);

    if (candidate == NULL) {
        return;
    }
    g_autofree char *source = source_in_map(dbcs, candidate->guess.place);

    printf_for_terminal(stream, "\n[%s]\nfrom = %s%s\n", candidate->info->name, source,
                        doubt_about(candidate));
    if (rival != NULL) {
        g_autofree char *other = source_in_map(dbcs, rival->guess.place);
        g_autofree char *ours = candidate_values(candidate);
        g_autofree char *theirs = candidate_values(rival);

        print_map_comment(stream, "It reads %s, but %s reads %s. Check which is right.", ours,
                          other, theirs);
    }
    if (candidate->guess.place.message != NULL) {
        draft_signal_keys(stream, candidate);
    }
    if (candidate->bad_frames > 0) {
        print_map_comment(stream,
                          "%zu of its %zu frames are invalid, which may set a trouble code.",
                          candidate->bad_frames, candidate->frames);
    }
}

void draft_compare(FILE *stream, const struct dbc_set *dbcs, const struct log_evidence *evidence)
{
    const struct candidate *fan = evidence_choice(evidence, SOUGHT_FAN);

    if (fan == NULL) {
        return;
    }
    g_autofree char *source = source_in_map(dbcs, fan->guess.place);
    g_autofree char *values = candidate_values(fan);

    printf_for_terminal(stream, "%scompare = %s    ; the real fan, by its name: %s%s\n",
                        fan->rating == RATING_VARYING ? "" : "; ", source,
                        g_strdelimit(values, "\n", ' '),
                        fan->min > 0 ? "; all but 0 counts as on, unless you add > NUMBER" : "");
}

void draft_message_heading(FILE *stream, const struct dbc_set *dbcs,
                           const struct dbc_message *message)
{
    g_autofree char *name = message_in_map(dbcs, message);

    printf_for_terminal(stream, "\n[%s]\n", name);
}

static void draft_counter(FILE *stream, const struct learnt_protection *learnt)
{
    const struct protection *protection = &learnt->protection;
    struct protection usual = {0};

    set_usual_counter(&usual, learnt->counter, learnt->in_doubt ? NULL : protection->scheme);
    printf_for_terminal(stream, "counter = %s\n", signal_in_map(learnt->counter));
    if (protection->counter_step != 1) {
        fprintf(stream, "counter_step = %" PRIu64 "\n", protection->counter_step);
    }
    if (usual.counter_first > 0 ? learnt->counts_from_zero
                                : protection->counter_last != usual.counter_last) {
        fprintf(stream, "counter_last = %" PRIu64 "\n", protection->counter_last);
    }
}

static size_t data_id_count(const struct scheme *scheme)
{
    return scheme->extra == WITH_DATA_ID_LIST
               ? DATA_IDS_MAX
               : scheme->extra == WITH_DATA_ID_FIRST || scheme->extra == WITH_DATA_ID_LAST;
}

static void draft_checksum(FILE *stream, const struct learnt_protection *learnt, unsigned frames)
{
    const struct protection *protection = &learnt->protection;
    const char *start = learnt->in_doubt ? "; " : "";

    if (learnt->in_doubt) {
        print_map_comment(stream,
                          "This fits, but so may others. If a longer drive agrees, turn it on.");
    }
    printf_for_terminal(stream, "%schecksum = %s\n%sscheme = %s    ; fits %u different frames",
                        start, signal_in_map(learnt->checksum), start, protection->scheme->name,
                        frames);
    for (size_t i = 0; i < data_id_count(protection->scheme); i++) {
        fprintf(stream, i == 0 ? "\n%sdata_id = " : ", ", start);
        fprintf(stream, "0x%02X", protection->data_ids[i]);
    }
    if (protection->data_id_mode != DATA_ID_BOTH) {
        fprintf(stream, "\n%sdata_id_mode = %s", start,
                data_id_mode_names[protection->data_id_mode]);
    }
    for (size_t i = 0; i < protection->covered_count; i++) {
        fprintf(stream, i == 0 ? "\n%scovers = " : ", ", start);
        print_for_terminal(stream, signal_in_map(learnt->covered[i]));
    }
    fputc('\n', stream);
}

static void draft_learnt(FILE *stream, const struct learnt_protection *learnt, unsigned frames)
{
    if (learnt->counter != NULL) {
        draft_counter(stream, learnt);
    }
    if (learnt->checksum != NULL) {
        draft_checksum(stream, learnt, frames);
    } else if (learnt->unexplained != NULL) {
        print_map_comment(stream, "No known scheme fits %s.", learnt->unexplained->name);
    }
}

void draft_protection(FILE *stream, const struct frame_sample *sample)
{
    struct learnt_protection learnt = learn_protection(sample);

    draft_learnt(stream, &learnt, sample->distinct->len);
}

void draft_message_section(FILE *stream, const struct dbc_set *dbcs,
                           const struct frame_sample *sample)
{
    struct learnt_protection learnt = learn_protection(sample);

    if (learnt.counter != NULL || learnt.checksum != NULL || learnt.unexplained != NULL) {
        draft_message_heading(stream, dbcs, sample->message);
        draft_learnt(stream, &learnt, sample->distinct->len);
    }
}
