/* Binding by name, for DBC files that declare our node: the built-in one, and edited copies. */
#pragma once

#include "core/node/node.h"
#include "setup/map/message_rules.h"

#define OWN_NODE "FanEcu"

enum {
    OWN_MESSAGES_MAX = 8,
};

/* A percentage may be rounded to a signal's steps. */
static inline bool is_percentage(const struct output_info *info)
{
    return info->max == 100;
}

/* Adds the built-in file to the set. */
bool load_own_dbc(struct dbc_set *dbcs, struct problem *problem);

bool declares_own_node(const struct dbc *dbc);

/* The node is its sender. */
bool is_own_output(const struct dbc_message *message);

/* Leaves the place empty if no such file has a signal of the input's name. */
bool find_own_input(const struct dbc_set *dbcs, const char *name, struct dbc_place *place,
                    struct problem *problem);

/* Fails on a signal that the node is said to receive, but that nothing binds: most likely a slip
 * of the pen. `chosen` has the signals that a map or an option named. */
bool check_own_inputs(const struct dbc *dbc, const struct profile *profile,
                      const struct dbc_place chosen[INPUTS_MAX], const GArray *message_rules,
                      struct problem *problem);

/* FanCommand or FanDiagnostics, with the node as its sender. */
bool is_builtin_frame(const struct dbc_message *message);

/* Says so if a message that feeds an input has a counter or CRC that nothing checks. */
void notice_unchecked_protection(const struct dbc_message *message);

/* Binds the signals of a message that the node sends by their names. The rule's counter and
 * checksum stand, and so do the `chosen` signals, which a map or an option binds; where there are
 * any, a name that means nothing is no mistake. */
bool bind_own_message(const struct dbc_set *dbcs, const struct message_rule *rule,
                      const GPtrArray *chosen, struct com_message *out, struct problem *problem);
