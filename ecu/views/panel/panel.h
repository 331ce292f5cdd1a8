/* The live panel: one page and its JSON API, served from the bench's own loop. */
#pragma once

#include "bench/bench.h"
#include "views/panel/server.h"

/* Listens on [HOST:]PORT, and prints "panel on URL" to standard error. NULL after a problem. */
struct http_server *panel_open(const char *address, struct bench *bench, struct problem *problem);
