#include "setup/map/senders.h"

#include "base/names.h"

#define NO_SENDER "Vector__XXX"

static GStrv split_nodes(const char *nodes)
{
    return g_strsplit_set(nodes != NULL ? nodes : "", " \t\n,;:", -1);
}

bool is_sent_by(const struct dbc_message *message, const char *nodes)
{
    g_auto(GStrv) names = split_nodes(nodes);

    for (char **name = names; *name != NULL; name++) {
        if (**name != '\0' &&
            (dbc_lists_node(message->sender, *name) ||
             (message->more_senders != NULL && dbc_lists_node(message->more_senders, *name)))) {
            return true;
        }
    }
    return false;
}

static void offer_nodes(struct nearest *nearest, GHashTable *offered, const char *nodes)
{
    g_auto(GStrv) names = split_nodes(nodes);

    for (char **name = names; *name != NULL; name++) {
        if (**name != '\0' && !names_match(*name, NO_SENDER) &&
            g_hash_table_add(offered, g_strdup(*name))) {
            nearest_offer(nearest, *name);
        }
    }
}

static bool check_node(const struct dbc_set *dbcs, const char *node, struct problem *problem)
{
    g_autoptr(GHashTable) offered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct nearest nearest = nearest_to(node);

    for (size_t i = 0; i < dbcs->message_count; i++) {
        if (is_sent_by(dbcs->messages[i], node)) {
            return true;
        }
        offer_nodes(&nearest, offered, dbcs->messages[i]->sender);
        offer_nodes(&nearest, offered, dbcs->messages[i]->more_senders);
    }
    return fail(problem, "the DBC gives no message to a node \"%s\"%s", node,
                *nearest_hint(&nearest) != '\0'
                    ? nearest_hint(&nearest)
                    : "; name a sender of its BO_ lines, or in a map write [MESSAGE] send = yes");
}

bool check_nodes(const struct dbc_set *dbcs, const char *nodes, struct problem *problem)
{
    g_auto(GStrv) names = split_nodes(nodes);
    size_t count = 0;

    for (char **name = names; *name != NULL; name++) {
        if (**name != '\0' && !check_node(dbcs, *name, problem)) {
            return false;
        }
        count += **name != '\0';
    }
    return nodes == NULL || count > 0 || fail(problem, "give the name of a node of the DBC");
}

char *join_nodes(struct text_list nodes)
{
    GString *list = g_string_new(NULL);

    for (size_t i = 0; i < nodes.count; i++) {
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", nodes.items[i]);
    }
    return g_string_free(list, nodes.count == 0);
}

bool senders_choose(struct senders *senders, const struct dbc_set *dbcs, const struct map *map,
                    struct text_list nodes, bool peers, struct problem *problem)
{
    const struct ini_entry *entry = map->settings[MAP_NODE];
    char *given = join_nodes(nodes);

    *senders = (struct senders){.ecu = peers ? NULL : given, .peers = peers ? given : NULL};
    if (!check_nodes(dbcs, given, problem)) {
        return fail_in(problem, "--node", 0);
    }
    if (entry == NULL || senders->ecu != NULL) {
        senders->map_is_of_ecu = senders->peers == NULL || map->outputs.rules.length > 0;
        return true;
    }
    senders->ecu = g_strdup(entry->value);
    senders->map_is_of_ecu =
        senders->peers == NULL || !dbc_lists_node(senders->peers, entry->value);
    return check_nodes(dbcs, senders->ecu, problem) || fail_in(problem, map->name, entry->line);
}

void senders_free(struct senders *senders)
{
    g_clear_pointer(&senders->ecu, g_free);
    g_clear_pointer(&senders->peers, g_free);
}

enum sending sending_of(const struct senders *senders, const struct message_rule *rule)
{
    const struct map_rule *keys = rule->keys;
    bool is_peers = is_sent_by(rule->message, senders->peers);
    bool is_ecus = is_sent_by(rule->message, senders->ecu);

    if (keys->given[MAP_SEND] != NULL && keys->numbers[MAP_SEND] == 0) {
        return SENDING_FORBIDDEN;
    }
    if (keys->given[MAP_SEND] != NULL) {
        return is_peers || !senders->map_is_of_ecu ? SENDING_AS_PEER : SENDING_AS_ECU;
    }
    if (!is_peers && !is_ecus) {
        return SENDING_UNSAID;
    }
    if (keys->given[MAP_CYCLE] == NULL && rule->message->cycle_us == 0) {
        return SENDING_LACKS_CYCLE;
    }
    return is_peers ? SENDING_AS_PEER : SENDING_AS_ECU;
}
