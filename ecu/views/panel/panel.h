/* The live panel: one page and its JSON API, served from the bench's own loop. */
#pragma once

#include "bench/bench.h"

struct panel;

/* Listens on [HOST:]PORT, and prints "panel on URL" to standard error. NULL after a problem. */
struct panel *panel_open(const char *address, struct bench *bench, struct problem *problem);

/* Before the port closes. It takes NULL too. */
void panel_close(struct panel *panel);
