/* What a message holds where nothing is bound and a map gives no payload. */
#pragma once

#include "core/com/table.h"
#include "formats/dbc/dbc.h"

/* Fills in the start frame and the pages' defaults. Each signal has its GenSigStartValue, or in
 * J1939 all ones. A multiplexor for which that is no page has its lowest page. */
void set_start_values(const struct dbc_message *dbc_message, struct com_message *message);

/* Fails on a start value that its signal cannot hold, unless a row takes its place. */
bool check_start_values(const struct dbc_message *dbc_message, const struct com_message *message,
                        struct problem *problem);
