#include "replay/logged_faults.h"

static void note_fault(struct logged_faults *logged, uint8_t source, struct dm_code code,
                       int64_t time_us)
{
    gpointer name =
        GUINT_TO_POINTER((code.fault.spn * (FMI_MAX + 1) + code.fault.fmi) << 8 | source);
    struct logged_fault *fault = g_hash_table_lookup(logged->by_name, name);

    logged->has_faults[source] = true;
    if (fault == NULL && logged->faults->len == LOGGED_FAULTS_MAX) {
        logged->is_full = true;
        return;
    }
    if (fault == NULL) {
        fault = g_memdup2(&(struct logged_fault){source, .first_us = time_us}, sizeof *fault);
        g_ptr_array_add(logged->faults, fault);
        g_hash_table_insert(logged->by_name, name, fault);
    }
    fault->code = code;
    fault->last_us = time_us;
}

void logged_faults_take(struct logged_faults *logged, const struct group *group, int64_t time_us)
{
    struct dm_list list;

    if (group->pgn != PGN_DM1 || !dm_list_read(group->data, &list)) {
        return;
    }
    if (logged->faults == NULL) {
        logged->faults = g_ptr_array_new_with_free_func(g_free);
        logged->by_name = g_hash_table_new(NULL, NULL);
    }
    logged->sends_dm1[group->source] = true;
    for (struct dm_code code; dm_list_next(&list, &code);) {
        note_fault(logged, group->source, code, time_us);
    }
}

void logged_faults_clear(struct logged_faults *logged)
{
    g_clear_pointer(&logged->faults, g_ptr_array_unref);
    g_clear_pointer(&logged->by_name, g_hash_table_unref);
    group_assembler_clear(&logged->assembler);
}
