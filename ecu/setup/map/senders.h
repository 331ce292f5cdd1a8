/* Which messages are sent whole, because the DBC gives them to a node that we play, or because a
 * map says send = yes. */
#pragma once

#include "base/list.h"
#include "setup/map/message_rules.h"

/* Each is a list of the DBC's nodes, or NULL. */
struct senders {
    char *ecu;   /* our node stands in for these */
    char *peers; /* the restbus plays these, around an ECU */
    bool map_is_of_ecu;
};

enum sending {
    SENDING_UNSAID,
    SENDING_FORBIDDEN,
    SENDING_LACKS_CYCLE,
    SENDING_AS_ECU,
    SENDING_AS_PEER,
};

/* `nodes` replace the map's, unless they are `peers`. Fails on a node that sends nothing. */
bool senders_choose(struct senders *senders, const struct dbc_set *dbcs, const struct map *map,
                    struct text_list nodes, bool peers, struct problem *problem);
void senders_free(struct senders *senders);

enum sending sending_of(const struct senders *senders, const struct message_rule *rule);

/* Whether the DBC gives the message to one of a list of nodes, which may be NULL. */
bool is_sent_by(const struct dbc_message *message, const char *nodes);

/* Fails unless the files give each node of the list a message. */
bool check_nodes(const struct dbc_set *dbcs, const char *nodes, struct problem *problem);

/* "A, B"; NULL for none. The caller frees it. */
char *join_nodes(struct text_list nodes);
