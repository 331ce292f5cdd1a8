#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/embedded.h"
#include "base/encoding.h"
#include "base/names.h"

enum {
    LINKS_MAX = 40, /* as in Linux */
};

static char *read_text(FILE *file, size_t max_bytes, struct problem *problem)
{
    /* Untouched pages cost nothing, and this way a pipe needs no special case. */
    g_autofree char *bytes = g_malloc(max_bytes + 1);
    size_t size = fread(bytes, 1, max_bytes + 1, file);

    if (ferror(file)) {
        fail(problem, "cannot read it: %s", strerror(errno));
        return NULL;
    }
    if (size > max_bytes) {
        fail(problem, "it is over the limit of %zu KiB for this kind of file; is it the right one?",
             max_bytes / 1024);
        return NULL;
    }
    return decode_text(bytes, size, problem);
}

char *load_text_file(const char *path, size_t max_bytes, struct problem *problem)
{
    FILE *file = fopen(path, "rbe");

    if (file == NULL) {
        fail_at(problem, path, 0, "cannot open it: %s; check the path", strerror(errno));
        return NULL;
    }
    char *text = read_text(file, max_bytes, problem);

    fclose(file);
    if (text == NULL) {
        fail_in(problem, path, 0);
    }
    return text;
}

char *load_builtin_or_file(const char *folder, const char *noun, const char *name, size_t max_bytes,
                           struct problem *problem)
{
    const struct embedded *builtin = embedded_find(folder, name);
    bool exists = g_file_test(name, G_FILE_TEST_EXISTS);

    if (builtin != NULL && (!exists || names_match(name, embedded_name(builtin).text))) {
        return g_strdup(builtin->text);
    }
    if (exists || strchr(name, '/') != NULL) {
        return load_text_file(name, max_bytes, problem);
    }
    struct nearest nearest = nearest_to(name);

    embedded_offer_names(folder, &nearest);
    fail(problem, "\"%s\" is neither a file nor a built-in %s%s (\"fanecu show\" lists them)", name,
         noun, nearest_hint(&nearest));
    return NULL;
}

bool fail_to_write(const char *path, int error, struct problem *problem)
{
    if (error == ENOENT || error == ENOTDIR || error == EISDIR || error == EACCES) {
        return fail_at(problem, path, 0, "cannot write it: %s; check the path", strerror(error));
    }
    return fail_outside(problem, "%s: cannot write it: %s", path, strerror(error));
}

bool names_a_descriptor(const char *path)
{
    return g_str_has_prefix(path, "/dev/fd/") || g_str_has_prefix(path, "/dev/std") ||
           g_str_has_prefix(path, "/proc/");
}

char *follow_links(const char *path)
{
    char *reached = g_strdup(path);

    for (int i = 0; i < LINKS_MAX; i++) {
        g_autofree char *folder = g_path_get_dirname(reached);
        g_autofree char *target = g_file_read_link(reached, NULL);

        if (target == NULL) {
            break;
        }
        g_free(reached);
        reached = g_path_is_absolute(target) || strcmp(folder, ".") == 0
                      ? g_strdup(target)
                      : g_build_filename(folder, target, NULL);
    }
    return reached;
}

static int copy_between(int from, int to)
{
    struct stat status;
    off_t done = 0;

    if (fstat(from, &status) != 0) {
        return errno;
    }
    /* A full disk should show before any old byte is overwritten. */
    if (fallocate(to, FALLOC_FL_KEEP_SIZE, 0, status.st_size) != 0 &&
        (errno == ENOSPC || errno == EDQUOT)) {
        return errno;
    }
    for (ssize_t count; (count = sendfile(to, from, &done, INT_MAX / 2)) != 0;) {
        if (count < 0) {
            return errno;
        }
    }
    return ftruncate(to, done) == 0 ? 0 : errno;
}

int copy_content(const char *from, const char *to)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    int target = source >= 0 ? open(to, O_WRONLY | O_CLOEXEC) : -1;
    int error = target >= 0 ? copy_between(source, target) : errno;

    if (source >= 0) {
        close(source);
    }
    return target >= 0 && close(target) != 0 && error == 0 ? errno : error;
}
