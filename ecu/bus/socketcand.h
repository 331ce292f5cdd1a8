/* The raw mode of the socketcand protocol:
 *
 *   server   < hi >                 < ok >            < ok >   < frame 123 23.424242 01F1 >
 *   client          < open can0 >         < rawmode >          < send 123 2 1 f1 >
 *
 * An ID has 29 bits if it has eight digits or needs them. Over 8 bytes make a CAN FD frame. */
#pragma once

#include "bus/protocol.h"

extern const struct protocol protocol_socketcand;
