/* Turns a DBC message, and what a map's [MESSAGE] section says about it, into an entry of the
 * message table. */
#pragma once

#include "core/com/table.h"
#include "formats/dbc/set.h"
#include "setup/map/map.h"

#define DEFAULT_CYCLE_US (100 * US_PER_MS)

struct message_rule {
    const struct dbc_message *message;
    const struct map_rule *keys;
    struct protection protection;
    const struct dbc_signal *counter; /* NULL if it names none */
    const struct dbc_signal *checksum;
};

/* Checks one section. The map and the files must outlive the rule. */
bool message_rule_read(const struct dbc_message *message, const struct map *map,
                       const struct map_rule *keys, struct message_rule *rule,
                       struct problem *problem);

/* Of an array of rules. A message with no section gets one that says nothing. */
struct message_rule message_rule_for(const GArray *rules, const struct dbc_message *message);

/* With no signals, and with a cycle of 0 if nothing gives one. `source` is the section whose
 * j1939_source counts, if it has that key; else the message's own does. */
struct com_message describe_message(const struct dbc_set *dbcs, const struct message_rule *rule,
                                    enum transmitter transmitter, const struct map_rule *source);

/* The same for a message that is sent whole. */
struct com_message describe_played_message(const struct dbc_set *dbcs,
                                           const struct message_rule *rule,
                                           enum transmitter transmitter);

/* Fails on a key that only J1939 has, in the section for another message. */
bool check_j1939_keys(const struct dbc_message *message, const char *map_name,
                      const struct map_rule *keys, struct problem *problem);

/* Whether a bus can carry the message as it is described. */
bool check_sendable(const struct dbc_message *message, const struct com_message *described,
                    struct problem *problem);

/* A counter that adds 1, and wraps at its own size. */
void set_plain_counter(struct protection *protection, const struct signal_layout *layout);

/* The same within the signal's range in the DBC, and that of the scheme, which may be NULL. */
void set_usual_counter(struct protection *protection, const struct dbc_signal *signal,
                       const struct scheme *scheme);

/* It fills one half of a byte. */
bool is_nibble(const struct signal_layout *layout);

bool fills_whole_bytes(const struct signal_layout *layout);
bool layouts_overlap(const struct signal_layout *one, const struct signal_layout *other);
