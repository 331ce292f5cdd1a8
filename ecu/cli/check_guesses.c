#include "cli/check_guesses.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/escape.h"
#include "base/ini.h"
#include "setup/map/draft.h"

static char *source_of(struct dbc_place place)
{
    return g_strdup_printf("%s.%s", place.message->name, place.signal->name);
}

static json_t *guess_json(const char *input_name, struct dbc_place place)
{
    g_autofree char *from = source_of(place);

    return json_pack("{sssososo}", "type", "guess", "name", json_text(input_name), "source",
                     json_text(from), "unit", json_text(place.signal->unit));
}

static void print_guess(enum input input, const struct guess *guess, size_t rank, bool as_json)
{
    const char *name = builtin_inputs[input].name;
    g_autofree char *from = source_of(guess->place);

    if (as_json) {
        print_json_line(stdout, guess_json(name, guess->place));
    } else {
        printf_for_terminal(stdout, "  %-16s %-52s %2d-bit %s%s%s\n", rank == 0 ? name : "", from,
                            guess->place.signal->layout.length_bits, guess->place.signal->unit,
                            guess->needs_unit ? " (a map must state its unit)" : "",
                            guess->by_unit_only ? " (by its unit alone)" : "");
    }
}

/* Quoted where a shell would otherwise read more into it. */
static void print_option(const char *option, const char *value)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=./";
    g_autofree char *quoted = g_shell_quote(value);

    printf_for_terminal(stdout, " %s %s", option, value[strspn(value, plain)] ? quoted : value);
}

static void print_all(const char *option, struct text_list values)
{
    for (size_t i = 0; i < values.count; i++) {
        print_option(option, values.items[i]);
    }
}

/* The main inputs are enough, and the others often need a map to translate them. */
static void print_options(const struct binding_request *request,
                          const struct guess best[INPUTS_MAX])
{
    fputs("\nOptions to paste, once \"fanecu decode\" shows that they are right:\n ", stdout);
    print_all("--dbc", request->dbc_files);
    print_all("--map", (struct text_list){&request->map, request->map != NULL});
    print_all("--input", request->inputs);
    for (enum input input = 0; input < builtin_input_count; input++) {
        if (builtin_inputs[input].role == INPUT_IS_MAIN && best[input].score > 0 &&
            !best[input].needs_unit) {
            g_autofree char *from = source_of(best[input].place);
            g_autofree char *value = g_strdup_printf("%s=%s", builtin_inputs[input].name, from);

            print_option("--input", value);
        }
    }
    putchar('\n');
}

static void print_advice(const struct setup *setup, const struct binding_request *request,
                         const struct guess best[INPUTS_MAX])
{
    const struct embedded *map = guess_map(&setup->node.profile, &setup->bindings.dbcs);
    const struct guess *coolant = &best[INPUT_COOLANT_TEMP];

    puts("\nAdd a log to this command, and it checks them against it and prints a whole map.");
    if (coolant->score == 0) {
        puts("\nNo signal looks like the coolant temperature. Find it with \"fanecu decode\", or\n"
             "hold it constant with --input CoolantTemp=90.");
    } else {
        print_options(request, best);
    }
    if (coolant->needs_unit) {
        printf_for_terminal(
            stdout,
            "\nAlso save these lines, with the right unit, as car.ini, and add --map car.ini:\n"
            "  [CoolantTemp]\n  from = %s.%s\n  unit = degC\n",
            coolant->place.message->name, coolant->place.signal->name);
    }
    if (map != NULL) {
        printf("\nOr use the built-in map that fits: --map %s\n", embedded_name(map).text);
    }
}

void print_guesses(const struct setup *setup, const struct binding_request *request, bool as_json)
{
    struct guess best[INPUTS_MAX] = {0};

    fputs(as_json ? "" : "Likely signals, by name and unit:\n", stdout);
    for (enum input input = 0; input < builtin_input_count; input++) {
        g_autoptr(GArray) guesses = guess_signals(&setup->bindings.dbcs, input);

        for (size_t rank = 0; setup->node.feeds[input].source == SOURCE_NONE &&
                              rank < MIN(guesses->len, GUESSES_SHOWN);
             rank++) {
            best[input] = g_array_index(guesses, struct guess, 0);
            print_guess(input, &g_array_index(guesses, struct guess, rank), rank, as_json);
        }
    }
    if (!as_json) {
        print_advice(setup, request, best);
    }
}

/* An input that the user has bound has that one candidate. */
static void add_candidates(struct log_evidence *evidence, const struct setup *setup, enum input input)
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

static json_t *json_number(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

static void print_candidate(FILE *map, const char *name, const struct candidate *candidate,
                            size_t rank, bool as_json)
{
    static const char *const standings[] = {[STANDING_ABSENT] = "absent",
                                            [STANDING_IMPLAUSIBLE] = "implausible",
                                            [STANDING_CONSTANT] = "constant",
                                            [STANDING_VARYING] = "varying"};
    struct dbc_place place = candidate->guess.place;
    g_autofree char *from = source_of(place);
    g_autofree char *values =
        g_strdup_printf("%g to %g %s", candidate->min, candidate->max, place.signal->unit);

    print_map_comment(map, "%-14s %-50s %7zu  %-11s  %s", rank == 0 ? name : "", from,
                      candidate->frames, standings[candidate->standing],
                      isnan(candidate->min) ? "" : values);
    if (as_json) {
        json_t *object = guess_json(name, place);

        json_object_update_new(
            object, json_pack("{sIsososs}", "frames", (json_int_t)candidate->frames, "min",
                              json_number(candidate->min), "max", json_number(candidate->max),
                              "standing", standings[candidate->standing]));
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

static void print_sections(FILE *map, const struct setup *setup, const struct log_evidence *evidence)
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
