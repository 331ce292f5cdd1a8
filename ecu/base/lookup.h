/* Finds the node's inputs, outputs and codes by name. A miss suggests the nearest name. */
#pragma once

#include "base/problem.h"
#include "core/control/input.h"
#include "core/control/output.h"
#include "core/dtc/code.h"

bool find_input(const char *name, enum input *input, struct problem *problem);
bool find_output(const char *name, enum output *output, struct problem *problem);
bool find_dtc(const char *name, enum dtc *dtc, struct problem *problem);
