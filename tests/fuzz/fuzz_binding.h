/* Binds a DBC file and a map that a fuzzer holds as text, and runs frames through the result. */
#pragma once

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "setup/setup.h"

/* The caller frees the path, and closes the descriptor. */
static inline char *path_of_text(const char *text, int *descriptor)
{
    *descriptor = memfd_create("text", 0);
    g_assert(write(*descriptor, text, strlen(text)) == (ssize_t)strlen(text));
    return g_strdup_printf("/proc/self/fd/%d", *descriptor);
}

static inline void run_binding(struct binding_request binding)
{
    static struct node node;
    struct problem problem;
    struct setup *setup = setup_load(&(struct setup_request){.binding = binding}, &problem);

    if (setup == NULL) {
        return;
    }
    g_autofree void *storage = g_malloc(node_storage_bytes(&setup->node));

    node_start(&node, &setup->node, storage, NULL);
    for (size_t i = 0; i < setup->node.table.message_count; i++) {
        node_receive(&node, (int64_t)i, &setup->node.table.messages[i].start);
    }
    node_advance(&node, 10 * US_PER_MS);
    setup_free(setup);
}
