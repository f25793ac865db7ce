#include "support/gate.h"

const char *save_run(const char *path, int64_t poll_ns)
{
    struct trace *t = new_trace();
    trace_metadata(t, "boot_id", path);
    trace_poll(t, MS(1), MS(1) + poll_ns, 0, 1);
    return save_as(t, path);
}

const char *save_hung_run(const char *path)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(2), 0, 1);
    trace_poll_start(t, MS(10), 0, 2, "src/db.rs:7:5");
    trace_mark(t, MS(3010));
    return save_as(t, path);
}

const char *write_budget(const char *budget)
{
    return write_text("budgets.yaml", textf("budgets:\n- {%s}\n", budget));
}

struct outcome gate_file(const char *path, const char *inputs)
{
    return run_t9(NULL, ARGS("gate", path),
                  strstr(inputs, "--format") ? inputs : textf("%s --format json", inputs));
}

struct outcome gate(const char *budget, const char *inputs)
{
    return gate_file(write_budget(budget), inputs);
}

const char *result_of(struct outcome run, const char *member)
{
    if (!*run.out)
        fail_at(HERE, "%s\nexited with %d and no results:\n%s", run.command, run.status, run.err);
    return json_at(run.out, textf("$.budgets[0].%s", member));
}

const char *verdict_of(struct outcome run)
{
    return textf("%d,%s,%s", run.status, result_of(run, "status"), result_of(run, "value"));
}
