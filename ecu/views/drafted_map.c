#include "views/drafted_map.h"

#include <math.h>
#include <string.h>

#include "base/escape.h"
#include "base/ini.h"
#include "setup/map/draft.h"
#include "views/signal_guesses.h"

/* An input that the user has bound has that one candidate. */
static void add_candidates(struct log_evidence *evidence, const struct setup *setup,
                           enum input input)
{
    const struct profile *profile = &setup->node.profile;
    const struct dbc_set *dbcs = &setup->bindings.dbcs;
    struct guess bound = {.score = 1};
    struct problem ignored;

    if (setup->node.feeds[input].source == SOURCE_NONE) {
        g_autoptr(GArray) guesses = guess_signals(dbcs, input);

        for (size_t i = 0; i < guesses->len; i++) {
            evidence_add(evidence, profile, dbcs, input, g_array_index(guesses, struct guess, i));
        }
    } else if (dbc_find_signal(dbcs, setup->bindings.input_names[input], &bound.place, &ignored)) {
        evidence_add(evidence, profile, dbcs, input, bound);
    }
}

static void print_candidate(FILE *map, const char *name, const struct candidate *candidate,
                            size_t rank, bool as_json)
{
    static const char *const ratings[] = {[RATING_ABSENT] = "absent",
                                          [RATING_IMPLAUSIBLE] = "implausible",
                                          [RATING_CONSTANT] = "constant",
                                          [RATING_VARYING] = "varying"};
    struct dbc_place place = candidate->guess.place;
    g_autofree char *from = guess_source(place);
    g_autofree char *values =
        g_strdup_printf("%g to %g %s", candidate->min, candidate->max, place.signal->unit);

    print_map_comment(map, "%-14s %-50s %7zu  %-11s  %s", rank == 0 ? name : "", from,
                      candidate->frames, ratings[candidate->rating],
                      isnan(candidate->min) ? "" : values);
    if (as_json) {
        json_t *object = guess_json(name, place);

        json_object_update_new(object,
                               json_pack("{sIsososs}", "frames", (json_int_t)candidate->frames,
                                         "min", json_real_or_null(candidate->min), "max",
                                         json_real_or_null(candidate->max), "standing",
                                         ratings[candidate->rating]));
        print_json_line(stdout, object);
    }
}

static void print_ranking(FILE *map, const struct setup *setup, const struct log_evidence *evidence,
                          bool as_json)
{
    print_map_comment(map, "%-14s %-50s %7s", "Input", "Candidates, the best first", "Frames");
    for (enum input input = 0; input < setup->node.profile.input_count; input++) {
        const GArray *candidates = evidence->candidates[input];

        for (size_t rank = 0; candidates != NULL && rank < MIN(candidates->len, GUESSES_SHOWN);
             rank++) {
            print_candidate(map, setup->node.profile.inputs[input].name,
                            &g_array_index(candidates, struct candidate, rank), rank, as_json);
        }
    }
}

static void print_general_section(FILE *map, const struct setup *setup, struct text_list dbc_files)
{
    const struct embedded *builtin = guess_map(&setup->node.profile, &setup->bindings.dbcs);
    const char *path = dbc_files.count == 1 ? dbc_files.items[0] : "";

    if (builtin != NULL) {
        fprintf(map, "\n; A built-in map fits these signals too: --map %s\n",
                embedded_name(builtin).text);
    }
    if (path[0] != '\0' && strlen(path) < INI_LINE_BYTES_MAX - strlen("dbc = \"\"") &&
        strpbrk(path, "\"\n") == NULL) {
        printf_for_terminal(
            map, strpbrk(path, " ;#,'") != NULL ? "\n[map]\ndbc = \"%s\"\n" : "\n[map]\ndbc = %s\n",
            path);
    } else if (dbc_files.count > 0) {
        fputs("\n; Use it with the same --dbc options.\n", map);
    }
}

static void print_sections(FILE *map, const struct setup *setup,
                           const struct log_evidence *evidence)
{
    g_autoptr(GPtrArray) samples = g_ptr_array_new();

    for (enum input input = 0; input < setup->node.profile.input_count; input++) {
        const struct input_info *info = &setup->node.profile.inputs[input];
        const struct feed *feed = &setup->node.feeds[input];
        const struct candidate *choice = evidence_choice(evidence, input);

        if (choice != NULL) {
            draft_input_section(map, info, choice);
            if (!g_ptr_array_find(samples, choice->sample, NULL)) {
                g_ptr_array_add(samples, choice->sample);
            }
        } else if (feed->source == SOURCE_CONSTANT) {
            printf_for_terminal(map, "\n[%s]\nfrom = %.15g\n", info->name, feed->constant);
        } else if (feed->source == SOURCE_TRAFFIC) {
            printf_for_terminal(map, "\n[%s]\nfrom = traffic\n", info->name);
        } else if (info->role == INPUT_IS_MAIN) {
            printf_for_terminal(map, "\n; The log bears out no signal as %s.\n", info->name);
        }
    }
    for (size_t i = 0; i < samples->len; i++) {
        draft_message_section(map, samples->pdata[i]);
    }
}

static bool check_coolant(const struct setup *setup, const struct log_evidence *evidence,
                          const char *log_path, struct problem *problem)
{
    return evidence_choice(evidence, INPUT_COOLANT_TEMP) != NULL ||
           setup->node.feeds[INPUT_COOLANT_TEMP].source == SOURCE_CONSTANT ||
           fail_at(
               problem, log_path, 0,
               "no signal in it looks like the coolant temperature; if the DBC file is this "
               "car's, find it with \"fanecu decode\" and add --input CoolantTemp=MESSAGE.SIGNAL");
}

bool print_drafted_map(const struct setup *setup, const struct binding_request *request,
                       const struct log_request *log, bool as_json, struct problem *problem)
{
    struct log_evidence evidence = {0};
    g_autofree char *text = NULL;
    size_t size;

    for (enum input input = 0; input < setup->node.profile.input_count; input++) {
        add_candidates(&evidence, setup, input);
    }
    bool done = evidence_read(&evidence, &setup->node.profile, log, problem);

    if (done) {
        FILE *map = as_json ? open_memstream(&text, &size) : stdout;

        print_map_comment(map, "A map, drafted from the %zu frames of %s", evidence.frames,
                          log->path);
        print_map_comment(map,
                          "Check the guesses, save all of this as car.ini, and add --map car.ini.");
        fputc('\n', map);
        print_ranking(map, setup, &evidence, as_json);
        print_general_section(map, setup, request->dbc_files);
        print_sections(map, setup, &evidence);
        if (as_json) {
            fclose(map);
            print_json_line(stdout, json_pack("{ssso}", "type", "map", "text", json_text(text)));
        }
        if (request->map != NULL) {
            tell_user("notice: of the map %s, the draft keeps only what feeds each input",
                      request->map);
        }
        done = check_coolant(setup, &evidence, log->path, problem);
    }
    evidence_free(&evidence);
    return done;
}
