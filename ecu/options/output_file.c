#include "options/output_file.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/backup.h"
#include "base/file.h"
#include "bus/bus.h"
#include "options/shared_options.h"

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

        return result == 0 && S_ISREG(mine.st_mode) && is_same_inode(&mine, &theirs);
    }
    return strcmp(basename(output), basename(other)) == 0 && stat_folder_of(output, &mine) &&
           stat_folder_of(other, &theirs) && is_same_inode(&mine, &theirs);
}

bool check_output_spares(const struct arguments *arguments, const struct cli_option *output,
                         struct text_list inputs, struct problem *problem)
{
    const char *path = option_value(arguments, output);

    for (size_t i = 0; path != NULL && strcmp(path, "-") != 0 && i < inputs.count; i++) {
        if (inputs.items[i] == NULL) {
            continue;
        }
        backup_spares(inputs.items[i]);
        if (is_same_file(path, inputs.items[i])) {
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

struct head {
    char text[128];
    bool is_empty; /* the file, and not only what could be read of it */
};

static struct head head_of(const char *path)
{
    struct head head = {0};
    FILE *file = fopen(path, "re");

    if (file != NULL) {
        head.is_empty = fread(head.text, 1, sizeof head.text - 1, file) == 0 && feof(file);
        fclose(file);
    }
    return head;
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
    struct head head = head_of(path);

    return head.is_empty || head.text[0] == '<' ||
           fail(problem,
                "%s %s would overwrite a file that is no earlier report; choose another name, or "
                "delete it first",
                output->name, path);
}

/* As /dev/stdout is, when the shell has sent that to a file. */
static bool is_a_standard_stream(const struct stat *status)
{
    struct stat stream;

    return (fstat(STDOUT_FILENO, &stream) == 0 && is_same_inode(status, &stream)) ||
           (fstat(STDERR_FILENO, &stream) == 0 && is_same_inode(status, &stream));
}

bool output_open(struct output_file *file, const char *path, struct problem *problem)
{
    struct stat status;

    *file = (struct output_file){.path = path};
    if (path == NULL || strcmp(path, "-") == 0) {
        file->stream = path != NULL ? stdout : NULL;
        return true;
    }
    bool exists = stat(path, &status) == 0;

    if (exists && (!S_ISREG(status.st_mode) || is_a_standard_stream(&status))) {
        file->stream = fopen(path, "ae");
    } else {
        struct head head = head_of(path);
        bool is_needed = exists && !head.is_empty && strstr(head.text, REPORT_MARK) == NULL;

        file->replacement = replacement_begin(path, is_needed, &file->stream);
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

    keep = keep && (error == 0 || fail_to_write(file->path, error, problem));
    if (keep && file->replacement != NULL) {
        replacement_is_whole(file->replacement);
    }
    *file = (struct output_file){0};
    return keep;
}

FILE *stream_for_results(const struct output_file *junit, const struct output_file *report,
                         const char *bus, struct problem *problem)
{
    int claims =
        (junit->stream == stdout) + (report->stream == stdout) + (bus != NULL && bus_is_pipe(bus));

    if (claims > 1) {
        fail(problem, "only one option can be \"-\"; give the others a file");
        return NULL;
    }
    return claims > 0 ? stderr : stdout;
}
