#include "preload/debugger.h"

#include <sys/prctl.h>

#include "preload/baton.h"

/* The bench names the process to the user, sees the debugger come, and clears the futex. */
void await_debugger(void)
{
    struct world_program *program = my_program();

    /* Yama would let only an ancestor attach. */
    if (program->debugger == DEBUGGER_WANTED) {
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
        program->debugger = DEBUGGER_AWAITED;
    }
    for (uint32_t state; (state = program->debugger) != DEBUGGER_NONE;) {
        futex_wait(&program->debugger, state);
    }
}
