/* Threads that work beside the event loop. */
#pragma once

#include <glib.h>

/* The thread takes no signal: the loop's are not for it, and a closed pipe or a file size limit
 * must give it an error, not end the program. */
GThread *start_worker(const char *name, GThreadFunc work, void *context);
