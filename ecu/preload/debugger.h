#pragma once

/* If the bench asks for that, returns only once a debugger has attached to this process. */
void await_debugger(void);
