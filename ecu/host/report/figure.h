/* The plots of one run: which strips it gets, in which order, with their captions. */
#pragma once

#include <stdio.h>

#include "host/config/setup.h"
#include "host/report/history.h"

void write_figure(FILE *stream, const struct history *history, const struct setup *setup);
