/* The scenarios that a command line names, all read and checked before any of them runs. */
#pragma once

#include "scenario/scenario.h"

struct suite {
    struct scenario **scenarios;
    size_t count;
};

/* A folder stands for each *.scenario below it, in the order of their names. The user is told of
 * every bad file, not only of the first. Free the suite after a problem too. */
bool suite_load(struct text_list paths, const struct scenario_request *request, struct suite *suite,
                struct problem *problem);
void suite_free(struct suite *suite);
