#include "output/tree.h"

#include "commands/inputs.h"
#include "commands/path_options.h"
#include "output/rows.h"

static bool parse_limits(const struct arguments *arguments, struct tree_request *request,
                         struct error *err)
{
    const char *depth = option_value(arguments, OPTION_DEPTH);
    const char *share = option_value(arguments, OPTION_MIN_SHARE);
    request->most_depth = INT64_MAX;
    request->least_percent = 1;
    if (depth && (!integer_parse(depth, &request->most_depth) || request->most_depth < 1))
        return FAIL(err, STATUS_USAGE, "--depth: '%s' is not a number of levels", depth);
    return !share || quantity_parse_as(share, UNIT_PERCENT, &request->least_percent, err) ||
           option_blame(OPTION_MIN_SHARE, err);
}

static bool parse_request(const struct arguments *arguments, struct tree_request *request,
                          struct error *err)
{
    request->query.by_thread = option_given(arguments, OPTION_BY_THREAD);
    request->bottom_up = option_given(arguments, OPTION_BOTTOM_UP);
    request->filter.keeps_plumbing = option_given(arguments, OPTION_ALL_FRAMES);
    return parse_limits(arguments, request, err) &&
           parse_path_options(arguments, &request->query, &request->filter, err);
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct destination destination = invocation->output;
    struct tree_request request = {0};
    struct scope scope = {0};
    struct dataset dataset = {0};
    struct tree tree = {0};
    struct buf text = {0};
    bool ok = parse_request(&invocation->arguments, &request, err) &&
              parse_scope(&invocation->arguments, &scope, err) &&
              open_for_paths(&dataset, invocation, &request.query, err) &&
              path_query_resolve(&request.query, &dataset.view.model, err) &&
              scope_narrow_paths(&scope, &request.query, &dataset.view.model, err);
    if (ok) {
        mask_for_paths(&dataset.view.model, &request.query);
        tree_build(&tree, &dataset.view.model, &request);
        if (destination.format == FORMAT_TEXT)
            tree_add_text(&text, &tree, &request);
        else
            rows_add(&text, destination.format, &tree.rows, 0, true);
        ok = destination_write(destination, &text, err);
    }
    grid_release(&tree.rows);
    path_filter_release(&request.filter);
    dataset_release(&dataset);
    return ok;
}

const struct command tree_command = {
    .name = "tree",
    .summary = "show a call tree, with call sites",
    .usage = "INPUT...",
    .examples = "t9 tree trace.bin\n"
                "t9 tree trace.bin --min-poll 1ms\n"
                "t9 tree perf.txt --bottom-up --depth 3\n"
                "t9 tree trace.bin --source blocked --focus '^shop::' --min-share 0.1%\n",
    .options = OUTPUT_OPTIONS | INPUT_OPTIONS | SELECTION_OPTIONS | SCOPE_OPTIONS | PATH_OPTIONS |
               OPTION(BOTTOM_UP) | OPTION(BY_THREAD) | OPTION(ALL_FRAMES) | OPTION(DEPTH) |
               OPTION(MIN_SHARE),
    .formats = (const char *const[]){"text", "json", "csv", NULL},
    .needs_no_analyzers = true,
    .run = run,
};
