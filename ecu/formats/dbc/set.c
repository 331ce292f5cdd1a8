#include "formats/dbc/set.h"

#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/names.h"
#include "formats/dbc/gmlan.h"
#include "formats/dbc/reader.h"

/* A file, for as long as any set has it. */
struct shared_file {
    struct dbc dbc;
    char *path;          /* its key in files_in_use; NULL if it came as text */
    GHashTable *by_name; /* a GPtrArray of the messages that go by each name */
};

static GHashTable *files_in_use;

static void clear_file(gpointer data)
{
    struct shared_file *file = data;

    if (file->path != NULL) {
        g_hash_table_remove(files_in_use, file->path);
    }
    g_free(file->path);
    g_clear_pointer(&file->by_name, g_hash_table_unref);
    dbc_free(&file->dbc);
}

static void release_file(gpointer file)
{
    g_rc_box_release_full(file, clear_file);
}

static void index_name(struct shared_file *file, const char *name, struct dbc_message *message)
{
    GPtrArray *called = g_hash_table_lookup(file->by_name, name);

    if (called == NULL) {
        called = g_ptr_array_sized_new(1);
        g_hash_table_insert(file->by_name, (gpointer)name, called);
    }
    g_ptr_array_add(called, message);
}

static void index_names(struct shared_file *file)
{
    file->by_name = name_table_new((GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < file->dbc.message_count; i++) {
        struct dbc_message *message = &file->dbc.messages[i];

        index_name(file, message->name, message);
        if (!names_match(message->name, message->short_name)) {
            index_name(file, message->short_name, message);
        }
    }
}

/* It takes over one reference to the file. */
static void add_file(struct dbc_set *set, struct shared_file *file)
{
    const struct dbc *dbc = &file->dbc;

    set->references = g_slist_append(set->references, file);
    set->files = g_renew(struct dbc, set->files, set->file_count + 1);
    set->files[set->file_count++] = *dbc;
    set->messages =
        g_renew(const struct dbc_message *, set->messages, set->message_count + dbc->message_count);
    for (size_t i = 0; i < dbc->message_count; i++) {
        set->messages[set->message_count++] = &dbc->messages[i];
    }
}

bool dbc_set_parse(struct dbc_set *set, const char *file_name, const char *text,
                   struct problem *problem)
{
    struct shared_file *file = g_rc_box_new0(struct shared_file);
    const struct dbc *dbc = &file->dbc;

    if (!dbc_parse(file_name, text, &file->dbc, problem)) {
        release_file(file);
        return false;
    }
    index_names(file);
    add_file(set, file);
    if (dbc->skipped_count > 0) {
        g_autofree char *more = g_strdup_printf(" and %zu more", dbc->skipped_count - 1);

        tell_user("%s:%ld: warning: %s; skipped it%s", file_name, dbc->first_skipped.line,
                  dbc->first_skipped.text, dbc->skipped_count > 1 ? more : "");
    }
    return true;
}

/* `text` is NULL for a file that is still to be read. */
static bool share_or_load(struct dbc_set *set, const char *name, const char *key, const char *text,
                          struct problem *problem)
{
    if (files_in_use == NULL) {
        files_in_use = g_hash_table_new(g_str_hash, g_str_equal);
    }
    struct shared_file *file = g_hash_table_lookup(files_in_use, key);
    g_autofree char *loaded = NULL;

    if (file != NULL) {
        if (g_slist_find(set->references, file) == NULL) {
            add_file(set, g_rc_box_acquire(file));
        }
        return true;
    }
    if (text == NULL) {
        loaded = load_builtin_or_file("dbc", "DBC file", name, DBC_FILE_BYTES_MAX, problem);
        text = loaded;
    }
    if (text == NULL || !dbc_set_parse(set, name, text, problem)) {
        return false;
    }
    file = g_slist_last(set->references)->data;
    file->path = g_strdup(key);
    g_hash_table_insert(files_in_use, file->path, file);
    return true;
}

bool dbc_set_load_builtin(struct dbc_set *set, const char *name, struct problem *problem)
{
    g_autofree char *key = g_strconcat("built in/", name, NULL); /* no real path is relative */

    return share_or_load(set, name, key, embedded_find("dbc", name)->text, problem);
}

bool dbc_set_load(struct dbc_set *set, struct text_list names, struct problem *problem)
{
    bool loaded = true;

    for (size_t i = 0; loaded && i < names.count; i++) {
        const char *name = names.items[i];
        g_autofree char *real_path = strchr(name, '/') != NULL ? realpath(name, NULL) : NULL;

        loaded = share_or_load(set, name, real_path != NULL ? real_path : name, NULL, problem);
    }
    return loaded;
}

void dbc_set_free(struct dbc_set *set)
{
    g_slist_free_full(set->references, release_file);
    g_free(set->files);
    g_free(set->messages);
    *set = (struct dbc_set){0};
}

/* The messages of that name, which `called` then holds. If there are none, it is all of them: the
 * name may be an ID, and a miss wants a hint. */
static struct dbc_scope scope_of(const struct dbc_set *set, const char *name, GPtrArray *called)
{
    struct dbc_scope scope = {set->file_count == 1 ? set->files[0].file_name : "the DBC files",
                              set->messages, set->message_count};

    for (const GSList *at = set->references; at != NULL; at = at->next) {
        GPtrArray *more = g_hash_table_lookup(((struct shared_file *)at->data)->by_name, name);

        if (more != NULL) {
            g_ptr_array_extend(called, more, NULL, NULL);
            scope.messages = (const struct dbc_message *const *)called->pdata;
            scope.message_count = called->len;
        }
    }
    return scope;
}

bool dbc_find_signal(const struct dbc_set *set, const char *path, struct dbc_place *place,
                     struct problem *problem)
{
    const char *dot = strchr(path, '.');
    g_autofree char *name = g_strndup(path, dot != NULL ? (size_t)(dot - path) : 0);
    g_autoptr(GPtrArray) called = g_ptr_array_new();

    return dbc_search(scope_of(set, g_strstrip(name), called), path, place, problem);
}

bool dbc_find_message(const struct dbc_set *set, const char *name,
                      const struct dbc_message **message, struct problem *problem)
{
    g_autoptr(GPtrArray) called = g_ptr_array_new();

    return dbc_search_message(scope_of(set, name, called), name, message, problem);
}

struct id_filter dbc_message_filter(const struct dbc_set *set, const struct dbc_message *message)
{
    struct id_filter filter = id_filter_exact(message->id, message->extended);
    uint32_t strict_mask = message->gmlan ? filter.mask : J1939_WITHOUT_PRIORITY_MASK;

    if (!message->j1939 && !message->gmlan) {
        return filter;
    }
    filter.mask = message->gmlan ? GMLAN_PARAMETER_MASK : j1939_pgn_mask(message->id);
    if (message->j1939 && (message->id & J1939_SOURCE_MASK) == J1939_NULL_ADDRESS) {
        return filter;
    }
    for (size_t i = 0; i < set->message_count; i++) {
        const struct dbc_message *other = set->messages[i];
        uint32_t difference = other->id ^ message->id;

        if ((other->j1939 || other->gmlan) && (difference & filter.mask) == 0 &&
            (difference & strict_mask) != 0) {
            filter.mask = strict_mask;
        }
    }
    return filter;
}
