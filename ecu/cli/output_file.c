#include "cli/output_file.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/shared_options.h"

static bool is_same_node(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool stat_folder_of(const char *path, struct stat *status)
{
    g_autofree char *folder = g_path_get_dirname(path);

    return stat(folder, status) == 0;
}

static bool is_same_file(const char *output, const char *other)
{
    struct stat mine;
    struct stat theirs;

    if (stat(output, &mine) == 0) {
        int result = strcmp(other, "-") == 0 ? fstat(STDIN_FILENO, &theirs) : stat(other, &theirs);

        return result == 0 && S_ISREG(mine.st_mode) && is_same_node(&mine, &theirs);
    }
    return strcmp(basename(output), basename(other)) == 0 && stat_folder_of(output, &mine) &&
           stat_folder_of(other, &theirs) && is_same_node(&mine, &theirs);
}

bool check_output_spares(const struct arguments *arguments, const struct cli_option *output,
                         struct text_list inputs, struct problem *problem)
{
    const char *path = option_value(arguments, output);

    for (size_t i = 0; path != NULL && strcmp(path, "-") != 0 && i < inputs.count; i++) {
        if (inputs.items[i] != NULL && is_same_file(path, inputs.items[i])) {
            return fail(problem,
                        "%s %s would overwrite a file that this command uses; choose another name",
                        output->name, path);
        }
    }
    return true;
}

bool check_output_option(const struct arguments *arguments, const struct cli_option *output,
                         const struct setup *setup, const struct cli_option *const *others,
                         struct problem *problem)
{
    const struct dbc_set *dbcs = &setup->bindings.dbcs;
    struct setup_request request = setup_request_from(arguments);
    const char *setup_files[] = {request.profile, request.binding.map};
    bool safe =
        check_output_spares(arguments, output, operands(arguments), problem) &&
        check_output_spares(arguments, output,
                            (struct text_list){setup_files, G_N_ELEMENTS(setup_files)}, problem);

    /* From the setup, because a map may name one. */
    for (size_t i = 0; i < dbcs->file_count && safe; i++) {
        safe = check_output_spares(arguments, output,
                                   (struct text_list){&dbcs->files[i].file_name, 1}, problem);
    }
    for (; *others != NULL && safe; others++) {
        safe = *others == output ||
               check_output_spares(arguments, output, option_values(arguments, *others), problem);
    }
    return safe;
}

static bool has_markup_ending(const char *path)
{
    const char *ending = strrchr(path, '.');

    return ending != NULL && (strcasecmp(ending, ".html") == 0 || strcasecmp(ending, ".xml") == 0);
}

bool check_output_is_markup(const struct arguments *arguments, const struct cli_option *output,
                            struct problem *problem)
{
    const char *path = option_value(arguments, output);
    struct stat status;

    if (path == NULL || strcmp(path, "-") == 0 || has_markup_ending(path) ||
        stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return true;
    }
    FILE *file = fopen(path, "re");
    int first = file != NULL ? fgetc(file) : EOF;

    if (file != NULL) {
        fclose(file);
    }
    return first == EOF || first == '<' ||
           fail(problem,
                "%s %s would overwrite a file that is no earlier report; choose another name, or "
                "delete it first",
                output->name, path);
}

/* The files that are being written. A command writes two at most. */
static const char *volatile partial_paths[2];

static void remove_partials_and_die(int signal_number)
{
    for (size_t i = 0; i < G_N_ELEMENTS(partial_paths); i++) {
        if (partial_paths[i] != NULL) {
            unlink(partial_paths[i]);
        }
    }
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void replace_partial_path(const char *old, const char *new)
{
    for (size_t i = 0; i < G_N_ELEMENTS(partial_paths); i++) {
        if (partial_paths[i] == old) {
            partial_paths[i] = new;
            return;
        }
    }
}

/* Ctrl-C, or a pipe into "head", should leave no litter. */
static void remove_if_killed(const char *path)
{
    static const int fatal_signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};

    replace_partial_path(NULL, path);
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++) {
        sighandler_t before = signal(fatal_signals[i], remove_partials_and_die);

        if (before != SIG_DFL) {
            signal(fatal_signals[i], before);
        }
    }
}

/* Returns NULL where no file can be made beside the real one. */
static FILE *open_partial(struct output_file *file, const struct stat *older)
{
    char *path = g_strdup_printf("%s.%ld.part", file->path, (long)getpid());
    FILE *stream = fopen(path, "wxe");

    if (stream == NULL) {
        free(path);
        return NULL;
    }
    if (older != NULL) {
        fchmod(fileno(stream), older->st_mode & 0777);
    }
    file->partial_path = path;
    remove_if_killed(path);
    return stream;
}

bool output_open(struct output_file *file, const char *path, struct problem *problem)
{
    struct stat status;

    *file = (struct output_file){0};
    if (path == NULL || strcmp(path, "-") == 0) {
        file->stream = path != NULL ? stdout : NULL;
        return true;
    }
    bool exists = lstat(path, &status) == 0;

    file->path = g_strdup(path);
    if (!exists || (S_ISREG(status.st_mode) && access(path, W_OK) == 0)) {
        file->stream = open_partial(file, exists ? &status : NULL);
    }
    if (file->stream == NULL) {
        file->stream = fopen(path, "we");
    }
    return file->stream != NULL || fail_to_write(path, errno, problem);
}

static int close_stream(FILE *stream)
{
    errno = 0;

    bool failed = fflush(stream) != 0 || ferror(stream);

    failed = fclose(stream) != 0 || failed;
    return !failed ? 0 : errno != 0 ? errno : EIO;
}

bool output_close(struct output_file *file, bool keep, struct problem *problem)
{
    int error = file->stream != NULL && file->stream != stdout ? close_stream(file->stream) : 0;

    if (file->partial_path != NULL && keep && error == 0) {
        error = rename(file->partial_path, file->path) == 0 ? 0 : errno;
    }
    if (keep && error != 0) {
        keep = fail_to_write(file->path, error, problem);
    }
    if (file->partial_path != NULL && !keep) {
        unlink(file->partial_path);
    }
    replace_partial_path(file->partial_path, NULL);
    free(file->partial_path);
    free(file->path);
    *file = (struct output_file){0};
    return keep;
}
