#include "views/diagram/diagram.h"

#include "options/shared_options.h"

static enum exit_status diagram(const struct arguments *arguments, struct problem *problem)
{
    if (option_given(arguments, &option_json)) {
        fail(problem, "a diagram is SVG; \"fanecu check --json\" lists the parts as JSON");
        return EXIT_BAD_INPUT;
    }
    const struct setup_request request = setup_request_from(arguments);
    struct setup *setup = setup_load(&request, problem);
    bool done = setup != NULL;

    if (done) {
        diagram_print(stdout, setup, DIAGRAM_ALONE);
    }
    setup_free(setup);
    return exit_status_of(done, problem);
}

const struct command command_diagram = {
    .name = "diagram",
    .summary = "Print a vehicle's wiring diagram, as SVG",
    .examples = "  fanecu diagram > wiring.svg\n"
                "  fanecu diagram --profile my-car.ini > my-car.svg\n",
    .builds_node = true,
    .run = diagram,
};
