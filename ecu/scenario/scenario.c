#include "scenario/scenario.h"

#include <string.h>
#include <sys/stat.h>

#include "base/embedded.h"
#include "base/file.h"
#include "scenario/calibrate.h"
#include "scenario/steps.h"
#include "scenario/vacuous.h"

enum {
    SCENARIO_BYTES_MAX = 4 * 1024 * 1024,
    SETTINGS_MAX = 64,
    INCLUDES_MAX = 10000,
    INCLUDE_DEPTH_MAX = 16,
    SCENARIO_DAYS_MAX = 31,
};

struct place {
    const char *path;
    long line; /* 0 for the whole file */
};

struct loader {
    struct scenario *scenario;
    struct scenario_request *request;
    struct place profile_place;
    struct place setting_places[SETTINGS_MAX];
    struct step_reader steps;
    struct place open[1 + INCLUDE_DEPTH_MAX]; /* the scenario, and the includes being read */
    size_t depth;
    size_t bytes; /* of all of its files, each as often as it is included */
    int64_t total_us;
    struct place blamed; /* for a problem that lies elsewhere than in the line being read */
};

/* A file is looked for beside the one that names it, so that a run from any folder gives the same
 * result. */
static char *path_beside(const char *naming_path, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(naming_path);

    return name[0] == '/' ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

static char *locate_profile(const char *scenario_path, const char *name, struct problem *problem)
{
    const struct embedded *builtin = embedded_find("profiles", name);
    g_autofree char *path = path_beside(scenario_path, name);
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
        bool is_here = loader->profile_place.path == loader->open[loader->depth].path;

        return fail(lexer->problem,
                    "line %ld%s%s has chosen the profile already; start a new file for another one",
                    loader->profile_place.line, is_here ? "" : " of ",
                    is_here ? "" : loader->profile_place.path);
    }
    if (!lexer_take_text(lexer, "a name", "", &name) || !lexer_need_end(lexer)) {
        return false;
    }
    loader->profile_place = loader->open[loader->depth];
    loader->scenario->profile =
        locate_profile(loader->profile_place.path, name.text, lexer->problem);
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

static bool read_setting(struct loader *loader, struct lexer *lexer)
{
    GPtrArray *settings = loader->scenario->settings;
    struct lexer_text key;
    struct lexer_text value;

    lexer->form = CALIBRATE_FORM;
    if (!need_own_node(&loader->steps, "a calibration", lexer->problem) ||
        !lexer_take_word(lexer, "a key", &key) || !lexer_need(lexer, "=") ||
        !lexer_take_text(lexer, "a value", "and", &value)) {
        return false;
    }
    if (has_key(first_of(settings, settings->len), key.text)) {
        return fail(lexer->problem, "%s is calibrated twice; keep one of the lines", key.text);
    }
    if (settings->len == SETTINGS_MAX) {
        return fail(lexer->problem, "over %d calibrations; write a profile instead", SETTINGS_MAX);
    }
    if (!has_key(loader->request->setups.options.settings, key.text)) {
        loader->setting_places[settings->len] = loader->open[loader->depth];
        g_ptr_array_add(settings, g_strdup_printf("%s=%s", key.text, value.text));
    }
    return true;
}

/* Above the first step a line is as --set, and may give any of its keys. */
static bool read_settings(struct loader *loader, struct lexer *lexer)
{
    do {
        if (!read_setting(loader, lexer)) {
            return false;
        }
    } while (lexer_take(lexer, "and"));
    return lexer_need_end(lexer);
}

/* A value that is itself a key has no number until the setup is loaded, so its line is a step. */
static bool is_at_settings(const struct lexer *lexer)
{
    for (size_t i = 1; i + 1 < lexer->count; i++) {
        const struct lexeme *key = &lexer->words[i - 1];
        const struct lexeme *value = &lexer->words[i + 1];
        bool is_setting = memchr(key->start, '.', key->length) != NULL; /* diag.system_name */

        if (*lexer->words[i].outer_start == '=' && !is_setting &&
            memchr(value->start, '_', value->length)) {
            return false;
        }
    }
    return lexer_is_at(lexer, "calibrate");
}

const struct setup *scenario_setup(const struct scenario *scenario, struct setups *setups,
                                   struct problem *problem)
{
    return setups_get(setups, scenario->profile,
                      first_of(scenario->settings, scenario->settings->len), problem);
}

/* The first calibration that brings this very problem about; else the whole file. */
static struct place place_to_blame(const struct loader *loader, const struct problem *problem)
{
    const struct scenario *scenario = loader->scenario;

    for (size_t count = 0; count <= scenario->settings->len; count++) {
        struct problem earlier;

        if (setups_get(&loader->request->setups, scenario->profile,
                       first_of(scenario->settings, count), &earlier) == NULL &&
            strcmp(earlier.text, problem->text) == 0) {
            return count > 0 ? loader->setting_places[count - 1]
                             : (struct place){scenario->path, 0};
        }
    }
    return (struct place){scenario->path, 0};
}

static bool set_up_node(struct loader *loader, struct problem *problem)
{
    const struct setup *setup = scenario_setup(loader->scenario, &loader->request->setups, problem);

    if (setup == NULL) {
        loader->blamed = place_to_blame(loader, problem);
        return false;
    }
    step_reader_start(&loader->steps, setup, &loader->request->lineup);
    for (size_t i = 0; i < setup->faults.count; i++) {
        if (!need_way_to_fault(&loader->steps, &setup->faults.items[i], "such a --fault",
                               problem)) {
            loader->blamed = (struct place){loader->scenario->path, 0};
            return false;
        }
    }
    return true;
}

static void warn_of_vacuous(const struct loader *loader, const struct step *step)
{
    for (size_t i = 0; i < step->expectations->len; i++) {
        const struct expectation *expectation = expectation_at(step, i);
        g_autofree char *why = why_vacuous(&loader->steps, expectation);

        if (why != NULL) {
            g_autofree char *warning =
                g_strdup_printf("%s:%ld: \"%s\" cannot fail: %s", loader->open[loader->depth].path,
                                step->line, expectation->text, why);

            tell_user("%s", warning);
            g_string_append_printf(loader->scenario->warnings, "%s\n", warning);
        }
    }
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a;
    struct stat b;

    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool may_include(const struct loader *loader, const char *path, struct problem *problem)
{
    for (size_t depth = 0; depth <= loader->depth; depth++) {
        if (is_same_file(path, loader->open[depth].path)) {
            return fail(problem,
                        "%s is being read already, so the includes go in a circle; "
                        "remove one",
                        loader->open[depth].path);
        }
    }
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return fail(problem, "there is no file %s to include", path);
    }
    return (loader->depth < INCLUDE_DEPTH_MAX && loader->scenario->included->len < INCLUDES_MAX) ||
           fail(problem, "the limit is %d includes, %d deep", INCLUDES_MAX, INCLUDE_DEPTH_MAX);
}

static bool read_line(void *context, struct lexer *lexer);

/* After a problem the files stay open, to show where it lies. */
static bool read_include(struct loader *loader, struct lexer *lexer)
{
    struct lexer_text name;

    lexer->form = "include FILE";
    if (!lexer_take_text(lexer, "a file", "", &name) || !lexer_need_end(lexer)) {
        return false;
    }
    char *path = path_beside(loader->open[loader->depth].path, name.text);
    g_autofree char *text = may_include(loader, path, lexer->problem)
                                ? load_text_file(path, SCENARIO_BYTES_MAX, lexer->problem)
                                : NULL;

    g_ptr_array_add(loader->scenario->included, path);
    if (text == NULL) {
        return false;
    }
    loader->bytes += strlen(text);
    if (loader->bytes > SCENARIO_BYTES_MAX) {
        return fail(lexer->problem, "with its includes the scenario is over %d MiB; split it",
                    SCENARIO_BYTES_MAX >> 20);
    }
    struct place *place = &loader->open[++loader->depth];

    place->path = path;
    if (!lexer_read_lines(text, read_line, loader, &place->line, lexer->problem)) {
        return false;
    }
    loader->depth--;
    return true;
}

static bool read_line(void *context, struct lexer *lexer)
{
    struct loader *loader = context;

    if (lexer_take(lexer, "include")) {
        return read_include(loader, lexer);
    }
    if (loader->steps.setup == NULL) {
        if (lexer_take(lexer, "profile")) {
            return read_profile(loader, lexer);
        }
        if (is_at_settings(lexer)) {
            lexer->next++;
            return read_settings(loader, lexer);
        }
        if (!set_up_node(loader, lexer->problem)) {
            return false;
        }
    }
    struct step *step = step_read(&loader->steps, lexer);

    if (step == NULL) {
        return false;
    }
    step->file = loader->depth > 0 ? loader->open[loader->depth].path : NULL;
    g_ptr_array_add(loader->scenario->steps, step);
    warn_of_vacuous(loader, step);
    loader->total_us += step->duration_us;
    return loader->total_us <= US_PER_S * 3600 * 24 * SCENARIO_DAYS_MAX ||
           fail(lexer->problem,
                "with this step the scenario's times add up to over %d days; "
                "shorten or split it",
                SCENARIO_DAYS_MAX);
}

static bool expects_something(struct loader *loader, struct problem *problem)
{
    for (size_t i = 0; i < loader->scenario->steps->len; i++) {
        const struct step *step = loader->scenario->steps->pdata[i];

        if (step->expectations->len > 0 || step->kind == STEP_REQUEST) {
            return true;
        }
    }
    loader->blamed = (struct place){loader->scenario->path, 0};
    return fail(problem, "this scenario expects nothing, so it could never fail; "
                         "add a line such as: expect FanLevel = high");
}

static void locate_problem(const struct loader *loader, struct problem *problem)
{
    struct place place = loader->blamed.path != NULL ? loader->blamed : loader->open[loader->depth];

    if (loader->blamed.path == NULL && loader->depth > 0) {
        fail(problem, "%s (included from %s:%ld)", problem->text, loader->open[0].path,
             loader->open[0].line);
    }
    fail_in(problem, place.path, place.line);
}

struct scenario *scenario_parse(const char *path, const char *text,
                                struct scenario_request *request, struct problem *problem)
{
    struct loader loader = {g_new0(struct scenario, 1), request, .steps.lineup = request->lineup};

    loader.bytes = strlen(text);
    loader.open[0].path = loader.scenario->path = g_strdup(path);
    loader.scenario->included = g_ptr_array_new_with_free_func(g_free);
    loader.scenario->settings = g_ptr_array_new_with_free_func(g_free);
    loader.scenario->warnings = g_string_new("");
    loader.scenario->steps = g_ptr_array_new_with_free_func(step_free);

    bool read = lexer_read_lines(text, read_line, &loader, &loader.open[0].line, problem) &&
                expects_something(&loader, problem);

    step_reader_clear(&loader.steps);
    if (!read) {
        locate_problem(&loader, problem);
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
        g_ptr_array_unref(freed->included);
        g_ptr_array_unref(freed->settings);
        g_string_free(freed->warnings, true);
        g_free(freed->profile);
        g_free(freed->path);
        g_free(freed);
    }
}
