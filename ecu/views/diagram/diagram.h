/* A vehicle's wiring diagram as SVG, at rest: key off and engine cold.
 * Each part is a <g class="part" data-part="NAME">. Each net is a <g class="net" data-net="NAME">,
 * with a <line data-part="NAME"> from the terminal of each part on it. */
#pragma once

#include <stdio.h>

#include "setup/setup.h"

enum diagram_form {
    DIAGRAM_ALONE,  /* with its title, its key and its styles */
    DIAGRAM_IN_PAGE /* which brings diagram.css */
};

void diagram_print(FILE *stream, const struct setup *setup, enum diagram_form form);
