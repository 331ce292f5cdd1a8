/* Many cars send the key as off or on. Taken as it is, their 1 would be "accessory". */
#pragma once

#include "setup/map/signal_row.h"

/* Makes the row of Ignition read 1 as run, if the signal has no other way to say run, or if its
 * value table calls 1 so. A map that converts the signal has the last word. */
void take_one_as_run(const struct signal_binding *binding, struct com_signal *row);
