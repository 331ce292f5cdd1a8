#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/embedded.h"
#include "base/names.h"
#include "options/shared_options.h"
#include "setup/profile/calibration_text.h"

static const struct {
    const char *folder;
    const char *heading;
    bool has_titles; /* in a comment on its first line */
} shelves[] = {
    {"profiles", "Profiles (--profile)", true},
    {"maps", "Maps (--map)", true},
    {"dbc", "DBC files (--dbc)", false},
};

static void list_shelf(size_t shelf)
{
    printf("%s%s:\n", shelf > 0 ? "\n" : "", shelves[shelf].heading);
    for (const struct embedded *file = embedded_files; file->folder != NULL; file++) {
        if (strcmp(file->folder, shelves[shelf].folder) != 0) {
            continue;
        }
        if (shelves[shelf].has_titles) {
            const char *title = file->text + strspn(file->text, ";# ");

            printf("  %-16s %.*s\n", embedded_name(file).text, (int)strcspn(title, "\n"), title);
        } else {
            printf("  %s\n", file->file_name);
        }
    }
}

static bool print_file(const char *name, struct problem *problem)
{
    struct nearest nearest = nearest_to(name);

    for (size_t shelf = 0; shelf < G_N_ELEMENTS(shelves); shelf++) {
        const struct embedded *file = embedded_find(shelves[shelf].folder, name);

        if (file != NULL) {
            fputs(file->text, stdout);
            return true;
        }
        embedded_offer_names(shelves[shelf].folder, &nearest);
    }
    return fail(problem, "nothing built in is called \"%s\"%s", name, nearest_hint(&nearest));
}

static bool print_profile(const char *name, struct text_list settings, struct problem *problem)
{
    struct setup *setup =
        setup_load(&(struct setup_request){.profile = name, .settings = settings}, problem);
    bool done = setup != NULL;

    for (size_t i = 0; done && i < settings.count; i++) {
        g_autofree char *key = g_strndup(settings.items[i], strcspn(settings.items[i], "="));
        struct nearest nearest = nearest_to(trim(key));
        calibration_index index;

        done = calibration_find(&setup->vehicle.calibrations, &nearest, &index) ||
               fail(problem, "--set %s: a profile cannot hold this key; leave it out",
                    settings.items[i]);
    }
    if (done) {
        const struct profile *profile = &setup->node.profile;
        g_autofree char *text = profile_text_with(&setup->vehicle, profile, profile->calibration);

        fputs(text, stdout);
    }
    setup_free(setup);
    return done;
}

static enum exit_status show(const struct arguments *arguments, struct problem *problem)
{
    struct text_list names = operands(arguments);
    struct text_list settings = option_values(arguments, &option_set);

    if (settings.count > 0) {
        return exit_status_of(names.count > 0 ? print_profile(names.items[0], settings, problem)
                                              : fail(problem, "--set needs the NAME of a profile"),
                              problem);
    }
    if (names.count > 0) {
        return exit_status_of(print_file(names.items[0], problem), problem);
    }
    for (size_t shelf = 0; shelf < G_N_ELEMENTS(shelves); shelf++) {
        list_shelf(shelf);
    }
    return EXIT_DONE;
}

static const struct cli_option *const options[] = {&option_set, NULL};

const struct command command_show = {
    .name = "show",
    .operand = "[NAME]",
    .summary = "List the built-in profiles, maps and DBC files, or print one",
    .details = "With --set, NAME is a profile, built in or a file, and it has the new values.\n",
    .examples = "  fanecu show\n"
                "  fanecu show " FANECU_DEFAULT_PROFILE " > my-truck.ini\n"
                "  fanecu show my-truck.ini --set coolant_on=105 > tuned.ini\n"
                "  fanecu show fanecu.dbc > my-bench.dbc\n",
    .options = options,
    .run = show,
};
