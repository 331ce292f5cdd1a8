#include "setup/map/notices.h"

#include "setup/map/message_rules.h"
#include "setup/map/table_builder.h"

char *notice_text(const struct node_setup *setup, const struct rx_notice *notice)
{
    unsigned taken = notice->taken;
    unsigned other = notice->other;

    if (notice->kind == NOTICE_OTHER_ADDRESS) {
        return g_strdup_printf("no OBD-II reply has come from %X, so %X is taken as the engine",
                               other, taken);
    }
    if (notice->kind == NOTICE_UNKNOWN_PID) {
        return g_strdup_printf("the length of PID %02X is not known, so PIDs behind it in the same "
                               "reply are not read; poll it last, or alone",
                               taken);
    }
    const char *name = setup->profile.inputs[notice->slot].name;
    const struct com_message *message = input_row(&setup->table, notice->slot).message;
    g_autofree char *cure =
        g_strdup_printf("; to choose, write in a map: [%s] j1939_source = 0x%02X", name, taken);

    return g_strdup_printf("%s comes from two sources, %02X and %02X; %s%s", name, taken, other,
                           input_row(&setup->table, notice->slot).signal->merges_sources
                               ? "their readings are mixed"
                               : "the first is followed until it falls silent",
                           message->j1939 ? cure : "");
}

void notice_unused_protection(const struct bindings *bindings, const struct node_setup *node)
{
    for (guint i = 0; i < bindings->message_rules->len; i++) {
        const struct message_rule *rule =
            &g_array_index(bindings->message_rules, struct message_rule, i);

        if (is_protected(&rule->protection) &&
            table_entry_for(&node->table, SENT_BY_NODE, rule->message) == NULL &&
            table_entry_for(&node->table, SENT_BY_RESTBUS, rule->message) == NULL) {
            tell_user(
                "%s:%ld: notice: %s feeds no input and has no output, so only a scenario checks "
                "or fills in its counter and checksum",
                bindings->map.name, rule->keys->first->line, rule->message->name);
        }
    }
}
