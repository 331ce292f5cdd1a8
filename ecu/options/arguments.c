#include "options/arguments.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/encoding.h"
#include "base/names.h"
#include "options/shared_options.h"

static const struct cli_option option_encoding = {
    "--encoding", "NAME", "read text that is not Unicode as GBK, SHIFT_JIS...", false};
static const struct cli_option *const options_of_all[] = {&option_encoding, NULL};

struct arguments {
    GPtrArray *operands;
    GHashTable *values; /* a GPtrArray for each option that was given */
};

static struct text_list as_list(const GPtrArray *texts)
{
    return texts != NULL ? (struct text_list){(const char *const *)texts->pdata, texts->len}
                         : (struct text_list){0};
}

static const struct cli_option *find_option(const struct command *command, const char *word,
                                            struct problem *problem)
{
    const struct cli_option *const *lists[] = {
        command->options, command->builds_node ? shared_options : NULL, options_of_all};
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    struct nearest nearest = nearest_to(name);

    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (size_t i = 0; lists[list] != NULL && lists[list][i] != NULL; i++) {
            if (strcmp(name, lists[list][i]->name) == 0) {
                return lists[list][i];
            }
            nearest_offer(&nearest, lists[list][i]->name);
        }
    }
    fail(problem, "%s has no option %s%s (see \"fanecu %s --help\")", command->name, name,
         nearest_hint(&nearest), command->name);
    return NULL;
}

/* Leaves *words at the last word that it used. */
static bool take_option(struct arguments *arguments, const struct cli_option *option, char ***words,
                        struct problem *problem)
{
    char *equals = strchr(**words, '=');

    if (!option_given(arguments, option)) {
        g_hash_table_insert(arguments->values, (void *)option, g_ptr_array_new());
    }
    GPtrArray *values = g_hash_table_lookup(arguments->values, option);

    if (option->value == NULL) {
        g_ptr_array_add(values, "");
        return equals == NULL || fail(problem, "%s takes no value", option->name);
    }
    char *value = equals != NULL ? equals + 1 : *++*words;

    if (value == NULL || *value == '\0' || (equals == NULL && strncmp(value, "--", 2) == 0)) {
        return fail(problem, "%s needs a value: %s %s", option->name, option->name, option->value);
    }
    g_ptr_array_add(values, value);
    return values->len == 1 || option->repeats ||
           fail(problem, "%s is given twice; keep one", option->name);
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
            const struct cli_option *option = find_option(command, *words, problem);

            if (option == NULL || !take_option(arguments, option, &words, problem)) {
                return false;
            }
        }
    }
    const char *encoding = option_value(arguments, &option_encoding);

    return check_operands(command, operands(arguments), problem) &&
           (encoding == NULL || choose_encoding(encoding, problem));
}

struct arguments *arguments_parse(const struct command *command, char **words,
                                  struct problem *problem)
{
    struct arguments *arguments = g_new(struct arguments, 1);

    arguments->operands = g_ptr_array_new();
    arguments->values = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    if (!split(arguments, command, words, problem)) {
        arguments_free(arguments);
        return NULL;
    }
    return arguments;
}

void arguments_free(struct arguments *arguments)
{
    g_hash_table_unref(arguments->values);
    g_ptr_array_unref(arguments->operands);
    g_free(arguments);
}

struct text_list operands(const struct arguments *arguments)
{
    return as_list(arguments->operands);
}

struct text_list option_values(const struct arguments *arguments, const struct cli_option *option)
{
    return as_list(g_hash_table_lookup(arguments->values, option));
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
    print_options("Options of every command", options_of_all);
    printf("\nExamples:\n%s", command->examples);
}
