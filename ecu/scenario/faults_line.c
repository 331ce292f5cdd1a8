#include "scenario/faults_line.h"

#include "bench/faults_in_force.h"

static void add_faults(GPtrArray *items, const struct bench *bench)
{
    const struct node_setup *node = &bench->setup->node;
    g_autoptr(GArray) faults = faults_in_force(bench);

    for (size_t i = 0; i < faults->len; i++) {
        const struct fault_in_force *each = &g_array_index(faults, struct fault_in_force, i);
        g_autofree char *how = fault_text(node, &each->fault);

        g_ptr_array_add(items, each->injected ? g_strdup_printf("%s = %s", each->name, how)
                                              : g_strdup_printf("%s blown by a short", each->name));
    }
}

static void add_plugs_and_jumpers(GPtrArray *items, const struct circuit_state *state)
{
    const struct circuit *circuit = state->circuit;

    for (uint8_t part = 0; part < circuit->part_count; part++) {
        const struct part *wired = &circuit->parts[part];

        if ((state->unplugged & part_bit(part)) != 0 && !is_piece(wired)) {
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

char *describe_faults(const struct bench *bench)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);

    add_faults(items, bench);
    if (bench->node != NULL) {
        add_plugs_and_jumpers(items, &bench->node->harness.circuit);
    }
    g_ptr_array_add(items, NULL);
    return g_strjoinv(", ", (char **)items->pdata);
}
