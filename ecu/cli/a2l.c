#include <stdio.h>

#include "options/shared_options.h"

static enum exit_status a2l(const struct arguments *arguments, struct problem *problem)
{
    if (option_given(arguments, &option_json)) {
        fail(problem, "A2L is no JSON; \"fanecu check --json\" lists the calibrations as JSON");
        return EXIT_BAD_INPUT;
    }
    struct setup_request request = setup_request_from(arguments);

    request.xcp = true;
    struct setup *setup = setup_load(&request, problem);
    bool done = setup != NULL;

    if (done) {
        fputs(setup->node.xcp.a2l, stdout);
    }
    setup_free(setup);
    return exit_status_of(done, problem);
}

const struct command command_a2l = {
    .name = "a2l",
    .summary = "Print the A2L file that an XCP master needs for a node with --xcp",
    .details = "Give it the node's own --profile and --set options.\n",
    .examples = "  fanecu a2l > " FANECU_DEFAULT_PROFILE ".a2l\n"
                "  fanecu a2l --profile my-car.ini --set xcp.request_id=6F0 > my-car.a2l\n",
    .builds_node = true,
    .run = a2l,
};
