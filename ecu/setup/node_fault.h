/* Any fault of a node by name: "Fan fuse" = "blown", "FanCommand" = "bad-checksum", "ECU" =
 * "unpowered". "ok" repairs each. A part's name goes before any other. */
#pragma once

#include "base/problem.h"
#include "core/node/node.h"

bool parse_node_fault(const struct node_setup *node, const char *name, const char *how,
                      struct fault *fault, struct problem *problem);

/* The two texts that give the fault again; a skew's number is left out. */
const char *fault_target_name(const struct node_setup *node, const struct fault *fault);
const char *node_fault_word(const struct node_setup *node, const struct fault *fault);
