/* Words for the choices that the node makes by itself as it receives. */
#pragma once

#include "core/node/node.h"

/* One sentence, with what to do about it. The caller frees it. */
char *notice_text(const struct node_setup *setup, const struct rx_notice *notice);
