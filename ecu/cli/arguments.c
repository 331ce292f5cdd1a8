#include "cli/arguments.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/allocate.h"
#include "base/names.h"
#include "cli/shared_options.h"

enum {
    OPTIONS_MAX = 24,
};

struct given {
    const struct cli_option *option;
    const char **values;
    size_t count;
};

struct arguments {
    struct given operands;
    struct given options[OPTIONS_MAX];
    size_t option_count;
};

static void add_value(struct given *given, const char *value)
{
    given->values = grow_array(given->values, given->count, sizeof *given->values);
    given->values[given->count++] = value;
}

static void accept_options(struct arguments *arguments, const struct cli_option *const *options)
{
    for (; options != NULL && *options != NULL; options++) {
        arguments->options[arguments->option_count++].option = *options;
    }
}

static struct given *find_option(struct arguments *arguments, const struct command *command,
                                 const char *word, struct problem *problem)
{
    char name[64];

    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    struct nearest nearest = nearest_to(name);

    for (size_t i = 0; i < arguments->option_count; i++) {
        if (strcmp(name, arguments->options[i].option->name) == 0) {
            return &arguments->options[i];
        }
        nearest_offer(&nearest, arguments->options[i].option->name);
    }
    fail(problem, "%s has no option %s%s (see \"fanecu %s --help\")", command->name, name,
         nearest_hint(&nearest), command->name);
    return NULL;
}

/* Leaves *words at the last word that it used. */
static bool take_option(struct given *given, char ***words, struct problem *problem)
{
    const struct cli_option *option = given->option;
    const char *equals = strchr(**words, '=');

    if (option->value == NULL) {
        add_value(given, "");
        return equals == NULL || fail(problem, "%s takes no value", option->name);
    }
    const char *value = equals != NULL ? equals + 1 : *++*words;

    if (value == NULL || *value == '\0' || (equals == NULL && strncmp(value, "--", 2) == 0)) {
        return fail(problem, "%s needs a value: %s %s", option->name, option->name, option->value);
    }
    if (given->count > 0 && !option->repeats) {
        return fail(problem, "%s is given twice; keep one", option->name);
    }
    add_value(given, value);
    return true;
}

static bool check_operands(const struct command *command, const struct given *given,
                           struct problem *problem)
{
    const char *operand = command->operand;
    size_t most = operand != NULL;

    if (operand != NULL && given->count == 0 && operand[0] != '[') {
        return fail(problem, "%s needs %s (see \"fanecu %s --help\")", command->name, operand,
                    command->name);
    }
    if (given->count > most && (operand == NULL || strstr(operand, "...") == NULL)) {
        return fail(problem, "%s has no use for \"%s\" (see \"fanecu %s --help\")", command->name,
                    given->values[most], command->name);
    }
    return true;
}

static bool split(struct arguments *arguments, const struct command *command, char **words,
                  struct problem *problem)
{
    bool options_ended = false;

    for (; *words != NULL; words++) {
        if (options_ended || (*words)[0] != '-' || (*words)[1] == '\0') {
            add_value(&arguments->operands, *words);
        } else if (strcmp(*words, "--") == 0) {
            options_ended = true;
        } else {
            struct given *given = find_option(arguments, command, *words, problem);

            if (given == NULL || !take_option(given, &words, problem)) {
                return false;
            }
        }
    }
    return check_operands(command, &arguments->operands, problem);
}

struct arguments *arguments_parse(const struct command *command, char **words,
                                  struct problem *problem)
{
    struct arguments *arguments = g_malloc0(sizeof *arguments);

    accept_options(arguments, command->options);
    accept_options(arguments, command->builds_node ? shared_options : NULL);
    if (!split(arguments, command, words, problem)) {
        arguments_free(arguments);
        return NULL;
    }
    return arguments;
}

void arguments_free(struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->option_count; i++) {
        free(arguments->options[i].values);
    }
    free(arguments->operands.values);
    free(arguments);
}

struct text_list operands(const struct arguments *arguments)
{
    return (struct text_list){arguments->operands.values, arguments->operands.count};
}

struct text_list option_values(const struct arguments *arguments, const struct cli_option *option)
{
    for (size_t i = 0; i < arguments->option_count; i++) {
        if (arguments->options[i].option == option) {
            return (struct text_list){arguments->options[i].values, arguments->options[i].count};
        }
    }
    return (struct text_list){0};
}

const char *option_value(const struct arguments *arguments, const struct cli_option *option)
{
    struct text_list values = option_values(arguments, option);

    return values.count > 0 ? values.items[0] : NULL;
}

bool option_given(const struct arguments *arguments, const struct cli_option *option)
{
    return option_values(arguments, option).count > 0;
}

static void print_options(const char *heading, const struct cli_option *const *options)
{
    if (options == NULL || *options == NULL) {
        return;
    }
    printf("\n%s:\n", heading);
    for (; *options != NULL; options++) {
        const struct cli_option *option = *options;
        char usage[64];

        snprintf(usage, sizeof usage, "%s %s", option->name, option->value ? option->value : "");
        printf("  %-22s %s%s\n", usage, option->help, option->repeats ? " (repeatable)" : "");
    }
}

void print_command_help(const struct command *command)
{
    printf("Usage: fanecu %s%s%s [OPTION...]\n\n%s.\n", command->name, command->operand ? " " : "",
           command->operand ? command->operand : "", command->summary);
    if (command->details != NULL) {
        printf("\n%s", command->details);
    }
    print_options("Options", command->options);
    print_options("Shared options", command->builds_node ? shared_options : NULL);
    printf("\nExamples:\n%s", command->examples);
}
