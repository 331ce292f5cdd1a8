/* The --nvm file, which keeps the fault memory from one run to the next. It is replaced
 * atomically, by a thread of its own, so that neither a power loss nor a slow disk does harm. */
#pragma once

#include "base/problem.h"
#include "core/control/profile.h"
#include "core/dtc/memory.h"

struct nvm;

/* Loads a file that must exist. It takes no lock and writes nothing. The profile gains a row for
 * each stored code that it lacks. */
bool nvm_read(const char *path, struct profile *profile, struct fault_memory *memory,
              struct problem *problem);

/* Locks the file against other nodes and loads it; a missing one is created, as an empty memory.
 * Returns NULL after a problem, with the file left as it was. The profile must outlive it. */
struct nvm *nvm_open(const char *path, struct profile *profile, struct fault_memory *memory,
                     struct problem *problem);

/* Call it after every turn of the node: the memory can change while the status does not. It costs
 * nothing until the memory's revision moves, and never waits for the disk. A write that fails is
 * reported once on standard error, and retried. */
void nvm_save(struct nvm *nvm, const struct fault_memory *memory);

/* Waits for the last save, and returns false if the file could not take it. Accepts NULL. */
bool nvm_close(struct nvm *nvm, struct problem *problem);
