#include "commands/inputs.h"
#include "commands/path_options.h"
#include "export/folded.h"
#include "export/perfetto/perfetto.h"
#include "export/pprof.h"
#include "export/svg.h"
#include "output/outfile.h"
#include "text/secrets.h"
#include "text/suggest.h"
#include "text/text.h"

#include <unistd.h>

#define STACK_OPTIONS (PATH_OPTIONS | OPTION(WEIGHT) | OPTION(NO_PLUMBING))

enum weight { WEIGHT_COUNT, WEIGHT_AMOUNT, WEIGHT_DEFAULT };

struct export_request {
    enum output_format format;
    struct scope scope;
    struct path_query query;
    struct path_filter filter;
    enum weight weight;
};

static bool refuse_stack_options(const struct arguments *arguments, struct error *err)
{
    const char *given = option_given_of(arguments, STACK_OPTIONS);
    return !given || FAIL(err, STATUS_USAGE, "%s is for stacks, and perfetto is a timeline", given);
}

static bool parse_request(const struct arguments *arguments, struct export_request *request,
                          struct error *err)
{
    if (!parse_scope(arguments, &request->scope, err))
        return false;
    if (request->format == FORMAT_PERFETTO)
        return refuse_stack_options(arguments, err);
    const char *weight = option_value(arguments, OPTION_WEIGHT);
    size_t index = WEIGHT_DEFAULT;
    if (weight &&
        !name_lookup((const char *const[]){"count", "amount", NULL}, weight, "weight", &index, err))
        return false;
    request->weight = (enum weight)index;
    request->filter.keeps_plumbing = !option_given(arguments, OPTION_NO_PLUMBING);
    request->filter.keeps_recursion = request->filter.keeps_plumbing;
    return parse_path_options(arguments, &request->query, &request->filter, err);
}

static void note_other_events(const struct path_query *query, const struct model *model)
{
    VEC_EACH (sample, model->samples) {
        struct path_query other = {query->source, model_text(model, sample->event)};
        if (!text_equal(other.event, query->event) && other.event &&
            path_query_takes(&other, model, sample)) {
            complain("note: exporting %s; --event chooses another, such as %s", query->event,
                     other.event);
            return;
        }
    }
}

/* A folded file does not say what it counts, so a window must never change the source. */
static bool choose_source(struct path_query *query, const struct model *model, struct error *err)
{
    bool has_event = query->event, is_free = !query->source && !has_event;
    if (is_free && model_has_recorded(model, 0, path_source_feature(PATHS_CPU)))
        query->source = PATHS_CPU;
    if (!path_query_resolve(query, model, err))
        return false;
    if (is_free && query->source != PATHS_CPU && query->source != PATHS_CALLS)
        complain("note: no CPU samples recorded; exporting %s", path_source_noun(query->source));
    if (!has_event && query->event)
        note_other_events(query, model);
    return true;
}

static bool choose_weight(struct export_request *request, const struct model *model,
                          struct error *err)
{
    struct path_query *query = &request->query;
    if (request->weight == WEIGHT_COUNT && query->source == PATHS_CALLS)
        return FAIL(err, STATUS_USAGE, "calls are weighed by time; 't9 tree' counts them");
    if (request->weight == WEIGHT_COUNT && query->source == PATHS_WAITING)
        return FAIL(err, STATUS_USAGE, "waiting is weighed by time");
    bool has_amount = (query->source != PATHS_CPU && query->unit != UNIT_NONE) ||
                      path_query_needs_weights(query, model);
    query->weighs_count =
        request->weight == WEIGHT_DEFAULT ? !has_amount : request->weight == WEIGHT_COUNT;
    return true;
}

/* Adds the options that narrowed the data, as they were typed. */
static void add_narrowing(struct buf *out, const struct arguments *arguments)
{
    option_set repeatable = OPTION(FOCUS) | OPTION(IGNORE) | OPTION(HIDE);
    option_set shown = SELECTION_OPTIONS | SCOPE_OPTIONS | OPTION(NO_PLUMBING) | repeatable;
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        VEC_EACH (value, arguments->values[option]) {
            bool counts =
                option_is_in(repeatable, option) || value == VEC_LAST(arguments->values[option]);
            if (!counts || !option_is_in(shown, option))
                continue;
            buf_separate(out, " ");
            buf_printf(out, "%s%s", option_name(option), **value ? " " : "");
            secrets_mask_argument(out, *value);
        }
    }
}

static bool add_stacks(struct buf *out, const struct arguments *arguments,
                       struct export_request *request, struct model *model, struct error *err)
{
    struct buf narrowing = {0};
    struct flame flame = {.marks_recorder = request->format == FORMAT_SVG};
    add_narrowing(&narrowing, arguments);
    mask_for_paths(model, &request->query);
    flame_add(&flame, model, &request->query, &request->filter);
    flame_sort(&flame);
    bool has_weight = flame.nodes.items[0].total > 0;
    if (has_weight && request->format == FORMAT_FOLDED)
        folded_add(out, &flame);
    else if (has_weight && request->format == FORMAT_SVG)
        svg_add(out, &flame, &request->query, flame_unit_of(&request->query, model),
                narrowing.data);
    else if (has_weight)
        pprof_add(out, model, &request->query, &request->filter, narrowing.data);
    flame_release(&flame);
    buf_release(&narrowing);
    if (has_weight)
        return true;
    if (request->filter.focus.count > 0 || request->filter.ignore.count > 0)
        return FAIL(err, STATUS_USAGE, "--focus and --ignore leave no stack that has any weight");
    return FAIL(err, STATUS_USAGE, "none of these %s has a known amount%s",
                path_source_noun(request->query.source),
                request->query.source == PATHS_CALLS ? "" : "; try --weight count");
}

static bool prepare(struct buf *contents, const struct arguments *arguments,
                    struct export_request *request, struct model *model, struct error *err)
{
    if (request->format == FORMAT_PERFETTO)
        return scope_narrow_timeline(&request->scope, model, err) && perfetto_check(model, err);
    return choose_source(&request->query, model, err) && choose_weight(request, model, err) &&
           scope_narrow_paths(&request->scope, &request->query, model, err) &&
           add_stacks(contents, arguments, request, model, err);
}

/* A timeline is too large to hold, so it is made as it is written. */
static bool write_out(struct destination destination, const struct buf *contents,
                      struct model *model, struct error *err)
{
    bool is_binary = destination.format == FORMAT_PPROF || destination.format == FORMAT_PERFETTO;
    struct outfile file;
    bool ok = outfile_open(&file, destination.path, err);
    if (ok && is_binary && isatty(fileno(file.stream)))
        ok = FAIL(err, STATUS_USAGE, "this format is binary; give -o FILE, or redirect the output");
    if (ok && destination.format == FORMAT_PERFETTO)
        perfetto_write(file.stream, model);
    else if (ok)
        fwrite(buf_string(contents), 1, contents->length, file.stream);
    ok = ok && outfile_commit(&file, true, err);
    outfile_release(&file);
    return ok;
}

static bool open_inputs(struct dataset *dataset, struct invocation *invocation,
                        const struct export_request *request, struct error *err)
{
    if (request->format != FORMAT_PERFETTO)
        return open_for_paths(dataset, invocation, &request->query, err);
    struct dataset_request inputs = dataset_operands(invocation, 0);
    inputs.unread = 1U << OPTIONAL_WAITS;
    /* A timeline shows only the base tables, but spawn locations and spans are looked up in
     * rollups. */
    inputs.skips_rollups = !request->scope.spawn_loc && !request->scope.span;
    return dataset_open(dataset, invocation, inputs, err);
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct destination destination = invocation->output;
    struct export_request request = {.format = destination.format};
    struct dataset dataset = {0};
    struct buf contents = {0};
    bool ok = parse_request(&invocation->arguments, &request, err) &&
              open_inputs(&dataset, invocation, &request, err) &&
              prepare(&contents, &invocation->arguments, &request, &dataset.view.model, err) &&
              write_out(destination, &contents, &dataset.view.model, err);
    buf_release(&contents);
    path_filter_release(&request.filter);
    dataset_release(&dataset);
    return ok;
}

const struct command export_command = {
    .name = "export",
    .summary = "write a flame graph, a profile or a timeline for other tools",
    .usage = "INPUT... --format FORMAT",
    .examples = "t9 export trace.bin --format svg -o cpu.svg\n"
                "t9 export trace.bin --format svg --min-poll 1ms -o long-polls.svg\n"
                "t9 export trace.bin --format folded --source blocked\n"
                "t9 export trace.bin --format pprof -o cpu.pb.gz\n"
                "t9 export trace.bin --format perfetto --from 2s --to 3s -o trace.pftrace\n",
    .options = OUTPUT_OPTIONS | INPUT_OPTIONS | SELECTION_OPTIONS | SCOPE_OPTIONS | STACK_OPTIONS,
    .formats = (const char *const[]){"folded", "pprof", "perfetto", "svg", NULL},
    .needs_format = true,
    .needs_no_analyzers = true,
    .run = run,
};
