#include "scenario/setups.h"

enum {
    SETUPS_KEPT_MAX = 32,
};

static void free_setup(void *setup)
{
    setup_free(setup);
}

static struct setup *load(struct setup_request request, const char *profile,
                          struct text_list settings, struct problem *problem)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(char *));

    g_array_append_vals(all, settings.items, (unsigned)settings.count);
    g_array_append_vals(all, request.settings.items, (unsigned)request.settings.count);
    request.settings = (struct text_list){(void *)all->data, all->len};
    request.profile = request.profile != NULL ? request.profile : profile;
    request.binding.is_for_steps = true;
    return setup_load(&request, problem);
}

const struct setup *setups_get(struct setups *setups, const char *profile,
                               struct text_list settings, struct problem *problem)
{
    bool has_own_profile = profile != NULL && setups->options.profile == NULL;
    g_autoptr(GString) key = g_string_new(has_own_profile ? profile : "");

    for (size_t i = 0; i < settings.count; i++) {
        g_string_append_printf(key, "\n%s", settings.items[i]);
    }
    if (setups->kept == NULL) {
        setups->kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_setup);
    }
    struct setup *setup = g_hash_table_lookup(setups->kept, key->str);

    if (setup == NULL && (setup = load(setups->options, profile, settings, problem)) != NULL) {
        char *new_key = g_strdup(key->str);

        if (g_hash_table_size(setups->kept) == SETUPS_KEPT_MAX) {
            g_hash_table_remove(setups->kept, setups->newest_key);
        }
        g_hash_table_insert(setups->kept, new_key, setup);
        setups->newest_key = new_key;
    }
    return setup;
}

void setups_clear(struct setups *setups)
{
    g_clear_pointer(&setups->kept, g_hash_table_unref);
}
