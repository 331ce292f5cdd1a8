#include "cli/arguments.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/names.h"
#include "cli/shared_options.h"

struct given {
    const struct cli_option *option;
    GPtrArray *values;
};

struct arguments {
    GPtrArray *operands;
    GArray *options; /* of struct given: each that the command accepts */
};

static struct given *given_at(const struct arguments *arguments, size_t index)
{
    return &g_array_index(arguments->options, struct given, index);
}

static struct text_list as_list(const GPtrArray *texts)
{
    return (struct text_list){(const char *const *)texts->pdata, texts->len};
}

static void accept_options(struct arguments *arguments, const struct cli_option *const *options)
{
    for (; options != NULL && *options != NULL; options++) {
        struct given given = {*options, g_ptr_array_new()};

        g_array_append_val(arguments->options, given);
    }
}

static struct given *find_option(struct arguments *arguments, const struct command *command,
                                 const char *word, struct problem *problem)
{
    char name[64];

    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    struct nearest nearest = nearest_to(name);

    for (size_t i = 0; i < arguments->options->len; i++) {
        if (strcmp(name, given_at(arguments, i)->option->name) == 0) {
            return given_at(arguments, i);
        }
        nearest_offer(&nearest, given_at(arguments, i)->option->name);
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
        g_ptr_array_add(given->values, "");
        return equals == NULL || fail(problem, "%s takes no value", option->name);
    }
    const char *value = equals != NULL ? equals + 1 : *++*words;

    if (value == NULL || *value == '\0' || (equals == NULL && strncmp(value, "--", 2) == 0)) {
        return fail(problem, "%s needs a value: %s %s", option->name, option->name, option->value);
    }
    if (given->values->len > 0 && !option->repeats) {
        return fail(problem, "%s is given twice; keep one", option->name);
    }
    g_ptr_array_add(given->values, (char *)value);
    return true;
}

static bool check_operands(const struct command *command, struct text_list given,
                           struct problem *problem)
{
    const char *operand = command->operand;
    size_t most = operand != NULL;

    if (operand != NULL && given.count == 0 && operand[0] != '[') {
        return fail(problem, "%s needs %s (see \"fanecu %s --help\")", command->name, operand,
                    command->name);
    }
    if (given.count > most && (operand == NULL || strstr(operand, "...") == NULL)) {
        return fail(problem, "%s has no use for \"%s\" (see \"fanecu %s --help\")", command->name,
                    given.items[most], command->name);
    }
    return true;
}

static bool split(struct arguments *arguments, const struct command *command, char **words,
                  struct problem *problem)
{
    bool options_ended = false;

    for (; *words != NULL; words++) {
        if (options_ended || (*words)[0] != '-' || (*words)[1] == '\0') {
            g_ptr_array_add(arguments->operands, *words);
        } else if (strcmp(*words, "--") == 0) {
            options_ended = true;
        } else {
            struct given *given = find_option(arguments, command, *words, problem);

            if (given == NULL || !take_option(given, &words, problem)) {
                return false;
            }
        }
    }
    return check_operands(command, operands(arguments), problem);
}

struct arguments *arguments_parse(const struct command *command, char **words,
                                  struct problem *problem)
{
    struct arguments *arguments = g_new(struct arguments, 1);

    arguments->operands = g_ptr_array_new();
    arguments->options = g_array_new(false, false, sizeof(struct given));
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
    for (size_t i = 0; i < arguments->options->len; i++) {
        g_ptr_array_unref(given_at(arguments, i)->values);
    }
    g_array_unref(arguments->options);
    g_ptr_array_unref(arguments->operands);
    g_free(arguments);
}

struct text_list operands(const struct arguments *arguments)
{
    return as_list(arguments->operands);
}

struct text_list option_values(const struct arguments *arguments, const struct cli_option *option)
{
    for (size_t i = 0; i < arguments->options->len; i++) {
        if (given_at(arguments, i)->option == option) {
            return as_list(given_at(arguments, i)->values);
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
