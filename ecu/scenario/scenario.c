#include "scenario/scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/allocate.h"
#include "base/embedded.h"
#include "base/file.h"
#include "scenario/steps.h"

enum {
    SCENARIO_BYTES_MAX = 4 * 1024 * 1024,
    SETTINGS_MAX = 64,
};

/* The lines above the first step. */
struct heading {
    long profile_line;
    char *settings[SETTINGS_MAX]; /* KEY=VALUE */
    long setting_lines[SETTINGS_MAX];
    size_t setting_count;
};

struct loader {
    struct scenario *scenario;
    const struct scenario_request *request;
    struct heading heading;
    struct step_reader steps;
    long line; /* the one to blame for a problem; 0 for the whole file */
};

static char *joined(const char *left, size_t left_length, const char *middle, const char *right)
{
    size_t size = left_length + strlen(middle) + strlen(right) + 1;
    char *text = g_malloc0(size);

    snprintf(text, size, "%.*s%s%s", (int)left_length, left, middle, right);
    return text;
}

/* A file is looked for beside the scenario, so that a run from any folder gives the same result. */
static char *locate_profile(const char *scenario_path, const char *name, struct problem *problem)
{
    const struct embedded *builtin = embedded_find("profiles", name);
    const char *last_slash = strrchr(scenario_path, '/');
    size_t folder_length =
        name[0] == '/' || !last_slash ? 0 : (size_t)(last_slash - scenario_path) + 1;
    char *path =
        joined(scenario_path, folder_length, name[0] != '/' && !last_slash ? "./" : "", name);
    struct nearest nearest = nearest_to(name);
    struct stat status;

    if (builtin != NULL && names_match(name, embedded_name(builtin).text)) {
        free(path);
        return g_strdup(embedded_name(builtin).text);
    }
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        return path;
    }
    embedded_offer_names("profiles", &nearest);
    fail(problem, "\"%s\" is not a built-in profile, and there is no file %s%s", name, path,
         nearest_hint(&nearest));
    free(path);
    return NULL;
}

static bool read_profile(struct loader *loader, struct lexer *lexer)
{
    struct heading *heading = &loader->heading;
    struct lexer_text name;

    lexer->form = "profile NAME, or: profile FILE";
    if (loader->scenario->profile != NULL) {
        return fail(lexer->problem,
                    "line %ld has chosen the profile already; start a new file for another one",
                    heading->profile_line);
    }
    if (!lexer_take_text(lexer, "a name", "", &name) || !lexer_need_end(lexer)) {
        return false;
    }
    loader->scenario->profile = locate_profile(loader->scenario->path, name.text, lexer->problem);
    heading->profile_line = loader->line;
    return loader->scenario->profile != NULL;
}

static bool has_key(struct text_list settings, const char *key)
{
    for (size_t i = 0; i < settings.count; i++) {
        struct lexer_text other;

        snprintf(other.text, sizeof other.text, "%.*s", (int)strcspn(settings.items[i], "="),
                 settings.items[i]);
        if (names_match(trim(other.text), key)) {
            return true;
        }
    }
    return false;
}

static struct text_list own_settings(const struct heading *heading)
{
    return (struct text_list){(const char *const *)heading->settings, heading->setting_count};
}

static bool read_calibration(struct loader *loader, struct lexer *lexer)
{
    struct reading_context context = {.on_bus = loader->request->on_bus};
    struct heading *heading = &loader->heading;
    struct lexer_text key;
    struct lexer_text value;

    lexer->form = "calibrate KEY = VALUE";
    if (!need_own_node(&context, "a calibration", lexer->problem) ||
        !lexer_take_word(lexer, "a key", &key) || !lexer_need(lexer, "=") ||
        !lexer_take_text(lexer, "a value", "and", &value) || !lexer_need_end(lexer)) {
        return false;
    }
    if (has_key(own_settings(heading), key.text)) {
        return fail(lexer->problem, "%s is calibrated twice; keep one of the lines", key.text);
    }
    if (heading->setting_count == SETTINGS_MAX) {
        return fail(lexer->problem, "over %d calibrations; write a profile instead", SETTINGS_MAX);
    }
    if (!has_key(loader->request->setup.settings, key.text)) {
        heading->setting_lines[heading->setting_count] = loader->line;
        heading->settings[heading->setting_count++] =
            joined(key.text, strlen(key.text), "=", value.text);
    }
    return true;
}

/* With the first `own_count` of the file's calibrations. */
static struct setup *load_setup(const struct loader *loader, size_t own_count,
                                struct problem *problem)
{
    struct setup_request request = loader->request->setup;
    const char **settings = g_malloc0((request.settings.count + own_count + 1) * sizeof *settings);
    size_t count = 0;

    for (size_t i = 0; i < own_count; i++) {
        settings[count++] = loader->heading.settings[i];
    }
    for (size_t i = 0; i < request.settings.count; i++) {
        settings[count++] = request.settings.items[i];
    }
    request.settings = (struct text_list){settings, count};
    if (request.profile == NULL) {
        request.profile = loader->scenario->profile;
    }
    struct setup *setup = setup_load(&request, problem);

    free(settings);
    return setup;
}

/* The first calibration that brings this very problem about; else 0, as the cause is elsewhere. */
static long line_to_blame(const struct loader *loader, const struct problem *problem)
{
    for (size_t count = 0; count <= loader->heading.setting_count; count++) {
        struct problem earlier;
        struct setup *setup = load_setup(loader, count, &earlier);

        if (setup == NULL && strcmp(earlier.text, problem->text) == 0) {
            return count > 0 ? loader->heading.setting_lines[count - 1] : 0;
        }
        setup_free(setup);
    }
    return 0;
}

static bool set_up_node(struct loader *loader, struct problem *problem)
{
    loader->scenario->setup = load_setup(loader, loader->heading.setting_count, problem);
    if (loader->scenario->setup == NULL) {
        loader->line = line_to_blame(loader, problem);
        return false;
    }
    step_reader_start(&loader->steps, loader->scenario->setup, loader->request->on_bus);
    return true;
}

static bool read_words(struct loader *loader, struct lexer *lexer)
{
    struct scenario *scenario = loader->scenario;

    if (scenario->setup == NULL) {
        if (lexer_take(lexer, "profile")) {
            return read_profile(loader, lexer);
        }
        if (lexer_take(lexer, "calibrate")) {
            return read_calibration(loader, lexer);
        }
        if (!set_up_node(loader, lexer->problem)) {
            return false;
        }
    }
    scenario->steps = grow_array(scenario->steps, scenario->step_count, sizeof *scenario->steps);
    struct step *step = &scenario->steps[scenario->step_count++];

    step->line = loader->line;
    return step_read(&loader->steps, lexer, step);
}

static bool read_lines(struct loader *loader, char *text, struct problem *problem)
{
    bool read = true;

    for (char *line; read && (line = strsep(&text, "\n")) != NULL;) {
        struct lexer lexer;

        loader->line++;
        read =
            lexer_split(line, &lexer, problem) && (lexer.count == 0 || read_words(loader, &lexer));
        lexer_free(&lexer);
    }
    return read;
}

static bool expects_something(struct loader *loader, struct problem *problem)
{
    for (size_t i = 0; i < loader->scenario->step_count; i++) {
        const struct step *step = &loader->scenario->steps[i];

        if (step->expectation_count > 0 || step->kind == STEP_REQUEST) {
            return true;
        }
    }
    loader->line = 0;
    return fail(problem, "this scenario expects nothing, so it could never fail; "
                         "add a line such as: expect FanLevel = high");
}

struct scenario *scenario_parse(const char *path, const char *text,
                                const struct scenario_request *request, struct problem *problem)
{
    struct loader loader = {.scenario = g_malloc0(sizeof *loader.scenario), .request = request};
    char *lines = g_strdup(text);

    loader.scenario->path = g_strdup(path);
    bool read = read_lines(&loader, lines, problem) && expects_something(&loader, problem);

    free(lines);
    for (size_t i = 0; i < loader.heading.setting_count; i++) {
        free(loader.heading.settings[i]);
    }
    if (!read) {
        fail_in(problem, path, loader.line);
        scenario_free(loader.scenario);
        return NULL;
    }
    return loader.scenario;
}

struct scenario *scenario_load(const char *path, const struct scenario_request *request,
                               struct problem *problem)
{
    char *text = load_text_file(path, SCENARIO_BYTES_MAX, problem);
    struct scenario *scenario = text != NULL ? scenario_parse(path, text, request, problem) : NULL;

    free(text);
    return scenario;
}

void scenario_free(struct scenario *scenario)
{
    if (scenario == NULL) {
        return;
    }
    for (size_t i = 0; i < scenario->step_count; i++) {
        step_free(&scenario->steps[i]);
    }
    setup_free(scenario->setup);
    free(scenario->steps);
    free(scenario->profile);
    free(scenario->path);
    free(scenario);
}
