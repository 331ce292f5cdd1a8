#include "formats/dbc/search.h"

#include <stdlib.h>
#include <string.h>

#include "base/names.h"

/* The best match for a name so far. A name as it is spelt beats one in another letter case. */
struct search {
    const char *name;
    struct dbc_place found;
    struct dbc_place rival;
    bool exact;
};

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
        } else if (exact == search->exact && !are_alike(search->found, place) &&
                   !dbc_are_pages(search->found.signal, place.signal)) {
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

static bool is_called(const struct dbc_message *message, const char *name)
{
    char *end;

    if (strncasecmp(name, "0x", 2) == 0 && strtoull(name, &end, 16) == message->id && *end == 0) {
        return true;
    }
    return names_match(name, message->name) || names_match(name, message->short_name);
}

bool dbc_find_signal_in(const struct dbc_message *message, const char *name,
                        struct dbc_place *place, struct problem *problem)
{
    const char *dot = g_str_has_suffix(name, ".") ? NULL : strchr(name, '.');
    g_autofree char *owner = dot != NULL ? g_strndup(name, (size_t)(dot - name)) : NULL;

    if (owner != NULL && !is_called(message, g_strstrip(owner))) {
        return fail(problem, "%s must come in the same frames: name a signal of %s", name,
                    message->name);
    }
    name = dot != NULL ? dot + 1 + strspn(dot + 1, " ") : name;
    struct search search = {.name = name};

    search_message(&search, message);
    return search.found.signal != NULL ? conclude(&search, place, problem)
                                       : fail_for_signal(message, name, problem);
}

/* A signal of the right name in another message is a better hint than a message's name. */
static bool fail_for_path(struct dbc_scope scope, const char *message_name, const char *signal_name,
                          struct problem *problem)
{
    struct nearest nearest = nearest_to(message_name);
    struct search search = {.name = signal_name};

    for (size_t i = 0; i < scope.message_count; i++) {
        nearest_offer(&nearest, scope.messages[i]->name);
        search_message(&search, scope.messages[i]);
    }
    if (search.found.signal == NULL || search.rival.signal != NULL) {
        return fail_at(problem, scope.name, 0, "no message \"%s\"%s", message_name,
                       nearest_hint(&nearest));
    }
    if (search.found.message->flaw.text != NULL) {
        return dbc_check_signal(search.found.message, search.found.signal, problem);
    }
    return fail_at(problem, scope.name, 0, "no message \"%s\"; did you mean %s.%s?", message_name,
                   search.found.message->name, search.found.signal->name);
}

static bool fail_for_bare_name(struct dbc_scope scope, const char *name, struct problem *problem)
{
    struct nearest nearest = nearest_to(name);
    struct dbc_place best = {0};

    for (size_t i = 0; i < scope.message_count; i++) {
        for (size_t j = 0; j < scope.messages[i]->signal_count; j++) {
            size_t distance = nearest.distance;

            nearest_offer(&nearest, scope.messages[i]->signals[j].name);
            if (nearest.distance < distance) {
                best = (struct dbc_place){scope.messages[i], &scope.messages[i]->signals[j]};
            }
        }
    }
    fail(problem, "\"%s\" is neither MESSAGE.SIGNAL nor a number", name);
    return best.signal != NULL && fail(problem, "%s; did you mean %s.%s?", problem->text,
                                       best.message->name, best.signal->name);
}

bool dbc_search(struct dbc_scope scope, const char *path, struct dbc_place *place,
                struct problem *problem)
{
    g_autofree char *copy = g_strdup(path);
    char *dot = strchr(copy, '.');

    if (dot == NULL) {
        return fail_for_bare_name(scope, copy, problem);
    }
    *dot = '\0';
    const char *message_name = g_strstrip(copy);
    const struct dbc_message *named = NULL;
    struct search search = {.name = g_strstrip(dot + 1)};

    for (size_t i = 0; i < scope.message_count; i++) {
        if (is_called(scope.messages[i], message_name)) {
            named = scope.messages[i];
            search_message(&search, named);
        }
    }
    if (named == NULL) {
        return fail_for_path(scope, message_name, search.name, problem);
    }
    return search.found.signal != NULL ? conclude(&search, place, problem)
                                       : fail_for_signal(named, search.name, problem);
}

bool dbc_search_message(struct dbc_scope scope, const char *name,
                        const struct dbc_message **message, struct problem *problem)
{
    struct nearest nearest = nearest_to(name);

    *message = NULL;
    for (size_t i = 0; i < scope.message_count; i++) {
        const struct dbc_message *other = scope.messages[i];

        if (!is_called(other, name)) {
            nearest_offer(&nearest, other->name);
        } else if (*message == NULL) {
            *message = other;
        } else if ((*message)->id != other->id) {
            return fail_at(problem, other->file_name, other->line,
                           "%s is also defined at %s:%ld; choose by ID: 0x%X", other->name,
                           (*message)->file_name, (*message)->line, (unsigned)other->id);
        }
    }
    if (*message == NULL) {
        return fail_at(problem, scope.name, 0, "no message \"%s\"%s", name, nearest_hint(&nearest));
    }
    return dbc_check_signal(*message, NULL, problem);
}
