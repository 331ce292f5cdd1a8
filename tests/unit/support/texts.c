#include "support/texts.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/unit.h"

struct text_file {
    int descriptor;
    char path[32];
};

static struct text_file file_of(const char *text)
{
    struct text_file file = {memfd_create("text", 0), ""};

    assert_int_equal(write(file.descriptor, text, strlen(text)), strlen(text));
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    return file;
}

struct setup *setup_from_request(const struct setup_request *request)
{
    static struct setup *setup;
    struct problem problem;

    setup_free(setup);
    setup = setup_load(request, &problem);
    if (setup == NULL) {
        fail_msg("%s", problem.text);
    }
    return setup;
}

struct setup *setup_from_texts(const char *dbc_text, const char *map_text)
{
    struct text_file dbc = file_of(dbc_text);
    struct text_file map = file_of(map_text);
    struct setup *setup = setup_from_request(&(struct setup_request){
        .binding = {.dbc_files = {(const char *[]){dbc.path}, 1}, .map = map.path}});

    close(dbc.descriptor);
    close(map.descriptor);
    return setup;
}
