/* The DBC files of one run, searched as one. */
#pragma once

#include "base/list.h"
#include "formats/dbc/search.h"

struct dbc_set {
    struct dbc *files;
    size_t file_count;
    const struct dbc_message **messages; /* of all the files, in their order */
    size_t message_count;
    GSList *references; /* keep the files alive */
};

/* Adds files, or built-in ones by their names, and warns once for each that had lines to skip. The
 * set starts as zeroes. Free it after a problem too. A file that another set has is not read again:
 * the two share it. */
bool dbc_set_load(struct dbc_set *set, struct text_list names, struct problem *problem);
bool dbc_set_load_builtin(struct dbc_set *set, const char *name, struct problem *problem);
bool dbc_set_parse(struct dbc_set *set, const char *file_name, const char *text,
                   struct problem *problem);
void dbc_set_free(struct dbc_set *set);

/* As dbc_search, in all the files. */
bool dbc_find_signal(const struct dbc_set *set, const char *path, struct dbc_place *place,
                     struct problem *problem);
bool dbc_find_message(const struct dbc_set *set, const char *name,
                      const struct dbc_message **message, struct problem *problem);

/* The frames that are this message: for J1939 its PGN and for GMLAN its parameter, from any source,
 * unless the files have another message for the same one from another source. */
struct id_filter dbc_message_filter(const struct dbc_set *set, const struct dbc_message *message);
