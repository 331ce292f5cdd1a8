/* What a message holds where nothing is bound and a map gives no payload. */
#pragma once

#include "core/com/table.h"
#include "formats/dbc/search.h"

/* Fills in the start frame and the pages' defaults. Each signal has its GenSigStartValue, or in
 * J1939 all ones. A multiplexor for which that is no page has its lowest page. */
void set_start_values(const struct dbc_message *dbc_message, struct com_message *message);

/* A constant row with the signal's start value. Returns false if the frame has no place for it. */
bool start_row(struct dbc_place place, const struct com_message *message, struct com_signal *row);
