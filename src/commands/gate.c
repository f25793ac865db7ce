#include "output/gate.h"

#include "analysis/conditions.h"
#include "commands/inputs.h"
#include "commands/overwrite.h"
#include "gate/baseline.h"
#include "gate/propose.h"
#include "sql/query.h"
#include "text/decode.h"
#include "text/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* A trace with no events belongs to no process, so the gate would silently judge one run fewer. */
static bool check_no_empty_run(sqlite3 *db, struct error *err)
{
    struct grid paths = {0};
    bool ok = query_run(db, "SELECT ifnull(path, '') FROM inputs WHERE process_id IS NULL", NULL,
                        &paths, err) &&
              (grid_rows(&paths) == 0 ||
               FAIL(err, STATUS_IO, "%s: the trace holds no events", paths.cells.items->text));
    grid_release(&paths);
    return ok;
}

static bool open_inputs(struct dataset *dataset, struct invocation *invocation,
                        struct dataset_request request, struct error *err)
{
    request.strict = !option_given(&invocation->arguments, OPTION_ALLOW_DAMAGED);
    return dataset_open(dataset, invocation, request, err) &&
           (!request.strict || check_no_empty_run(dataset->view.db, err));
}

static unsigned unread_by(const struct gate *gate, const analyzers *all)
{
    unsigned unread = analyzers_unread_data(all);
    VEC_EACH (result, gate->results) {
        if (result->budget->sql->text)
            unread &= unread_by_sql(result->budget->sql->text);
        if (result->budget->evidence->text)
            unread &= unread_by_sql(result->budget->evidence->text);
    }
    return unread;
}

static bool check_baselines(const struct budgets *budgets, const words *paths, struct error *err)
{
    VEC_EACH (path, *paths) {
        if (strcmp(*path, "-") != 0 && access(*path, F_OK) != 0)
            return FAIL(err, STATUS_USAGE, "the baseline is missing: %s: %s", *path,
                        strerror(errno));
    }
    VEC_EACH (budget, budgets->all) {
        if (budget->max_increase.node && paths->count == 0)
            return YAML_FAIL(budget->max_increase.node, err, "max_increase needs a --baseline");
    }
    return true;
}

static bool add_recorded_baseline(struct invocation *invocation, struct gate *gate,
                                  const char *const *paths, size_t count, struct error *err)
{
    struct dataset dataset;
    struct meter meter = {&dataset.view, &invocation->config.analyzers, err};
    struct dataset_request request = {paths, count,
                                      .unread = unread_by(gate, &invocation->config.analyzers)};
    bool ok = open_inputs(&dataset, invocation, request, err) && measure_baseline(&meter, gate);
    meter_release(&meter);
    dataset_release(&dataset);
    return ok;
}

static bool add_json_baseline(const struct invocation *invocation, struct gate *gate,
                              const char *path, struct error *err)
{
    struct buf json = {0};
    bool allows_damage = option_given(&invocation->arguments, OPTION_ALLOW_DAMAGED);
    bool ok = text_read_file(&json, path, err);
    ok = ok && baseline_add_json(gate, path, buf_string(&json), allows_damage, err);
    buf_release(&json);
    return ok;
}

static bool add_json_baselines(const struct invocation *invocation, struct gate *gate,
                               struct error *err)
{
    VEC_EACH (path, invocation->arguments.values[OPTION_BASELINE]) {
        if (input_kind(*path) == INPUT_JSON && !add_json_baseline(invocation, gate, *path, err))
            return false;
    }
    return true;
}

/* The traces are read together, since several may be segments of one run. */
static bool add_recorded_baselines(struct invocation *invocation, struct gate *gate,
                                   struct error *err)
{
    words traces = {0};
    bool ok = true;
    VEC_EACH (path, invocation->arguments.values[OPTION_BASELINE]) {
        enum input_kind kind = input_kind(*path);
        if (kind == INPUT_TRACE)
            VEC_ADD(traces, *path);
        else if (kind == INPUT_DATABASE)
            ok = ok && add_recorded_baseline(invocation, gate, path, 1, err);
    }
    ok = ok && (traces.count == 0 ||
                add_recorded_baseline(invocation, gate, traces.items, traces.count, err));
    VEC_RELEASE(traces);
    return ok;
}

static bool judge(struct invocation *invocation, struct gate *gate, struct error *err)
{
    struct dataset dataset;
    struct meter meter = {&dataset.view, &invocation->config.analyzers, err,
                          &invocation->config.knowledge.rules};
    struct dataset_request request = dataset_operands(invocation, 1);
    request.unread = unread_by(gate, &invocation->config.analyzers);
    bool ok = open_inputs(&dataset, invocation, request, err) &&
              conditions_list(&invocation->config, &dataset.selection, dataset.view.db,
                              &gate->conditions, err) &&
              add_json_baselines(invocation, gate, err) && measure_gate(&meter, gate);
    for (size_t i = 0; ok && i < gate->results.count; i++) {
        struct result *result = &gate->results.items[i];
        result_judge(result);
        ok = result->outcome != OUTCOME_BROKEN || measure_offenders(&meter, result);
    }
    meter_release(&meter);
    dataset_release(&dataset);
    return ok;
}

static bool write_outcome(const struct invocation *invocation, const struct gate *gate,
                          struct destination destination, struct error *err)
{
    static void (*const renderers[])(struct buf *,
                                     const struct gate *) = {[FORMAT_JSON] = gate_add_json,
                                                             [FORMAT_MARKDOWN] = gate_add_markdown,
                                                             [FORMAT_JUNIT] = gate_add_junit,
                                                             [FORMAT_GITHUB] = gate_add_github};
    struct buf text = {0};
    if (destination.format == FORMAT_TEXT)
        gate_add_text(&text, gate, destination_style(invocation, destination));
    else
        renderers[destination.format](&text, gate);
    return destination_write(destination, &text, err);
}

static bool is_yaml(const char *path)
{
    return text_ends_with(path, ".yaml") || text_ends_with(path, ".yml");
}

static bool run_gate(struct invocation *invocation, struct error *err)
{
    const struct arguments *arguments = &invocation->arguments;
    struct budgets budgets = {0};
    struct gate gate = {0};
    if (arguments->operands.count < 2)
        return FAIL(err, STATUS_USAGE, "give a budgets file, then an input; see 't9 gate --help'");
    const char *path = arguments->operands.items[0];
    if (!is_yaml(path) && is_yaml(arguments->operands.items[arguments->operands.count - 1]))
        return FAIL(err, STATUS_USAGE, "give the budgets file first, then %s", path);
    bool ok = yaml_file_load(&budgets.file, path, err) &&
              budgets_parse(&budgets, &invocation->config.analyzers, err) &&
              check_baselines(&budgets, &arguments->values[OPTION_BASELINE], err);
    if (ok)
        gate_init(&gate, &budgets);
    gate.lists_runs = invocation_writes(invocation, FORMAT_JSON);
    ok = ok && add_recorded_baselines(invocation, &gate, err) && judge(invocation, &gate, err);
    VEC_EACH (destination, invocation->destinations)
        ok = ok && write_outcome(invocation, &gate, *destination, err);
    if (ok && gate_failures(&gate) > 0)
        ok = FAIL(err, STATUS_BROKEN, "%zu of %zu budgets failed", gate_failures(&gate),
                  gate.results.count);
    gate_release(&gate);
    budgets_release(&budgets);
    return ok;
}

static bool check_init_options(const struct invocation *invocation, struct error *err)
{
    const char *unused = option_given_of(&invocation->arguments, OPTION(REPORT) | OPTION(BASELINE));
    if (unused)
        return FAIL(
            err, STATUS_USAGE,
            "--init writes budgets and judges none, so it takes no %s; give that to the gate",
            unused);
    return invocation->output.format == FORMAT_TEXT ||
           FAIL(err, STATUS_USAGE,
                "--init writes YAML, not %s; leave out --format, and end the name after -o with "
                ".yaml",
                format_names[invocation->output.format]);
}

static bool run_init(struct invocation *invocation, struct error *err)
{
    struct dataset dataset;
    struct meter meter = {&dataset.view, &invocation->config.analyzers, err};
    struct destination destination = invocation->output;
    struct buf text = {0};
    bool is_forced = option_given(&invocation->arguments, OPTION_FORCE);
    if (!check_init_options(invocation, err) ||
        !check_new_or_forced(destination.path, &invocation->arguments, err))
        return false;
    struct dataset_request request = dataset_operands(invocation, 0);
    request.unread = analyzers_unread_data(&invocation->config.analyzers);
    bool ok = open_inputs(&dataset, invocation, request, err) &&
              (is_forced || propose_check_health(&meter)) &&
              propose_budgets(&meter, !is_forced, &text) &&
              destination_write(destination, &text, err);
    buf_release(&text);
    meter_release(&meter);
    dataset_release(&dataset);
    return ok;
}

static bool run(struct invocation *invocation, struct error *err)
{
    return option_given(&invocation->arguments, OPTION_INIT) ? run_init(invocation, err)
                                                             : run_gate(invocation, err);
}

const struct command gate_command = {
    .name = "gate",
    .summary = "check budgets, and exit with 1 if one is broken",
    .usage = "(BUDGETS | --init) INPUT...",
    .examples = "t9 gate --init healthy-runs/ -o budgets.yaml\n"
                "t9 gate budgets.yaml trace.bin\n"
                "t9 gate budgets.yaml runs/ --baseline main.json --report junit=t9.xml\n",
    /* No --sample: a budget that holds in a sample may be broken in the rest. */
    .options = OUTPUT_OPTIONS | (INPUT_OPTIONS & ~OPTION(SAMPLE)) | SELECTION_OPTIONS |
               OPTION(REPORT) | OPTION(SET) | OPTION(BASELINE) | OPTION(INIT) |
               OPTION(ALLOW_DAMAGED) | OPTION(FORCE),
    .formats = (const char *const[]){"text", "json", "markdown", "junit", "github", NULL},
    .run = run,
};
