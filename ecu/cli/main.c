#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/names.h"
#include "base/replacement.h"
#include "options/arguments.h"

extern const struct command command_a2l;
extern const struct command command_check;
extern const struct command command_codes;
extern const struct command command_decode;
extern const struct command command_demo;
extern const struct command command_diagram;
extern const struct command command_replay;
extern const struct command command_run;
extern const struct command command_send;
extern const struct command command_show;
extern const struct command command_test;
extern const struct command command_verify;

static const struct command *const commands[] = {
    &command_run,    &command_send,    &command_codes,  &command_demo,
    &command_replay, &command_test,    &command_verify, &command_check,
    &command_decode, &command_diagram, &command_a2l,    &command_show,
};

static void print_overview(FILE *stream)
{
    fputs("fanecu: a cooling-fan ECU on the CAN bus\n\n"
          "Usage: fanecu COMMAND [OPTION...]\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        fprintf(stream, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\nExamples:\n"
          "  fanecu demo\n"
          "  fanecu run vcan0 --profile my-car.ini\n"
          "  fanecu replay --help\n\n"
          "Exit status: 0 done, 1 a test failed, 2 bad usage or input, "
          "3 the bus or the disk failed.\n",
          stream);
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static enum exit_status run_command(const struct command *command, char **words,
                                    struct problem *problem)
{
    for (char **word = words; *word != NULL && strcmp(*word, "--") != 0; word++) {
        if (asks_for_help(*word)) {
            print_command_help(command);
            return EXIT_DONE;
        }
    }
    struct arguments *arguments = arguments_parse(command, words, problem);

    if (arguments == NULL) {
        return EXIT_BAD_INPUT;
    }
    enum exit_status status = command->run(arguments, problem);

    arguments_free(arguments);
    return status;
}

static enum exit_status dispatch(char **words, struct problem *problem)
{
    struct nearest nearest = nearest_to(words[0]);

    if (asks_for_help(words[0])) {
        print_overview(stdout);
        return EXIT_DONE;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("fanecu " FANECU_VERSION);
        return EXIT_DONE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(words[0], commands[i]->name) == 0) {
            return run_command(commands[i], words + 1, problem);
        }
        nearest_offer(&nearest, commands[i]->name);
    }
    fail(problem, "no command \"%s\"%s (see \"fanecu --help\")", words[0],
         words[0][0] == '-' ? "; options come after the command" : nearest_hint(&nearest));
    return EXIT_BAD_INPUT;
}

/* Or the next file that is opened would take the number, and get what is meant for the stream.
 * Each is opened the wrong way round, so that using it still fails. */
static void occupy_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0) {
            (void)open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

/* It may go unread: its reader has left, or it was closed because a file takes the results. */
static bool flush_stdout(struct problem *problem)
{
    bool closed = (fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) == O_RDONLY;

    return (fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE ||
           (closed && replacements_are_waiting()) ||
           fail_outside(problem, "cannot write to standard output: %s",
                        strerror(closed ? EBADF : errno));
}

int main(int argc, char **argv)
{
    struct problem problem = {0};

    if (argc < 2) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    occupy_closed_streams();
    replacements_discard_if_killed();

    enum exit_status status = dispatch(argv + 1, &problem);

    if (status < EXIT_BAD_INPUT && !(flush_stdout(&problem) && replacements_commit(&problem))) {
        status = exit_status_of(false, &problem);
    }
    replacements_discard();
    if (status >= EXIT_BAD_INPUT) {
        fflush(stdout);
        tell_user("%s", problem.text);
    }
    return (int)status;
}
