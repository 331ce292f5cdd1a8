/* Splits a command line by a command's table of options, and prints that table as help. */
#pragma once

#include "options/command.h"

/* `words` come after the command's name, and must outlive the result. NULL after a problem. */
struct arguments *arguments_parse(const struct command *command, char **words,
                                  struct problem *problem);
void arguments_free(struct arguments *arguments);

void print_command_help(const struct command *command);
