/* What to say when the recorder was set up so that something cannot be seen. */
#include "support/test.h"

static const char *setup_report(struct trace *t)
{
    return report_of(textf("%s --only setup", save(t)));
}

static void check_advice(struct trace *t, const char *rule, const char *advice)
{
    const char *report = setup_report(t);
    assert_findings(report, "rule", rule);
    assert_contains(json_at(report, "$.findings[0].advice"), advice);
}

/* Ten different stacks. */
static struct trace *sampled(size_t depth, const char *file)
{
    struct trace *t = new_trace();
    for (int i = 1; i <= 10; i++) {
        struct named_stack stack = STACK(CODE(textf("app::leaf%d", i), file, i),
                                         CODE("app::serve", file, 20), CODE("app::main", file, 30));
        stack.count = depth;
        trace_sample(t, MS(i), ON_CPU, 0, stack);
    }
    return t;
}

TEST(a_complete_set_up_needs_no_advice)
{
    struct trace *t = sampled(3, "src/main.rs");
    trace_metadata(t, "tokio.unstable", "true");
    trace_metadata(t, "segment.sealed_clean", "true");
    trace_spawn(t, MS(20), 1, DEFAULT_LOC);
    trace_poll(t, MS(21), MS(22), 0, 1);
    trace_wake(t, MS(23), 0, 1);
    trace_sample(
        t, MS(24), SWITCH, 0,
        SLEEPING_IN(CODE("app::nap", "src/main.rs", 1), CODE("app::main", "src/main.rs", 2)));
    assert_findings(setup_report(t), "count(*)", "0");
}

TEST(shallow_stacks_ask_for_frame_pointers)
{
    check_advice(sampled(2, "src/main.rs"), "no_frame_pointers", "force-frame-pointers");
}

TEST(names_without_lines_ask_for_debug_information)
{
    check_advice(sampled(3, ""), "no_source_lines", "line-tables-only");
}

TEST(addresses_without_names_ask_for_symbols)
{
    struct trace *t = new_trace();
    TRACE_EVENT(t, "CpuSampleEvent", MS(1), F_INT("worker_id", 0), F_INT("tid", 100),
                F_INT("source", ON_CPU),
                F_STACK("callchain", WIRE_STACK, 0x401000, 0x402000, 0x403000));
    check_advice(t, "no_symbols", "strip");
}

TEST(spawns_without_wakes_ask_to_spawn_through_the_recorder)
{
    struct trace *t = new_trace();
    trace_spawn(t, MS(1), 1, DEFAULT_LOC);
    trace_poll(t, MS(2), MS(4), 0, 1);
    trace_sample(t, MS(3), SWITCH, 0, SLEEPING_IN(CODE("app::nap", "src/main.rs", 1)));
    check_advice(t, "no_wakes", "instead of tokio::spawn");
}

TEST(spawns_without_polls_ask_to_attach_the_runtime)
{
    struct trace *t = new_trace();
    trace_spawn(t, MS(1), 1, DEFAULT_LOC);
    check_advice(t, "no_polls", "runtime");
}

TEST(polls_without_context_switches_ask_for_them)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(2), 0, 1);
    check_advice(t, "no_sched_samples", "with_sched_events");
}

static struct trace *with_metadata(const char *key, const char *value)
{
    struct trace *t = new_trace();
    trace_mark(t, MS(1));
    trace_metadata(t, key, value);
    return t;
}

TEST(what_the_metadata_admits_is_passed_on)
{
    check_advice(with_metadata("tokio.unstable", "false"), "partial_coverage", "tokio_unstable");
    check_advice(with_metadata("segment.sealed_clean", "false"), "unclean_seal", "segments");
    check_advice(with_metadata("segment.prior_sealed_clean", "false"), "unclean_seal", "segments");
    check_advice(with_metadata("cpu.profile.start_error", "denied"), "no_cpu_profiler",
                 "perf_event_paranoid");
    check_advice(with_metadata("sched.profile.start_error", "denied"), "no_sched_profiler",
                 "perf_event_paranoid");
}

TEST(dropped_allocation_samples_ask_for_a_lower_rate)
{
    struct trace *t = new_trace();
    TRACE_EVENT(t, "MemoryProfileOverflowEvent", MS(1), F_INT("dropped_allocs", 5),
                F_INT("dropped_frees", 0));
    check_advice(t, "dropped_allocations", "sample_rate_bytes");
}

static void check_not_measured(const char *report, const char *analyzer, const char *remedy)
{
    assert_text(json_at(report, textf("$.analyzers.%s.status", analyzer)), "not_measured");
    assert_contains(json_at(report, textf("$.analyzers.%s.reason", analyzer)), remedy);
    assert_text(json_query(report, textf("SELECT DISTINCT type FROM json_each(:json, '$.metrics')"
                                         " WHERE key GLOB '%s.*'",
                                         analyzer)),
                "null");
}

TEST(an_analyzer_without_its_data_says_how_to_record_it)
{
    static const struct {
        const char *analyzer, *remedy;
    } cases[] = {
        {"stalls", "runtime"},
        {"long_polls", "runtime"},
        {"hangs", "runtime"},
        {"blocking", "runtime"},
        {"delays", "runtime"},
        {"utilization", "runtime"},
        {"polls", "runtime"},
        {"queues", "runtime"},
        {"tasks", "task_tracking_enabled"},
        {"task_dumps", "taskdump"},
        {"spans", "Dial9TracingLayer"},
        {"hotspots", "cpu-profiling"},
        {"memory", "memory-profiling"},
        {"kernel_wait", "Linux"},
        {"resources", "process-resource"},
    };
    struct trace *t = with_metadata("service", "bare");
    const char *report = report_of(save(t));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_not_measured(report, cases[i].analyzer, cases[i].remedy);
    assert_text(json_query(report, "SELECT key FROM json_each(:json, '$.analyzers')"
                                   " WHERE value ->> 'status' = 'ok'"),
                "summary\nsetup");

    trace_poll(t, MS(2), MS(3), 0, 1);
    report = report_of(save(t));
    check_not_measured(report, "blocking", "with_sched_events");
    check_not_measured(report, "delays", "instead of tokio::spawn");
}

/* Twenty processes, each with one sample whose frames are `chain`. */
static const char *plain_profile(const char *chain)
{
    struct buf *script = new_buf();
    for (int pid = 1; pid <= 20; pid++)
        buf_printf(script, "app %d/%d %d.000000: cycles:\n%s\n", pid, pid, pid, chain);
    return report_of(textf("%s --only setup", write_text("perf.txt", buf_string(script))));
}

TEST(the_processes_of_one_profile_get_one_finding_and_no_rust_advice)
{
    const char *report = plain_profile("\t10 spin (/srv/app)\n\t20 main (/srv/app)\n");
    assert_findings(report, "rule, process_id", "no_frame_pointers,");
    assert_contains(json_at(report, "$.findings[0].advice"), "-fno-omit-frame-pointer");
    assert_lacks(report, "RUSTFLAGS");
}

TEST(samples_without_callers_ask_for_call_stacks)
{
    assert_contains(json_at(plain_profile("\t10 spin (/srv/app)\n"), "$.findings[0].advice"),
                    "take call stacks");
}

TEST(the_advice_for_missing_names_is_the_recorders_own)
{
    const char *report =
        plain_profile("\t1 [unknown] (/a)\n\t2 [unknown] (/a)\n\t3 [unknown] (/a)\n");
    assert_findings(report, "rule", "no_symbols");
    assert_contains(json_at(report, "$.findings[0].advice"), "--symfs");
    assert_text(json_at(report, "$.findings[0].message"),
                "None of the sampled addresses has a name.");
}

TEST(an_active_file_without_worker_events_is_not_blamed_on_the_set_up)
{
    struct trace *t = new_trace();
    TRACE_EVENT(t, "QueueSampleEvent", MS(1), F_INT("global_queue", 0));
    trace_mark(t, MS(9));
    const char *active = save_as(t, "trace.0.bin.active");
    assert_findings(report_of(textf("%s --only setup", active)), "rule", "unflushed");
    assert_lacks(rows_of(active, "SELECT remedy FROM not_recorded"), "attach_tokio_runtime");
    assert_findings(setup_report(t), "count(*)", "0");
}

TEST(hidden_kernel_names_ask_for_kptr_restrict)
{
    struct trace *t = new_trace();
    trace_sample(t, MS(1), ON_CPU, 0,
                 STACK(KERNEL("[kernel] 0xffffffff81000000"), CODE("app::f", "src/f.rs", 3)));
    check_advice(t, "no_kernel_symbols", "kptr_restrict");
}
