#include "commands/inputs.h"

#include "commands/progress.h"
#include "sql/query.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct dataset_request dataset_operands(const struct invocation *invocation, size_t first)
{
    const words *operands = &invocation->arguments.operands;
    if (first >= operands->count)
        return (struct dataset_request){0};
    return (struct dataset_request){.inputs = operands->items + first,
                                    .input_count = operands->count - first};
}

static bool mentions(const char *sql, const char *pattern)
{
    return sqlite3_strlike(pattern, sql, 0) == 0;
}

/* No view shows wakes or spans' fields, and only one shows waits. */
unsigned unread_by_sql(const char *sql)
{
    bool reads_waits = mentions(sql, "%waits%") || mentions(sql, "%waker_polls%");
    return (unsigned)!reads_waits << OPTIONAL_WAITS |
           (unsigned)!mentions(sql, "%wakes%") << OPTIONAL_WAKES |
           (unsigned)!mentions(sql, "%spans%") << OPTIONAL_SPAN_FIELDS;
}

static bool parse_moment(const struct arguments *arguments, enum option option,
                         struct moment *moment, struct error *err)
{
    const char *text = option_value(arguments, option);
    return !text || moment_parse(text, moment, err) || option_blame(option, err);
}

static bool parse_selection(const struct arguments *arguments, struct selection *selection,
                            struct error *err)
{
    const char *process = option_value(arguments, OPTION_PROCESS);
    int64_t id = 0;
    if (process && (!integer_parse(process, &id) || id < 1 || id > UINT32_MAX))
        return FAIL(err, STATUS_USAGE, "--process: '%s' is not a process_id; they count from 1",
                    process);
    selection->process_id = (row_id)id;
    return parse_moment(arguments, OPTION_FROM, &selection->from, err) &&
           parse_moment(arguments, OPTION_TO, &selection->to, err);
}

static bool check_paths(const struct arguments *arguments, struct error *err)
{
    static const enum option paths[] = {OPTION_BINARY, OPTION_SYSROOT, OPTION_PERF_MAPS,
                                        OPTION_KALLSYMS};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        VEC_EACH (path, arguments->values[paths[i]]) {
            if (access(*path, R_OK) != 0)
                return FAIL(err, STATUS_IO, "%s: %s", *path, strerror(errno)) ||
                       option_blame(paths[i], err);
        }
    }
    return true;
}

bool read_options_parse(const struct arguments *arguments, struct read_options *options,
                        struct error *err)
{
    *options = (struct read_options){
        .binaries = arguments->values[OPTION_BINARY].items,
        .binary_count = arguments->values[OPTION_BINARY].count,
        .sysroot = option_value(arguments, OPTION_SYSROOT),
        .perf_map_directory = option_value(arguments, OPTION_PERF_MAPS),
        .kallsyms = option_value(arguments, OPTION_KALLSYMS),
        .stack_layout = option_value(arguments, OPTION_STACK_LAYOUT),
    };
    size_t layout;
    return check_paths(arguments, err) &&
           (!options->stack_layout || name_lookup((const char *const[]){"old", "new", NULL},
                                                  options->stack_layout, "layout", &layout, err));
}

static bool parse_request(const struct arguments *arguments, struct dataset_request *request,
                          struct error *err)
{
    return parse_selection(arguments, &request->selection, err) &&
           read_options_parse(arguments, &request->options, err) &&
           option_count(arguments, OPTION_SAMPLE, &request->sample, err);
}

void warn_of_problem(const char *path, const char *message, size_t index, size_t total)
{
    if (index < MOST_WARNINGS)
        complain("warning: %s: %s", path, message);
    else if (index == MOST_WARNINGS)
        complain("warning: %zu more are in the problems table", total - index);
}

static bool report_problem(const struct grid *problems, size_t row, bool strict, bool needs_whole,
                           struct error *err)
{
    const char *path = input_display_name(grid_get(problems, row, "path").text);
    const char *message = grid_get(problems, row, "message").text;
    if ((strict && grid_get(problems, row, "is_damage").integer) ||
        (needs_whole && grid_get(problems, row, "is_gap").integer))
        return FAIL(err, STATUS_IO, "%s: damaged input: %s", path, message);
    warn_of_problem(path, message, row, grid_rows(problems));
    return true;
}

static bool report_problems(const struct dataset *dataset, bool strict, bool needs_whole,
                            struct error *err)
{
    static const char query[] = "SELECT ifnull(path, '') AS path, ifnull(message, kind) AS message,"
                                " problem_is(kind, 'damage') AS is_damage,"
                                " kind = 'missing_segment' AS is_gap"
                                " FROM problems JOIN inputs USING (input_id)"
                                " WHERE problem_is(kind, 'noteworthy')"
                                " ORDER BY is_damage DESC, input_id, byte_offset, message";
    struct grid problems = {0};
    bool ok = query_run(dataset->view.db, query, NULL, &problems, err);
    if (!ok && dataset->saved.path) {
        err->status = STATUS_IO;
        error_prefix(err, "%s: the database cannot be read", dataset->saved.path);
    }
    for (size_t row = 0; ok && row < grid_rows(&problems); row++)
        ok = report_problem(&problems, row, strict, needs_whole, err);
    grid_release(&problems);
    return ok;
}

/* Every command warns of sampling, since only reports have a place for it in their output. */
static bool report_sampling(const struct dataset *dataset, bool refuse, struct error *err)
{
    struct grid rows = {0};
    bool ok = query_run(dataset->view.db, "SELECT message FROM problems WHERE kind = 'sampled'",
                        NULL, &rows, err);
    const char *message = grid_rows(&rows) ? grid_get(&rows, 0, "message").text : NULL;
    if (message && refuse)
        ok = FAIL(err, STATUS_IO, "%s: %s; add --allow-damaged to judge a sample",
                  dataset->saved.path, message);
    else if (message)
        complain("warning: %s", message);
    grid_release(&rows);
    return ok;
}

bool dataset_open(struct dataset *dataset, struct invocation *invocation,
                  struct dataset_request request, struct error *err)
{
    *dataset = (struct dataset){0};
    if (request.input_count == 0)
        return FAIL(err, STATUS_USAGE, "no input; name a trace, a directory, a database, or -");
    if (!parse_request(&invocation->arguments, &request, err))
        return false;
    struct selection selection = request.selection;
    if (request.only_clips)
        request.selection = (struct selection){.process_id = selection.process_id};
    struct load_progress progress = {0};
    progress_begin(invocation->loaded ? NULL : &progress, "Building the tables");
    bool ok = invocation->loaded
                  ? dataset_copy(dataset, &request, invocation->loaded, err)
                  : dataset_load(dataset, &request, &invocation->config.knowledge, &progress, err);
    progress_end();
    ok = ok && (!request.only_clips || selection_clip(&selection, &dataset->view.model, err));
    if (invocation->loaded)
        return ok;
    bool strict = request.strict || option_given(&invocation->arguments, OPTION_STRICT);
    return ok && report_problems(dataset, strict, request.strict, err) &&
           report_sampling(dataset, request.strict, err);
}
