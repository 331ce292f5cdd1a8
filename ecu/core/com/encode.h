/* Writes an input into a frame's data: the inverse of input_binding_read. */
#pragma once

#include "core/com/input_binding.h"

/* Sets the multiplexors so that the frame holds the input, and tells whether they do. */
void encode_page(const struct input_binding *binding, uint8_t *data);
bool page_holds(const struct input_binding *binding, const uint8_t *data);

/* The nearest value that the signal holds, marked as valid. */
void encode_value(const struct input_binding *binding, double value, uint8_t *data);

/* The best way that the signal has to say "no value": not available, else marked as invalid, else
 * out of range, else the value that the node assumes without it. */
void encode_missing(const struct input_binding *binding, enum input input, uint8_t *data);

/* What the node reads when encode_value has written the value. */
double encoded_value(const struct input_binding *binding, double value);

/* Whether the signal holds the value, to within half of its step. A state must be exact. */
bool can_encode(const struct input_binding *binding, enum input input, double value);
