#include "views/drafted_map.h"

#include <stdlib.h>

#include "base/escape.h"
#include "setup/map/draft.h"
#include "setup/map/names_in_map.h"
#include "setup/map/node_draft.h"
#include "setup/map/table_evidence.h"
#include "views/signal_guesses.h"

/* An input that the user has bound has that one candidate. */
static void add_candidates(struct log_evidence *evidence, const struct setup *setup,
                           enum input input)
{
    const struct profile *profile = &setup->node.profile;
    const struct dbc_set *dbcs = &setup->bindings.dbcs;
    struct guess bound = {.score = 1, .is_bound = true};

    bound.place = input != SOUGHT_FAN ? setup->bindings.input_places[input] : bound.place;
    if (input == SOUGHT_FAN || setup->node.feeds[input].source == SOURCE_NONE) {
        g_autoptr(GArray) guesses = guess_signals(dbcs, input);

        for (size_t i = 0; i < guesses->len; i++) {
            evidence_add(evidence, profile, dbcs, input, g_array_index(guesses, struct guess, i));
        }
    } else if (bound.place.signal != NULL) {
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
    g_autofree char *values = candidate_values(candidate);

    print_map_comment(map, "%-14s %-50s %7zu  %-11s  %s", rank == 0 ? name : "", from,
                      candidate->frames, ratings[candidate->rating], values);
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

/* By its whole path, so that the map may be saved anywhere. Returns false if it has none. */
static bool print_dbc_line(FILE *map, const char *name)
{
    bool is_file = g_file_test(name, G_FILE_TEST_IS_REGULAR);
    g_autofree char *path = is_file ? realpath(name, NULL) : NULL;
    g_autofree char *value = is_file || embedded_find("dbc", name) != NULL
                                 ? value_in_map(path != NULL ? path : name)
                                 : NULL;

    if (value != NULL) {
        fprintf(map, "dbc = %s\n", value);
    }
    return value != NULL;
}

static void print_general_section(FILE *map, const struct setup *setup,
                                  const struct binding_request *request,
                                  const struct node_draft *node)
{
    const struct dbc_set *dbcs = node->dbcs;
    const struct embedded *builtin = guess_map(&setup->node.profile, dbcs);
    bool has_dbcs = !request->from_table &&
                    (request->dbc_files.count > 0 || setup->bindings.map.settings[MAP_DBC] != NULL);

    if (builtin != NULL && !request->from_table) {
        fprintf(map, "\n; A built-in map fits these signals too: --map %s\n",
                embedded_name(builtin).text);
    }
    if (has_dbcs || node->nodes != NULL || evidence_choice(node->evidence, SOUGHT_FAN) != NULL) {
        fputs("\n[map]\n", map);
    }
    for (size_t i = 0; has_dbcs && i < dbcs->file_count; i++) {
        if (!print_dbc_line(map, dbcs->files[i].file_name)) {
            print_map_comment(map, "A map cannot name %s, so use it with the same --dbc options.",
                              dbcs->files[i].file_name);
        }
    }
    if (node->nodes != NULL) {
        printf_for_terminal(map, "node = %s\n", node->nodes);
    }
    draft_compare(map, dbcs, node->evidence);
}

/* Returns how many messages the map sends. */
static size_t print_sections(FILE *map, const struct setup *setup, const struct node_draft *node)
{
    const struct log_evidence *evidence = node->evidence;
    g_autoptr(GHashTable) drafted = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) samples = g_ptr_array_new();

    for (enum input input = 0; input < setup->node.profile.input_count; input++) {
        const struct input_info *info = &setup->node.profile.inputs[input];
        const struct feed *feed = &setup->node.feeds[input];
        const struct candidate *choice = evidence_choice(evidence, input);

        if (choice != NULL) {
            draft_input_section(map, node->dbcs, evidence, input);
            if (choice->sample != NULL && !g_ptr_array_find(samples, choice->sample, NULL)) {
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
    size_t sent = evidence->traffic != NULL ? draft_node(map, node, drafted) : 0;

    for (size_t i = 0; i < samples->len; i++) {
        const struct frame_sample *sample = samples->pdata[i];

        if (!g_hash_table_contains(drafted, sample->message)) {
            draft_message_section(map, node->dbcs, sample);
        }
    }
    return sent;
}

static bool read_log_without(struct log_evidence *evidence, struct log_request log,
                             const char *path, struct problem *problem)
{
    log.path = path;
    evidence->traffic = traffic_new();

    struct log_reader *reader = log_open(&log, problem);
    bool read = reader != NULL && evidence_read(evidence, reader, problem);

    log_close(reader);
    return read && (evidence->traffic->ids->len > 0 ||
                    fail_at(problem, path, 0,
                            "it has no data frame, so it cannot tell which are the node's"));
}

static bool fail_for_no_message(const struct node_draft *node, const char *path,
                                struct problem *problem)
{
    return node->without != NULL
               ? fail_at(problem, path, 0,
                         "no cyclic message of the DBC is in it and not in the log of --without; "
                         "are the two the right way round?")
               : fail_at(problem, path, 0,
                         "no message of %s has a cycle in it; is it a log of that node's bus?",
                         node->nodes);
}

static bool check_coolant(const struct setup *setup, const struct log_evidence *evidence,
                          const char *log_path, struct problem *problem)
{
    return evidence_choice(evidence, INPUT_COOLANT_TEMP) != NULL ||
           setup->node.feeds[INPUT_COOLANT_TEMP].source == SOURCE_CONSTANT ||
           fail_at(problem, log_path, 0, "no signal in it looks like the coolant temperature; %s",
                   evidence->columns != NULL
                       ? "name its column, with the unit if it has none: --input "
                         "CoolantTemp=\"HEADING (degF)\""
                       : "if the DBC file is this car's, find it with \"fanecu decode\" and add "
                         "--input CoolantTemp=MESSAGE.SIGNAL");
}

static bool gather(struct log_evidence *evidence, const struct setup *setup,
                   const struct log_request *log, struct log_reader *reader,
                   struct problem *problem)
{
    if (log_is_table(reader)) {
        return evidence->traffic == NULL
                   ? table_evidence_read(evidence, &setup->node.profile, setup->bindings.columns,
                                         log, reader, problem)
                   : fail_at(problem, log->path, 0,
                             "a table of values has no frames to draft a node from");
    }
    for (enum input input = 0; input < setup->node.profile.input_count; input++) {
        add_candidates(evidence, setup, input);
    }
    add_candidates(evidence, setup, SOUGHT_FAN);
    return evidence_read(evidence, reader, problem);
}

bool print_drafted_map(const struct setup *setup, const struct binding_request *request,
                       const struct log_request *log, struct log_reader *reader,
                       const char *without, bool as_json, struct problem *problem)
{
    const char *nodes = without == NULL ? setup->bindings.senders.ecu : NULL;
    struct log_evidence evidence = {.traffic =
                                        nodes != NULL || without != NULL ? traffic_new() : NULL};
    struct log_evidence unplugged = {0};
    g_autofree char *text = NULL;
    size_t size;
    bool done = gather(&evidence, setup, log, reader, problem) &&
                (without == NULL || read_log_without(&unplugged, *log, without, problem));

    if (done) {
        const struct node_draft node = {&setup->bindings.dbcs, &setup->node.diag, &evidence, nodes,
                                        unplugged.traffic};
        FILE *map = as_json ? open_memstream(&text, &size) : stdout;

        print_map_comment(map, "A map, drafted from the %zu %s of %s", evidence.frames,
                          request->from_table ? "readings" : "frames", log->path);
        print_map_comment(map,
                          "Check the guesses, save all of this as car.ini, and add --map car.ini.");
        fputc('\n', map);
        print_ranking(map, setup, &evidence, as_json);
        print_general_section(map, setup, request, &node);
        size_t sent = print_sections(map, setup, &node);

        if (as_json) {
            fclose(map);
            print_json_line(stdout, json_pack("{ssso}", "type", "map", "text", json_text(text)));
        }
        if (request->map != NULL) {
            tell_user("notice: of the map %s, the draft keeps only what feeds each input",
                      request->map);
        }
        done = (evidence.traffic == NULL || sent > 0 ||
                fail_for_no_message(&node, log->path, problem)) &&
               check_coolant(setup, &evidence, log->path, problem);
    }
    evidence_free(&evidence);
    evidence_free(&unplugged);
    return done;
}
