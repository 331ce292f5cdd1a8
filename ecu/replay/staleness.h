/* When a reading no longer says anything of the present. */
#pragma once

#include "core/node/node.h"

/* Of an input's reading that came at `heard_us`; NEVER_US if it holds until the next. */
int64_t input_stale_us(const struct node_setup *setup, enum input input, int64_t heard_us);

/* The same for a cyclic signal that the node does not read, and that last came `gap_us` before. */
int64_t signal_stale_us(int64_t heard_us, int64_t gap_us);
