/* The live panel: one page and its JSON API, served from the live node's own loop. */
#pragma once

#include "bench/drive.h"
#include "bench/live.h"

/* All of it must outlive the panel. */
struct panel_subject {
    struct live *live;
    const struct setup *setup;
    struct car *car; /* these two are NULL where there is no simulated car */
    struct drive *drive;
};

struct panel;

/* Listens on [HOST:]PORT, and prints "panel on URL" to standard error. NULL after a problem. */
struct panel *panel_open(const char *address, struct panel_subject subject,
                         struct problem *problem);

/* Before live_free. It takes NULL too. */
void panel_close(struct panel *panel);
