#include "base/embedded.h"

#include <stdio.h>
#include <string.h>

#include "base/names.h"

struct embedded_name embedded_name(const struct embedded *file)
{
    struct embedded_name name;
    int length = (int)(strrchr(file->file_name, '.') - file->file_name);

    snprintf(name.text, sizeof name.text, "%.*s", length, file->file_name);
    return name;
}

const struct embedded *embedded_find(const char *folder, const char *name)
{
    for (const struct embedded *file = embedded_files; file->folder != NULL; file++) {
        if (strcmp(file->folder, folder) == 0 &&
            (names_match(name, embedded_name(file).text) || names_match(name, file->file_name))) {
            return file;
        }
    }
    return NULL;
}

void embedded_offer_names(const char *folder, struct nearest *nearest)
{
    for (const struct embedded *file = embedded_files; file->folder != NULL; file++) {
        if (strcmp(file->folder, folder) == 0) {
            nearest_offer(nearest, embedded_name(file).text);
        }
    }
}
