#include "bench/programs/command.h"

#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "vtime/world.h"

#define LIBRARY_NAME "libfanecu-preload.so"
#define REAL_BUS_HINT "test it in real time, with --on BUS"

enum {
    INTERPRETERS_MAX = 4, /* as in the kernel */
    HEAD_BYTES = 256,
};

static bool read_at(int fd, uint64_t offset, void *bytes, size_t count)
{
    return offset <= INT64_MAX && pread(fd, bytes, count, (off_t)offset) == (ssize_t)count;
}

static bool has_loader(int fd, const ElfW(Ehdr) * header)
{
    ElfW(Phdr) segment;

    for (size_t i = 0; i < header->e_phnum; i++) {
        if (read_at(fd, header->e_phoff + i * sizeof segment, &segment, sizeof segment) &&
            segment.p_type == PT_INTERP) {
            return true;
        }
    }
    return false;
}

static bool is_go(int fd, const ElfW(Ehdr) * header)
{
    static const char mark[] = ".go.buildinfo";
    ElfW(Shdr) names;
    ElfW(Shdr) section;
    char name[sizeof mark];

    if (!read_at(fd, header->e_shoff + header->e_shstrndx * sizeof names, &names, sizeof names)) {
        return false;
    }
    for (size_t i = 0; i < header->e_shnum; i++) {
        if (read_at(fd, header->e_shoff + i * sizeof section, &section, sizeof section) &&
            read_at(fd, names.sh_offset + section.sh_name, name, sizeof name) &&
            memcmp(name, mark, sizeof mark) == 0) {
            return true;
        }
    }
    return false;
}

static bool check_elf(int fd, const char *path, struct problem *problem)
{
    extern const ElfW(Ehdr) __ehdr_start; /* NOLINT(bugprone-reserved-identifier): our own */
    ElfW(Ehdr) header;
    struct stat file;

    if (!read_at(fd, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
        return fail(problem, "%s is not a program; a script needs a first line such as #!/bin/sh",
                    path);
    }
    if (header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
        header.e_machine != __ehdr_start.e_machine) {
        return fail(
            problem,
            "%s is built for another processor than fanecu; build it for this one, without -m32",
            path);
    }
    if (is_go(fd, &header)) {
        return fail(problem,
                    "%s is a Go program, which calls the kernel itself and would reach the "
                    "machine's real CAN bus; " REAL_BUS_HINT,
                    path);
    }
    if (!has_loader(fd, &header)) {
        return fail(problem,
                    "%s is linked statically, so it would reach the machine's real CAN bus; link "
                    "it without -static",
                    path);
    }
    if ((fstat(fd, &file) == 0 && (file.st_mode & (S_ISUID | S_ISGID)) != 0) ||
        fgetxattr(fd, "security.capability", NULL, 0) > 0) {
        return fail(problem,
                    "%s is setuid, setgid or has capabilities, so it would reach the machine's "
                    "real CAN bus; run a plain copy, as the bench needs no root",
                    path);
    }
    return true;
}

/* Sets *interpreter if it is a script. */
static bool check_file(const char *path, char **interpreter, struct problem *problem)
{
    char head[HEAD_BYTES] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0) {
        return fail(problem, "cannot read %s: %s", path, strerror(errno));
    }
    bool is_script = read(fd, head, sizeof head - 1) > 2 && g_str_has_prefix(head, "#!");
    bool sound = is_script || check_elf(fd, path, problem);

    close(fd);
    if (is_script) {
        const char *start = head + 2 + strspn(head + 2, " \t");

        *interpreter = g_strndup(start, strcspn(start, " \t\n"));
        if (g_str_has_suffix(*interpreter, "\r")) {
            return fail(problem, "%s has Windows line ends; save it with Unix ones", path);
        }
    }
    return sound;
}

static bool check_program(const char *path, struct problem *problem)
{
    g_autofree char *next = g_strdup(path);
    bool sound = true;

    for (int depth = 0; sound && next != NULL && depth <= INTERPRETERS_MAX; depth++) {
        g_autofree char *file = g_steal_pointer(&next);

        sound = check_file(file, &next, problem);
    }
    return sound;
}

static bool explain_absence(const char *word, struct problem *problem)
{
    if (!g_file_test(word, G_FILE_TEST_IS_REGULAR)) {
        return fail(problem, "no program \"%s\"", word);
    }
    if (strchr(word, '/') == NULL) {
        return fail(problem, "no program \"%s\" on the PATH; did you mean ./%s?", word, word);
    }
    return fail(problem, "%s may not be run; try chmod +x, or put its interpreter first", word);
}

/* "env A=1 python3 box.py" goes by its script. */
static char *name_of(char **words)
{
    for (bool in_env = strcmp(words[0], "env") == 0; in_env && words[1] != NULL;) {
        in_env = strchr(*++words, '=') != NULL || words[0][0] == '-';
    }
    bool runs_script = words[1] != NULL && strchr(words[0], '/') == NULL
                           ? g_file_test(words[1], G_FILE_TEST_IS_REGULAR)
                           : words[1] != NULL && g_str_has_suffix(words[1], ".py");

    return g_path_get_basename(words[runs_script]);
}

static bool check_words(char **words, struct problem *problem)
{
    static const char *const operators[] = {"|", "||", "&",  "&&",   ";",
                                            "<", ">",  ">>", "2>&1", NULL};

    for (char **word = words + 1; *word != NULL; word++) {
        if (g_strv_contains(operators, *word)) {
            return fail(problem, "no shell runs the command, so \"%s\" cannot work; use a script",
                        *word);
        }
    }
    if (strchr(words[0], '=') != NULL && !g_file_test(words[0], G_FILE_TEST_EXISTS)) {
        return fail(problem, "no shell runs the command; put \"env\" before %s", words[0]);
    }
    return true;
}

bool program_command_read(struct program_command *command, const char *text,
                          struct problem *problem)
{
    g_autoptr(GError) error = NULL;

    *command = (struct program_command){0};
    if (!g_shell_parse_argv(text, NULL, &command->words, &error)) {
        return fail(problem, error->code == G_SHELL_ERROR_EMPTY_STRING
                                 ? "the command is empty"
                                 : "the command has a quote that is not closed");
    }
    if (!check_words(command->words, problem)) {
        return false;
    }
    const char *first = command->words[0];

    command->name = name_of(command->words);
    command->path = g_find_program_in_path(first);
    if (command->path == NULL) {
        return explain_absence(first, problem);
    }
    return check_program(strchr(first, '/') != NULL ? first : command->path, problem);
}

void program_command_clear(struct program_command *command)
{
    g_strfreev(command->words);
    g_free(command->path);
    g_free(command->name);
}

/* Beside the program in a build folder, or where it is installed. */
static char *find_library(struct problem *problem)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program != NULL ? program : ".");
    g_autofree char *beside = g_build_filename(folder, LIBRARY_NAME, NULL);
    g_autofree char *installed =
        g_canonicalize_filename(FANECU_LIBRARY_FOLDER "/" LIBRARY_NAME, folder);

    if (g_file_test(beside, G_FILE_TEST_EXISTS)) {
        return g_steal_pointer(&beside);
    }
    if (g_file_test(installed, G_FILE_TEST_EXISTS)) {
        return g_steal_pointer(&installed);
    }
    fail(problem, "cannot find %s, which gives programs the bench's clock; install fanecu again",
         installed);
    return NULL;
}

/* The user's own setting comes last. */
static char **prepend(char **environment, const char *variable, const char *value)
{
    g_autofree char *both = g_strjoin(":", value, g_environ_getenv(environment, variable), NULL);

    return g_environ_setenv(environment, variable, both, true);
}

char **program_environment(const char *world_path, struct problem *problem)
{
    g_autofree char *library = find_library(problem);

    if (library == NULL) {
        return NULL;
    }
    char **environment = g_environ_setenv(g_get_environ(), WORLD_VARIABLE, world_path, true);

    /* LD_PRELOAD cannot hold a path with a space, but the search path can. */
    if (strchr(library, ' ') != NULL) {
        g_autofree char *folder = g_path_get_dirname(library);

        environment = prepend(environment, "LD_LIBRARY_PATH", folder);
    }
    environment = prepend(environment, "LD_PRELOAD", strchr(library, ' ') ? LIBRARY_NAME : library);
    environment = prepend(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
    environment = g_environ_setenv(environment, "PYTHONUNBUFFERED", "1", false);
    return g_environ_setenv(environment, "PYTHONHASHSEED", "0", false);
}
