#include "scenario/faults_in_force.h"

#include "setup/node_fault.h"

static void add_fault(GPtrArray *items, const struct node_setup *node, struct fault fault)
{
    g_autofree char *how = fault_text(node, &fault);

    g_ptr_array_add(items, g_strdup_printf("%s = %s", fault_target_name(node, &fault), how));
}

static void add_wiring(GPtrArray *items, const struct node *node)
{
    const struct circuit_state *state = &node->harness.circuit;
    const struct circuit *circuit = state->circuit;

    for (uint8_t part = 0; part < circuit->part_count; part++) {
        const struct part *wired = &circuit->parts[part];

        if (state->faults[part] != FAULT_NONE) {
            add_fault(items, node->setup,
                      (struct fault){.part = part,
                                     .kind = state->faults[part],
                                     .skew_degc = node->harness.coolant_skew_degc});
        } else if ((state->blown & part_bit(part)) != 0) {
            g_ptr_array_add(items, g_strdup_printf("%s blown by a short", wired->name));
        }
        if ((state->unplugged & part_bit(part)) != 0 && !is_contact(wired)) {
            g_ptr_array_add(items, g_strdup_printf("%s unplugged", wired->name));
        }
    }
    for (const struct jumper *each = state->jumpers; each < state->jumpers + state->jumper_count;
         each++) {
        g_ptr_array_add(items, g_strdup_printf("%sjumper %s to %s", each->blown ? "blown " : "",
                                               circuit->net_names[each->from],
                                               circuit->net_names[each->to]));
    }
}

static void add_messages(GPtrArray *items, const struct node_setup *node,
                         const struct tx_scheduler *tx)
{
    for (uint8_t message = 0; message < tx->table->message_count; message++) {
        if (tx->faults[message] != TX_HEALTHY &&
            tx->table->messages[message].transmitter == tx->transmitter) {
            add_fault(items, node,
                      (struct fault){TARGET_MESSAGE, message, .misbehaviour = tx->faults[message]});
        }
    }
}

char *describe_faults(const struct bench *bench)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    const struct node *node = bench->node;

    if (node != NULL) {
        if (node->unpowered) {
            add_fault(items, node->setup, (struct fault){TARGET_ECU, .kind = FAULT_OPEN});
        }
        add_wiring(items, node);
        add_messages(items, node->setup, &node->tx);
    }
    add_messages(items, &bench->restbus_table->node, &bench->restbus);
    g_ptr_array_add(items, NULL);
    return g_strjoinv(", ", (char **)items->pdata);
}
