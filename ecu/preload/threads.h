#pragma once

/* Has the calling thread give up its seat when it ends. */
void watch_thread_end(void);
