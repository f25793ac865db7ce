/* Against a baseline, each program is compared with itself. */
#include "support/gate.h"

#define BUDGET "metric: polls.max_ns, max_increase: 20%"

static void save_program(const char *directory, const char *program, int poll_ms)
{
    struct trace *t = new_trace();
    trace_metadata(t, "boot_id", textf("%s-%s", directory, program));
    trace_metadata(t, "service", program);
    trace_poll(t, MS(1), MS(1 + poll_ms), 0, 1);
    save_as(t, textf("%s/%s.bin", directory, program));
}

/* The program lies between two helpers, one of them slower than it ever is. */
static void save_script(const char *directory, const char *program, int poll_ms)
{
    save_program(directory, "date", 1);
    save_program(directory, "sh", 1);
    save_program(directory, "sleep", 1);
    save_program(directory, "tar", 40);
    save_program(directory, program, poll_ms);
}

LONG_TEST(other_programs_do_not_hide_an_increase)
{
    save_script("old", "app", 5);
    save_script("new", "app", 20);
    output_of(gate(BUDGET, "old --baseline old --format json -o old.json"));
    const char *baselines[] = {"old", "old.json"};
    for (size_t i = 0; i < COUNT_OF(baselines); i++) {
        assert_int_equal(gate(BUDGET, textf("old --baseline %s", baselines[i])).status, 0);
        struct outcome run = gate(BUDGET, textf("new --baseline %s", baselines[i]));
        assert_int_equal(run.status, 1);
        assert_contains(result_of(run, "message"), "app: 20.0 ms against a baseline of 5.00 ms");
    }
}

TEST(a_renamed_program_is_compared_with_the_one_that_is_gone)
{
    save_script("old", "app-1", 5);
    save_script("same", "app-2", 5);
    save_script("slow", "app-2", 20);
    assert_int_equal(gate(BUDGET, "same --baseline old").status, 0);
    assert_contains(
        result_of(gate(BUDGET, "slow --baseline old"), "message"),
        "app-2, which the baseline does not name: 20.0 ms against a baseline of 5.00 ms");
}

TEST(a_baseline_that_names_no_program_gives_its_highest_runs)
{
    write_text("old.json", "{\"version\": 1, \"runs\": 5, \"metrics\": {}, \"budgets\": [{\"key\":"
                           " \"polls.max_ns\", \"runs\": [1e6, 1e6, 40e6, 1e6, 5e6]}]}");
    save_script("same", "app", 5);
    save_script("slow", "app", 90);
    assert_int_equal(gate(BUDGET, "same --baseline old.json").status, 0);
    assert_int_equal(gate(BUDGET, "slow --baseline old.json").status, 1);
}

TEST(a_pooled_baseline_is_compared_with_the_pooled_value)
{
    const char *budget = "metric: polls.p50_ns, max_increase: 20%";
    save_script("old", "app", 5);
    output_of(T9("analyze", "old", "--format", "json", "-o", "old.json"));
    assert_verdict(budget, "old --baseline old.json", "0,passed,1000000");
}

/* Three processes of one program in one recording. The last runs for `last_ms`. */
static const char *save_workers(const char *path, int last_ms)
{
    struct buf *text = new_buf();
    for (int pid = 1; pid <= 3; pid++)
        buf_printf(text, "app %d/%d [00%d] 1.000000000: PERF_RECORD_SWITCH IN\n", pid, pid, pid);
    for (int pid = 1; pid <= 3; pid++)
        buf_printf(text, "app %d/%d [00%d] 1.%03d000000: PERF_RECORD_SWITCH OUT\n", pid, pid, pid,
                   pid == 3 ? last_ms : 1);
    return write_text(path, text->data);
}

TEST(processes_that_were_recorded_together_are_one_run)
{
    save_workers("old.txt", 5);
    save_workers("new.txt", 20);
    struct outcome run = gate(BUDGET, "new.txt --baseline old.txt");
    assert_int_equal(run.status, 1);
    assert_text(result_of(run, "programs"), "[\"app\"]");
    assert_contains(result_of(run, "message"), "20.0 ms against a baseline of 5.00 ms");
}
