#include "scenario/scenario.h"

#include <string.h>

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
    GPtrArray *settings; /* KEY=VALUE */
    long setting_lines[SETTINGS_MAX];
};

struct loader {
    struct scenario *scenario;
    const struct scenario_request *request;
    struct heading heading;
    struct step_reader steps;
    long line; /* the one to blame for a problem; 0 for the whole file */
};

/* A file is looked for beside the scenario, so that a run from any folder gives the same result. */
static char *locate_profile(const char *scenario_path, const char *name, struct problem *problem)
{
    const struct embedded *builtin = embedded_find("profiles", name);
    g_autofree char *folder = g_path_get_dirname(scenario_path);
    g_autofree char *path = name[0] == '/' ? g_strdup(name) : g_build_filename(folder, name, NULL);
    struct nearest nearest = nearest_to(name);

    if (builtin != NULL && names_match(name, embedded_name(builtin).text)) {
        return g_strdup(embedded_name(builtin).text);
    }
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return g_steal_pointer(&path);
    }
    embedded_offer_names("profiles", &nearest);
    fail(problem, "\"%s\" is not a built-in profile, and there is no file %s%s", name, path,
         nearest_hint(&nearest));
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
        g_autofree char *other = g_strndup(settings.items[i], strcspn(settings.items[i], "="));

        if (names_match(g_strstrip(other), key)) {
            return true;
        }
    }
    return false;
}

static struct text_list own_settings(const struct heading *heading)
{
    return (struct text_list){(const char *const *)heading->settings->pdata,
                              heading->settings->len};
}

static bool read_calibration(struct loader *loader, struct lexer *lexer)
{
    struct heading *heading = &loader->heading;
    struct lexer_text key;
    struct lexer_text value;

    lexer->form = "calibrate KEY = VALUE";
    if (!need_own_node(&loader->steps, "a calibration", lexer->problem) ||
        !lexer_take_word(lexer, "a key", &key) || !lexer_need(lexer, "=") ||
        !lexer_take_text(lexer, "a value", "and", &value) || !lexer_need_end(lexer)) {
        return false;
    }
    if (has_key(own_settings(heading), key.text)) {
        return fail(lexer->problem, "%s is calibrated twice; keep one of the lines", key.text);
    }
    if (heading->settings->len == SETTINGS_MAX) {
        return fail(lexer->problem, "over %d calibrations; write a profile instead", SETTINGS_MAX);
    }
    if (!has_key(loader->request->setup.settings, key.text)) {
        heading->setting_lines[heading->settings->len] = loader->line;
        g_ptr_array_add(heading->settings, g_strdup_printf("%s=%s", key.text, value.text));
    }
    return true;
}

/* With the first `own_count` of the file's calibrations. */
static struct setup *load_setup(const struct loader *loader, size_t own_count,
                                struct problem *problem)
{
    struct setup_request request = loader->request->setup;
    g_autoptr(GArray) settings = g_array_new(false, false, sizeof(char *));

    g_array_append_vals(settings, loader->heading.settings->pdata, (unsigned)own_count);
    g_array_append_vals(settings, request.settings.items, (unsigned)request.settings.count);
    request.settings = (struct text_list){(void *)settings->data, settings->len};
    if (request.profile == NULL) {
        request.profile = loader->scenario->profile;
    }
    return setup_load(&request, problem);
}

/* The first calibration that brings this very problem about; else 0, as the cause is elsewhere. */
static long line_to_blame(const struct loader *loader, const struct problem *problem)
{
    for (size_t count = 0; count <= loader->heading.settings->len; count++) {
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
    loader->scenario->setup = load_setup(loader, loader->heading.settings->len, problem);
    if (loader->scenario->setup == NULL) {
        loader->line = line_to_blame(loader, problem);
        return false;
    }
    step_reader_start(&loader->steps, loader->scenario->setup, loader->request->on_bus);
    return true;
}

static bool read_line(void *context, struct lexer *lexer)
{
    struct loader *loader = context;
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
    struct step *step = step_read(&loader->steps, lexer);

    if (step != NULL) {
        g_ptr_array_add(scenario->steps, step);
    }
    return step != NULL;
}

static bool expects_something(struct loader *loader, struct problem *problem)
{
    for (size_t i = 0; i < loader->scenario->steps->len; i++) {
        const struct step *step = loader->scenario->steps->pdata[i];

        if (step->expectations->len > 0 || step->kind == STEP_REQUEST) {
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
    g_autoptr(GPtrArray) settings = g_ptr_array_new_with_free_func(g_free);
    struct loader loader = {g_new0(struct scenario, 1), request, .heading.settings = settings,
                            .steps.on_bus = request->on_bus};

    loader.scenario->path = g_strdup(path);
    loader.scenario->steps = g_ptr_array_new_with_free_func(step_free);
    if (!lexer_read_lines(text, read_line, &loader, &loader.line, problem) ||
        !expects_something(&loader, problem)) {
        fail_in(problem, path, loader.line);
        scenario_free(loader.scenario);
        return NULL;
    }
    return loader.scenario;
}

struct scenario *scenario_load(const char *path, const struct scenario_request *request,
                               struct problem *problem)
{
    g_autofree char *text = load_text_file(path, SCENARIO_BYTES_MAX, problem);

    return text != NULL ? scenario_parse(path, text, request, problem) : NULL;
}

void scenario_free(void *scenario)
{
    struct scenario *freed = scenario;

    if (freed != NULL) {
        g_ptr_array_unref(freed->steps);
        setup_free(freed->setup);
        g_free(freed->profile);
        g_free(freed->path);
        g_free(freed);
    }
}
