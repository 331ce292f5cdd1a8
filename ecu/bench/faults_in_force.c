#include "bench/faults_in_force.h"

#include "setup/node_fault.h"

static void add(GArray *faults, const char *name, struct fault fault, bool injected)
{
    if (fault.kind != FAULT_NONE || fault.misbehaviour.kind != TX_HEALTHY) {
        g_array_append_vals(faults, &(struct fault_in_force){name, fault, injected}, 1);
    }
}

static void add_parts(GArray *faults, const struct node *node)
{
    const struct circuit_state *state = &node->harness.circuit;

    for (uint8_t part = 0; part < state->circuit->part_count; part++) {
        bool blown = state->faults[part] == FAULT_NONE && (state->blown & part_bit(part)) != 0;

        add(faults, state->circuit->parts[part].name,
            (struct fault){TARGET_PART, part, .kind = blown ? FAULT_OPEN : state->faults[part],
                           .skew_degc = node->harness.coolant_skew_degc},
            !blown);
    }
}

GArray *faults_in_force(const struct bench *bench)
{
    const struct node *node = bench->node; /* NULL beside a device under test */
    const struct message_table *table = &bench->restbus.table;
    GArray *faults = g_array_new(false, false, sizeof(struct fault_in_force));

    if (node != NULL) {
        add_parts(faults, node);
    }
    for (uint16_t message = 0; message < table->message_count; message++) {
        bool by_restbus = table->messages[message].transmitter == SENT_BY_RESTBUS;

        if (by_restbus || node != NULL) {
            const struct tx_scheduler *tx = by_restbus ? &bench->restbus.tx : &node->tx;

            add(faults, table->messages[message].name,
                (struct fault){TARGET_MESSAGE, .message = message,
                               .misbehaviour = tx->messages[message].fault},
                true);
        }
    }
    if (node != NULL ? node->unpowered : bench->program_unpowered) {
        struct fault unpowered = {TARGET_ECU, .kind = FAULT_OPEN};

        add(faults, fault_target_name(&bench->setup->node, &unpowered), unpowered, true);
    }
    return faults;
}
