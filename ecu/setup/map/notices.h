/* Tells of the choices that the node makes by itself as it receives, and of what it leaves
 * unchecked. */
#pragma once

#include "setup/map/bindings.h"

/* One sentence, with what to do about it. The caller frees it. */
char *notice_text(const struct node_setup *setup, const struct rx_notice *notice);

/* Of each message whose counter or checksum a map names, but which only a scenario could use. */
void notice_unused_protection(const struct bindings *bindings, const struct node_setup *node);
