/* Two processes hand a futex back and forth: the least that a switch to a program and back costs.
 * Usage: round_trip COUNT */
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    atomic_int *turn =
        mmap(NULL, sizeof *turn, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    int me = fork() == 0;

    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--) {
        while (*turn != me) {
            syscall(SYS_futex, turn, FUTEX_WAIT, !me, NULL);
        }
        *turn = !me;
        syscall(SYS_futex, turn, FUTEX_WAKE, 1);
    }
    wait(NULL);
    return EXIT_SUCCESS;
}
