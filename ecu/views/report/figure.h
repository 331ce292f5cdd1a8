/* The plots of one run: which strips it gets, in which order, with their captions. */
#pragma once

#include <stdio.h>

#include "setup/setup.h"
#include "views/report/history.h"

void write_figure(FILE *stream, const struct history *history, const struct setup *setup);
