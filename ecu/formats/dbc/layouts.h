/* Ties each multiplexed signal to its multiplexor, and notes the layouts that cannot work. Private
 * to formats/dbc. */
#pragma once

#include "formats/dbc/dbc.h"

void settle_layouts(struct dbc *dbc, struct dbc_message *message);
