#include "base/file.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/embedded.h"
#include "base/encoding.h"
#include "base/names.h"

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
