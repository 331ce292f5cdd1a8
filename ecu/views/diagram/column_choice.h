#pragma once

#include "views/diagram/grid.h"

/* Gives a column to each part that has its nets and their levels. It seeks the fewest crossings,
 * then short lines and few columns, then the profile's order. */
void choose_columns(struct layout *layout, const struct circuit *circuit);
