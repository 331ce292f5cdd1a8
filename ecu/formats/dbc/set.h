/* The DBC files of one run, searched as one. */
#pragma once

#include "base/list.h"
#include "formats/dbc/dbc.h"

struct dbc_set {
    struct dbc *files;
    size_t file_count;
    const struct dbc_message **messages; /* of all the files, in their order */
    size_t message_count;
    GSList *references; /* keep the files alive */
};

struct dbc_place {
    const struct dbc_message *message;
    const struct dbc_signal *signal;
};

/* Adds files, or built-in ones by their names, and warns once for each that had lines to skip. The
 * set starts as zeroes. Free it after a problem too. A file that another set has is not read again:
 * the two share it. */
bool dbc_set_load(struct dbc_set *set, struct text_list names, struct problem *problem);
bool dbc_set_parse(struct dbc_set *set, const char *file_name, const char *text,
                   struct problem *problem);
void dbc_set_free(struct dbc_set *set);

/* By "MESSAGE.SIGNAL", where MESSAGE is a name or an ID such as 0x329. Fails if there is none, if
 * there are two, or if it has a flaw. */
bool dbc_find_signal(const struct dbc_set *set, const char *path, struct dbc_place *place,
                     struct problem *problem);

/* The same within one message, by the signal's name alone. */
bool dbc_find_signal_in(const struct dbc_message *message, const char *name,
                        struct dbc_place *place, struct problem *problem);

/* The frames that are this message: for J1939 its PGN from any source, unless the files have
 * another message for the same PGN from another source. */
struct id_filter dbc_message_filter(const struct dbc_set *set, const struct dbc_message *message);
