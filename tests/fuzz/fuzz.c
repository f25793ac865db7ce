#include "fuzz/fuzz.h"

#include "text/text.h"
#include "threads/parallel.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_SECONDS_AN_INPUT = 10 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void fuzz_require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "failed: %s\n", what);
    abort();
}

const char *fuzz_write(const char *path, struct bytes contents)
{
    remove(path); /* truncating a file makes some file systems flush it */
    FILE *file = mem_require(fopen(path, "wb"));
    fwrite(contents.data, 1, contents.length, file);
    fuzz_require(fclose(file) == 0, path);
    return path;
}

/* Loading it takes longer than most runs. A run may add the libraries to it. */
static struct config *builtin_config(void)
{
    static struct config config;
    struct error err;
    if (config.analyzers.count == 0)
        fuzz_require(config_load(&config, NULL, &err), err.message);
    return &config;
}

static void add_destinations(struct invocation *invocation, const struct command *command)
{
    static const char *const names[] = {
        [FORMAT_TEXT] = "text",     [FORMAT_JSON] = "json",   [FORMAT_MARKDOWN] = "markdown",
        [FORMAT_HTML] = "html",     [FORMAT_JUNIT] = "junit", [FORMAT_GITHUB] = "github",
        [FORMAT_FOLDED] = "folded", [FORMAT_PPROF] = "pprof", [FORMAT_PERFETTO] = "perfetto",
        [FORMAT_SVG] = "svg",
    };
    const char *only = option_value(&invocation->arguments, OPTION_FORMAT);
    for (const char *const *name = command->formats; name && *name; name++) {
        for (size_t format = 0; format < COUNT_OF(names); format++) {
            if (text_equal(names[format], *name) && (!only || text_equal(only, *name)))
                VEC_PUSH(invocation->destinations, (enum output_format)format, "/dev/null");
        }
    }
    if (!command->formats)
        VEC_PUSH(invocation->destinations,
                 .path = option_value(&invocation->arguments, OPTION_OUTPUT));
}

bool fuzz_run(const struct command *command, const char *line)
{
    char *text = mem_copy_string(line), *rest;
    VEC(char *) argv = {0};
    for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        VEC_ADD(argv, word);
    VEC_ADD(argv, NULL);
    struct invocation invocation = {0};
    struct error err;
    fuzz_require(arguments_parse(&invocation.arguments, argv.items, command->options, &err), line);
    add_destinations(&invocation, command);
    const char *config = option_value(&invocation.arguments, OPTION_CONFIG);
    if (!config)
        invocation.config = *builtin_config();
    bool ok = (!config || config_load(&invocation.config, config, &err)) &&
              command->run(&invocation, &err);
    if (!config) {
        *builtin_config() = invocation.config;
        invocation.config = (struct config){0};
    }
    invocation_release(&invocation);
    VEC_RELEASE(argv);
    mem_free(text);
    return ok;
}

void fuzz_run_any(const char *path, uint64_t choice)
{
    static const struct {
        const struct command *command;
        const char *options;
    } runs[] = {
        {&analyze_command, "--verbose"},
        {&analyze_command, "--from 1ms --to 500ms"},
        {&export_command, "--format perfetto"},
        {&export_command, "--format pprof"},
        {&export_command, "--format svg --source blocked"},
        {&export_command, "--format folded --min-poll 1us"},
        {&tree_command, ""},
        {&tree_command, "--bottom-up --by-thread --process 1"},
        {&explain_command, "--poll 2"},
        {&explain_command, "--span 1"},
        {&import_command, "--force -o saved.db"},
    };
    struct buf line = {0};
    buf_printf(&line, "%s %s", path, runs[choice % COUNT_OF(runs)].options);
    fuzz_run(runs[choice % COUNT_OF(runs)].command, buf_string(&line));
    buf_release(&line);
}

static void run_target(const char *target, struct bytes input)
{
    if (text_equal(target, "archive"))
        fuzz_archive(input);
    else if (text_equal(target, "database"))
        fuzz_database(input);
    else if (text_equal(target, "yaml"))
        fuzz_yaml(input);
    else if (text_equal(target, "libraries"))
        fuzz_libraries(input);
    else if (text_equal(target, "text"))
        fuzz_text(input);
    else
        fuzz_trace(input, target);
}

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

/* libFuzzer's own limits go by the wall clock, which means little on a busy machine. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    thread_set_limit(1); /* so that an input always covers the same code */
    double start = cpu_seconds();
    run_target(getenv("T9_FUZZ"), (struct bytes){data, size});
    fuzz_require(cpu_seconds() - start < MOST_SECONDS_AN_INPUT, "no small input takes long");
    const char *seconds = getenv("T9_FUZZ_SECONDS");
    if (seconds && start > strtod(seconds, NULL))
        raise(SIGUSR1); /* libFuzzer prints its totals, and ends */
    return 0;
}
