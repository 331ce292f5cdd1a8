#include "setup/setup.h"

#include <glib.h>
#include <stdlib.h>

#include "base/assignment.h"
#include "base/file.h"
#include "base/ini.h"
#include "setup/a2l.h"
#include "setup/map/input_signal.h"
#include "setup/map/table_builder.h"
#include "setup/node_fault.h"
#include "setup/profile/parse.h"

static bool load_vehicle(struct setup *setup, const struct setup_request *request,
                         struct problem *problem)
{
    const char *name = request->profile != NULL ? request->profile : FANECU_DEFAULT_PROFILE;
    g_autofree char *text =
        load_builtin_or_file("profiles", "profile", name, INI_FILE_BYTES_MAX, problem);

    return text != NULL && vehicle_parse(name, text, request->settings, &setup->vehicle,
                                         &setup->node.profile, problem);
}

static bool add_fault(const struct node_setup *node, const char *text, struct fault *faults,
                      size_t count, struct problem *problem)
{
    struct assignment assignment;
    struct fault fault;

    if (!parse_assignment(text, "--fault PART=FAULT", &assignment, problem)) {
        return false;
    }
    if (!parse_node_fault(node, assignment.key, assignment.value, &fault, problem)) {
        return fail(problem, "--fault: %s", problem->text);
    }
    for (size_t i = 0; i < count; i++) {
        if (same_target(&faults[i], &fault)) {
            return fail(problem, "--fault: a part has one fault at a time; keep one for \"%s\"",
                        assignment.key);
        }
    }
    faults[count] = fault;
    return true;
}

/* A log may pause wherever its scan tool did, but a running engine goes on heating. */
static void watch_polled_coolant(struct node_setup *node)
{
    struct feed *feed = &node->feeds[INPUT_COOLANT_TEMP];

    if (feed->source == SOURCE_SIGNAL && feed->timeout_us == NEVER_US &&
        input_row(&node->table, INPUT_COOLANT_TEMP).message->is_obd_reply) {
        feed->timeout_us = PATIENT_COOLANT_TIMEOUT_US;
    }
}

static bool load(struct setup *setup, const struct setup_request *request, struct problem *problem)
{
    if (!load_vehicle(setup, request, problem) ||
        !bindings_load(&request->binding, &setup->vehicle, &setup->bindings, &setup->node,
                       problem)) {
        return false;
    }
    if (request->is_live) {
        watch_polled_coolant(&setup->node);
    }
    for (size_t input = 0; input < INPUTS_MAX && request->no_timeouts; input++) {
        setup->node.feeds[input].timeout_us = NEVER_US;
    }
    struct fault *faults = g_new(struct fault, request->faults.count);

    setup->faults = (struct fault_list){faults, request->faults.count};
    for (size_t i = 0; i < request->faults.count; i++) {
        if (!add_fault(&setup->node, request->faults.items[i], faults, i, problem)) {
            return false;
        }
    }
    setup->node.diag.enabled = !request->no_diag && !setup->bindings.map.turns_diag_off;
    setup->node.j1939.enabled = setup->bindings.map.turns_j1939_on;
    setup->node.xcp.enabled = request->xcp;
    return settings_apply(&setup->settings, &setup->vehicle, &setup->node, request->settings,
                          problem);
}

struct setup *setup_load(const struct setup_request *request, struct problem *problem)
{
    struct setup *setup = g_malloc0(sizeof *setup);

    if (!load(setup, request, problem)) {
        setup_free(setup);
        return NULL;
    }
    leave_diagnostics_to_their_node(&setup->bindings, &setup->node);
    fit_restbus_cycles(&setup->node);
    if (request->xcp) {
        setup->node.xcp.a2l = a2l_text(&setup->node, &setup->vehicle);
    }
    return setup;
}

void setup_free(struct setup *setup)
{
    if (setup != NULL) {
        bindings_free(&setup->bindings, &setup->node);
        vehicle_free(&setup->vehicle);
        g_free((void *)setup->faults.items);
        g_free((void *)setup->node.xcp.a2l);
        free(setup);
    }
}
