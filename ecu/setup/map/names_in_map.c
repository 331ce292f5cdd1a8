#include "setup/map/names_in_map.h"

#include <string.h>

#include "base/escape.h"
#include "base/ini.h"
#include "base/names.h"

enum {
    NAME_BYTES_MAX = 90, /* two fit on a line */
    KEY_BYTES_MAX = 12,
};

static bool is_plain(const char *name)
{
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");

    return name[length] == '\0' && length <= NAME_BYTES_MAX;
}

const char *signal_in_map(const struct dbc_signal *signal)
{
    return is_plain(signal->name) ? signal->name : signal->short_name;
}

char *message_in_map(const struct dbc_set *dbcs, const struct dbc_message *message)
{
    const char *const names[] = {message->name, message->short_name};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const struct dbc_message *found;
        struct problem ignored;

        if (is_plain(names[i]) && !names_match(names[i], "map") &&
            dbc_find_message(dbcs, names[i], &found, &ignored) && found->id == message->id) {
            return g_strdup(names[i]);
        }
    }
    return g_strdup_printf("0x%X", (unsigned)message->id);
}

char *source_in_map(const struct dbc_set *dbcs, struct dbc_place place)
{
    if (place.message == NULL) {
        return value_in_map(place.signal->short_name);
    }
    g_autofree char *message = message_in_map(dbcs, place.message);

    return g_strdup_printf("%s.%s", message, signal_in_map(place.signal));
}

char *value_in_map(const char *text)
{
    g_autofree char *shown = g_strdup(text);

    defuse_for_terminal(shown);
    if (strcmp(g_strstrip(shown), text) != 0 || strpbrk(text, "\"\n") != NULL ||
        strlen(text) > INI_LINE_BYTES_MAX - KEY_BYTES_MAX) {
        return NULL;
    }
    return g_strdup_printf(strpbrk(text, ";#,'") != NULL ? "\"%s\"" : "%s", text);
}
