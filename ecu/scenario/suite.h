/* The scenarios that a command line names, all read and checked before any of them runs. */
#pragma once

#include "scenario/scenario.h"

/* A folder stands for each *.scenario below it, in the order of their names. The user is told of
 * every bad file, not only of the first. Returns NULL after a problem. */
GPtrArray *suite_load(struct text_list paths, struct scenario_request *request,
                      struct problem *problem);
