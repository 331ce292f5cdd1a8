#include "formats/dbc/set.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/allocate.h"
#include "base/file.h"
#include "base/names.h"
#include "formats/dbc/j1939.h"

enum {
    PATH_BYTES = 512,
};

/* The best match for a name so far. A name as it is spelt beats one in another letter case. */
struct search {
    const char *name;
    struct dbc_place found;
    struct dbc_place rival;
    bool exact;
};

bool dbc_set_parse(struct dbc_set *set, const char *file_name, const char *text,
                   struct problem *problem)
{
    set->files = grow_array(set->files, set->file_count, sizeof *set->files);
    struct dbc *dbc = &set->files[set->file_count++];

    if (!dbc_parse(file_name, text, dbc, problem)) {
        return false;
    }
    for (size_t i = 0; i < dbc->message_count; i++) {
        set->messages = grow_array(set->messages, set->message_count, sizeof(struct dbc_message *));
        set->messages[set->message_count++] = &dbc->messages[i];
    }
    if (dbc->skipped_count == 1) {
        tell_user("%s:%ld: warning: %s; skipped it", file_name, dbc->first_skipped.line,
                  dbc->first_skipped.text);
    } else if (dbc->skipped_count > 1) {
        tell_user("%s:%ld: warning: %s; skipped it and %zu more", file_name,
                  dbc->first_skipped.line, dbc->first_skipped.text, dbc->skipped_count - 1);
    }
    return true;
}

bool dbc_set_load(struct dbc_set *set, struct text_list names, struct problem *problem)
{
    bool loaded = true;

    for (size_t i = 0; loaded && i < names.count; i++) {
        const char *name = names.items[i];
        char *text = load_builtin_or_file("dbc", "DBC file", name, DBC_FILE_BYTES_MAX, problem);

        loaded = text != NULL && dbc_set_parse(set, name, text, problem);
        free(text);
    }
    return loaded;
}

void dbc_set_free(struct dbc_set *set)
{
    for (size_t i = 0; i < set->file_count; i++) {
        dbc_free(&set->files[i]);
    }
    free(set->files);
    free(set->messages);
    *set = (struct dbc_set){0};
}

/* Files that were joined from parts often define a signal twice, alike. */
static bool are_alike(struct dbc_place a, struct dbc_place b)
{
    const struct signal_layout *left = &a.signal->layout;
    const struct signal_layout *right = &b.signal->layout;

    return a.message != b.message && a.message->id == b.message->id &&
           a.message->extended == b.message->extended && left->start_bit == right->start_bit &&
           left->length_bits == right->length_bits && left->big_endian == right->big_endian &&
           left->type == right->type && left->factor == right->factor &&
           left->offset == right->offset && strcmp(a.signal->unit, b.signal->unit) == 0;
}

static void search_message(struct search *search, const struct dbc_message *message)
{
    for (size_t i = 0; i < message->signal_count; i++) {
        struct dbc_place place = {message, &message->signals[i]};
        bool exact = strcmp(search->name, place.signal->name) == 0;

        if (!names_match(search->name, place.signal->name) &&
            !names_match(search->name, place.signal->short_name)) {
            continue;
        }
        if (search->found.signal == NULL || (exact && !search->exact)) {
            *search = (struct search){.name = search->name, .found = place, .exact = exact};
        } else if (exact == search->exact && !are_alike(search->found, place)) {
            search->rival = place;
        }
    }
}

static bool conclude(const struct search *search, struct dbc_place *place, struct problem *problem)
{
    struct dbc_place found = search->found;
    struct dbc_place rival = search->rival;

    if (rival.signal != NULL) {
        fail_at(problem, rival.message->file_name, rival.signal->line,
                "%s.%s is also defined at %s:%ld; rename or remove one", rival.message->name,
                rival.signal->name, found.message->file_name, found.signal->line);
        if (rival.message->id != found.message->id) {
            fail(problem, "%s, or choose by ID: 0x%X.%s", problem->text,
                 (unsigned)found.message->id, found.signal->name);
        }
        return false;
    }
    *place = found;
    return dbc_check_signal(found.message, found.signal, problem);
}

static bool fail_for_signal(const struct dbc_message *message, const char *name,
                            struct problem *problem)
{
    struct nearest nearest = nearest_to(name);

    for (size_t i = 0; i < message->signal_count; i++) {
        nearest_offer(&nearest, message->signals[i].name);
    }
    return fail_at(problem, message->file_name, message->line, "no signal \"%s\" in message %s%s",
                   name, message->name, nearest_hint(&nearest));
}

bool dbc_find_signal_in(const struct dbc_message *message, const char *name,
                        struct dbc_place *place, struct problem *problem)
{
    struct search search = {.name = name};

    search_message(&search, message);
    return search.found.signal != NULL ? conclude(&search, place, problem)
                                       : fail_for_signal(message, name, problem);
}

static bool is_called(const struct dbc_message *message, const char *name)
{
    char *end;

    if (strncasecmp(name, "0x", 2) == 0 && strtoull(name, &end, 16) == message->id && *end == 0) {
        return true;
    }
    return names_match(name, message->name) || names_match(name, message->short_name);
}

/* A signal of the right name in another message is a better hint than a message's name. */
static bool fail_for_path(const struct dbc_set *set, const char *message_name,
                          const char *signal_name, struct problem *problem)
{
    const char *where = set->file_count == 1 ? set->files[0].file_name : "the DBC files";
    struct nearest nearest = nearest_to(message_name);
    struct search search = {.name = signal_name};

    for (size_t i = 0; i < set->message_count; i++) {
        nearest_offer(&nearest, set->messages[i]->name);
        search_message(&search, set->messages[i]);
    }
    if (search.found.signal == NULL || search.rival.signal != NULL) {
        return fail_at(problem, where, 0, "no message \"%s\"%s", message_name,
                       nearest_hint(&nearest));
    }
    if (search.found.message->flaw.text != NULL) {
        return dbc_check_signal(search.found.message, search.found.signal, problem);
    }
    return fail_at(problem, where, 0, "no message \"%s\"; did you mean %s.%s?", message_name,
                   search.found.message->name, search.found.signal->name);
}

static bool fail_for_bare_name(const struct dbc_set *set, const char *name, struct problem *problem)
{
    struct nearest nearest = nearest_to(name);
    struct dbc_place best = {0};

    for (size_t i = 0; i < set->message_count; i++) {
        for (size_t j = 0; j < set->messages[i]->signal_count; j++) {
            size_t distance = nearest.distance;

            nearest_offer(&nearest, set->messages[i]->signals[j].name);
            if (nearest.distance < distance) {
                best = (struct dbc_place){set->messages[i], &set->messages[i]->signals[j]};
            }
        }
    }
    fail(problem, "\"%s\" is neither MESSAGE.SIGNAL nor a number", name);
    return best.signal != NULL && fail(problem, "%s; did you mean %s.%s?", problem->text,
                                       best.message->name, best.signal->name);
}

bool dbc_find_signal(const struct dbc_set *set, const char *path, struct dbc_place *place,
                     struct problem *problem)
{
    char copy[PATH_BYTES];

    snprintf(copy, sizeof copy, "%s", path);
    char *dot = strchr(copy, '.');

    if (dot == NULL) {
        return fail_for_bare_name(set, copy, problem);
    }
    *dot = '\0';
    const char *message_name = trim(copy);
    const struct dbc_message *named = NULL;
    struct search search = {.name = trim(dot + 1)};

    for (size_t i = 0; i < set->message_count; i++) {
        if (is_called(set->messages[i], message_name)) {
            named = set->messages[i];
            search_message(&search, named);
        }
    }
    if (named == NULL) {
        return fail_for_path(set, message_name, search.name, problem);
    }
    return search.found.signal != NULL ? conclude(&search, place, problem)
                                       : fail_for_signal(named, search.name, problem);
}

struct id_filter dbc_message_filter(const struct dbc_set *set, const struct dbc_message *message)
{
    struct id_filter filter = id_filter_exact(message->id, message->extended);

    if (!message->j1939) {
        return filter;
    }
    filter.mask = j1939_pgn_mask(message->id);
    if ((message->id & J1939_SOURCE_MASK) == J1939_NO_SOURCE) {
        return filter;
    }
    for (size_t i = 0; i < set->message_count; i++) {
        uint32_t difference = set->messages[i]->id ^ message->id;

        if (set->messages[i]->j1939 && (difference & filter.mask) == 0 &&
            (difference & J1939_WITHOUT_PRIORITY_MASK) != 0) {
            filter.mask = J1939_WITHOUT_PRIORITY_MASK;
        }
    }
    return filter;
}
