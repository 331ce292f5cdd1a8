#include "scenario/scenario.h"

#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "scenario/steps.h"
#include "scenario/vacuous.h"

enum {
    SCENARIO_BYTES_MAX = 4 * 1024 * 1024,
    SETTINGS_MAX = 64,
};

struct loader {
    struct scenario *scenario;
    struct scenario_request *request;
    long profile_line;
    long setting_lines[SETTINGS_MAX];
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
    struct lexer_text name;

    lexer->form = "profile NAME, or: profile FILE";
    if (loader->scenario->profile != NULL) {
        return fail(lexer->problem,
                    "line %ld has chosen the profile already; start a new file for another one",
                    loader->profile_line);
    }
    if (!lexer_take_text(lexer, "a name", "", &name) || !lexer_need_end(lexer)) {
        return false;
    }
    loader->scenario->profile = locate_profile(loader->scenario->path, name.text, lexer->problem);
    loader->profile_line = loader->line;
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

static struct text_list first_of(const GPtrArray *texts, size_t count)
{
    return (struct text_list){(const char *const *)texts->pdata, count};
}

static bool read_calibration(struct loader *loader, struct lexer *lexer)
{
    GPtrArray *settings = loader->scenario->settings;
    struct lexer_text key;
    struct lexer_text value;

    lexer->form = "calibrate KEY = VALUE";
    if (!need_own_node(&loader->steps, "a calibration", lexer->problem) ||
        !lexer_take_word(lexer, "a key", &key) || !lexer_need(lexer, "=") ||
        !lexer_take_text(lexer, "a value", "and", &value) || !lexer_need_end(lexer)) {
        return false;
    }
    if (has_key(first_of(settings, settings->len), key.text)) {
        return fail(lexer->problem, "%s is calibrated twice; keep one of the lines", key.text);
    }
    if (settings->len == SETTINGS_MAX) {
        return fail(lexer->problem, "over %d calibrations; write a profile instead", SETTINGS_MAX);
    }
    if (!has_key(loader->request->setups.options.settings, key.text)) {
        loader->setting_lines[settings->len] = loader->line;
        g_ptr_array_add(settings, g_strdup_printf("%s=%s", key.text, value.text));
    }
    return true;
}

const struct setup *scenario_setup(const struct scenario *scenario, struct setups *setups,
                                   struct problem *problem)
{
    return setups_get(setups, scenario->profile,
                      first_of(scenario->settings, scenario->settings->len), problem);
}

/* The first calibration that brings this very problem about; else 0, as the cause is elsewhere. */
static long line_to_blame(const struct loader *loader, const struct problem *problem)
{
    const struct scenario *scenario = loader->scenario;

    for (size_t count = 0; count <= scenario->settings->len; count++) {
        struct problem earlier;

        if (setups_get(&loader->request->setups, scenario->profile,
                       first_of(scenario->settings, count), &earlier) == NULL &&
            strcmp(earlier.text, problem->text) == 0) {
            return count > 0 ? loader->setting_lines[count - 1] : 0;
        }
    }
    return 0;
}

static bool set_up_node(struct loader *loader, struct problem *problem)
{
    const struct setup *setup = scenario_setup(loader->scenario, &loader->request->setups, problem);

    if (setup == NULL) {
        loader->line = line_to_blame(loader, problem);
        return false;
    }
    step_reader_start(&loader->steps, setup, loader->request->on_bus);
    for (size_t i = 0; loader->request->on_bus && i < setup->faults.count; i++) {
        if (step_kind_for(&setup->node, &setup->faults.items[i]) != STEP_RESTBUS_FAULT) {
            loader->line = 0;
            return need_own_node(&loader->steps, "such a --fault", problem);
        }
    }
    return true;
}

static void warn_of_vacuous(const struct loader *loader, const struct step *step)
{
    for (size_t i = 0; i < step->expectations->len; i++) {
        const struct expectation *expectation = expectation_at(step, i);
        g_autofree char *why =
            why_vacuous(&loader->steps.setup->node, loader->steps.on_bus, expectation);

        if (why != NULL) {
            g_autofree char *warning =
                g_strdup_printf("%s:%ld: \"%s\" cannot fail: %s", loader->scenario->path,
                                step->line, expectation->text, why);

            tell_user("%s", warning);
            g_string_append_printf(loader->scenario->warnings, "%s\n", warning);
        }
    }
}

static bool read_line(void *context, struct lexer *lexer)
{
    struct loader *loader = context;

    if (loader->steps.setup == NULL) {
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
        g_ptr_array_add(loader->scenario->steps, step);
        warn_of_vacuous(loader, step);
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
                                struct scenario_request *request, struct problem *problem)
{
    struct loader loader = {g_new0(struct scenario, 1), request, .steps.on_bus = request->on_bus};

    loader.scenario->path = g_strdup(path);
    loader.scenario->settings = g_ptr_array_new_with_free_func(g_free);
    loader.scenario->warnings = g_string_new("");
    loader.scenario->steps = g_ptr_array_new_with_free_func(step_free);

    bool read = lexer_read_lines(text, read_line, &loader, &loader.line, problem) &&
                expects_something(&loader, problem);

    step_reader_clear(&loader.steps);
    if (!read) {
        fail_in(problem, path, loader.line);
        scenario_free(loader.scenario);
        return NULL;
    }
    return loader.scenario;
}

struct scenario *scenario_load(const char *path, struct scenario_request *request,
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
        g_ptr_array_unref(freed->settings);
        g_string_free(freed->warnings, true);
        g_free(freed->profile);
        g_free(freed->path);
        g_free(freed);
    }
}
