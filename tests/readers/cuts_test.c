/* Cuts archives, databases and a small file of each format at every byte, plain and gzipped. */
#include "model/problem_kinds.h"
#include "support/ghc_log.h"
#include "support/go_trace.h"
#include "support/jfr_writer.h"
#include "support/pack.h"
#include "support/schedule.h"
#include "support/stackpulse_writer.h"
#include "support/tables.h"

#include <unistd.h>

/* How a reader can tell that a plain file is cut. */
enum ending {
    ENDS_AT_ANY_RECORD,
    ENDS_WITH_A_MARK,
    ENDS_AT_ANY_LINE,
};

struct specimen {
    const struct buf *bytes;
    enum ending ending;
    const char *const *facts;
};

enum { REFUSED = -2, LOOKS_WHOLE = -1 };

static const char *write_cut(const struct buf *file, size_t length)
{
    unlink("cut"); /* some file systems wait for the disk when a file is overwritten */
    return write_bytes("cut", file->data, length);
}

/* The offset that the `truncated` problem names, or one of the above. */
static int64_t read_cut(const struct specimen *specimen, const struct buf *file, size_t length,
                        const char *truth)
{
    size_t buffers = buffer_count();
    note_case("the first %zu of %zu bytes%s", length, file->length,
              file == specimen->bytes ? "" : " of gzip");
    struct model model = {0};
    struct error err;
    int64_t result = REFUSED;
    if (load_model(&model, ARGS(write_cut(file, length)), &err)) {
        assert_lines_within(facts_of(&model, specimen->facts), truth, "invented");
        assert_null(find_problem(&model, "corrupt"));
        const struct problem *problem = find_problem(&model, "truncated");
        result = problem ? problem->byte_offset : LOOKS_WHOLE;
    } else {
        assert_int_equal(err.status, STATUS_IO);
        assert_true(text_starts_with(err.message, "cut: "));
    }
    model_release(&model);
    release_buffers_after(buffers);
    return result;
}

static void sweep_plain(const struct specimen *specimen, const char *truth)
{
    const struct buf *file = specimen->bytes;
    int64_t before = REFUSED;
    for (size_t length = 0; length < file->length; length++) {
        int64_t result = read_cut(specimen, file, length, truth);
        if (specimen->ending == ENDS_AT_ANY_LINE) {
            assert_true(result != LOOKS_WHOLE || strchr(")\n", file->data[length - 1]));
        } else {
            /* A cut goes unnoticed only where the cuts after it say that their record starts. */
            assert_true(result != LOOKS_WHOLE || specimen->ending == ENDS_AT_ANY_RECORD);
            assert_true(before != LOOKS_WHOLE || result == (int64_t)length - 1);
            assert_true(before == REFUSED || result != REFUSED);
        }
        before = result;
    }
    assert_int_not_equal(before, REFUSED);
}

static void sweep_gzipped(const struct specimen *specimen, const char *truth)
{
    struct buf *packed = new_buf();
    gzip_member(packed, specimen->bytes->data, specimen->bytes->length);
    for (size_t length = 0; length < packed->length; length++)
        assert_int_not_equal(read_cut(specimen, packed, length, truth), LOOKS_WHOLE);
    assert_true(read_cut(specimen, packed, packed->length - 1, truth) >= 0);
    assert_int_equal(read_cut(specimen, packed, packed->length, truth), LOOKS_WHOLE);
}

static void sweep(struct specimen specimen)
{
    struct model model = {0};
    require_model(&model, ARGS(write_bytes("whole", specimen.bytes->data, specimen.bytes->length)));
    const char *truth = facts_of(&model, specimen.facts);
    model_release(&model);
    assert_true(count_lines(truth) >= 2);
    sweep_plain(&specimen, truth);
    sweep_gzipped(&specimen, truth);
}

static const struct buf *buf_of(const char *text)
{
    struct buf *bytes = new_buf();
    buf_add_string(bytes, text);
    return bytes;
}

/* Parks, delays and spans are left out: a file that ends between records changes them by right. */
TEST(dial9)
{
    struct dice dice = {1};
    struct schedule schedule = random_schedule(&dice, 2, 40);
    sweep((struct specimen){schedule_file(&schedule, &dice, 40), ENDS_AT_ANY_RECORD,
                            ARGS("polls worker_id task_id start_ns dur_ns spawn_loc",
                                 "actives worker_id start_ns dur_ns cpu_ns", "wakes ts_ns task_id",
                                 "tasks task_id spawn_ns", "span_segments start_ns dur_ns",
                                 "samples ts_ns task_id")});
    schedule_release(&schedule);
}

TEST(ghc)
{
    enum { CREATE = 0, YIELD = 3 };
    struct buf *log = new_log();
    for (int capability = 0; capability < 2; capability++) {
        log_block(log, capability);
        log_event(log, CREATE, 1, "4", capability + 1);
        for (int run = 1; run <= 3; run++)
            log_run(log, capability + 1, 100 * run, 110 * run + capability, YIELD);
    }
    sweep((struct specimen){read_file(save_log(log)), ENDS_WITH_A_MARK,
                            ARGS("polls worker_id task_id start_ns dur_ns stop_reason",
                                 "polls task_id start_ns delay_ns", "tasks task_id spawn_ns")});
}

TEST(go)
{
    struct go_trace t = new_go_trace(26);
    for (int proc = 0; proc < 2; proc++) {
        uint64_t id = (uint64_t)proc + 1;
        go_running(&t, proc, proc, proc + 1);
        go_event(&t, 2 + proc, GO_CREATE, id + 2, go_stack(&t, "main.work"), 0);
        go_event(&t, 4 + proc, GO_BLOCK, go_string(&t, "sleep"), go_stack(&t, "time.Sleep"));
        go_event(&t, 6 + proc, GO_UNBLOCK, id, 1, 0);
        go_event(&t, 8 + proc, GO_START, id, 2);
        go_event(&t, 10 + proc, GO_DESTROY);
    }
    sweep(
        (struct specimen){read_file(save_go_trace(&t)), ENDS_WITH_A_MARK,
                          ARGS("polls worker_id task_id start_ns dur_ns stop_reason",
                               "polls task_id start_ns delay_ns", "tasks task_id spawn_ns name")});
}

/* The last poll of a thread is left out: it ends with the last event that was read. */
TEST(jfr)
{
    struct jfr_writer *w = new_jfr(1);
    jfr_thread(w, 1, "clerk");
    for (int i = 1; i <= 3; i++) {
        jfr_event(w, "jdk.ThreadSleep", 10 * i, i, 1, "");
        jfr_event(w, "jdk.GCPhasePause", 10 * i + 5, i, 1, "");
    }
    sweep((struct specimen){jfr_chunk(w), ENDS_WITH_A_MARK,
                            ARGS("polls task_id start_ns dur_ns stop_reason",
                                 "gc_pauses start_ns dur_ns", "tasks task_id name")});
}

TEST(perf_script)
{
    sweep((struct specimen){
        buf_of(
            "app 17 1.000010: 250 cycles:\n\t10 leaf+0x1 (/bin/app)\n\t20 main+0x2 (/bin/app)\n\n"
            "app 17 2.000020: 260 cycles:\n\t30 other (/bin/app)\n\t20 main+0x2 (/bin/app)\n\n"),
        ENDS_AT_ANY_LINE,
        ARGS("samples ts_ns weight event", "threads tid name", "frames address symbol module")});
}

TEST(perf_scheduler)
{
    sweep((struct specimen){
        buf_of("a 1/1 [000] 1.000010: PERF_RECORD_SWITCH IN\n"
               "a 1/1 [000] 1.000020: sched:sched_waking: comm=b pid=2 prio=120 target_cpu=000\n"
               "\t10 unlock (/bin/a)\n\n"
               "a 1/1 [000] 1.000030: PERF_RECORD_SWITCH OUT preempt\n"
               "b 1/2 [000] 1.000040: PERF_RECORD_SWITCH IN\n"
               "b 1/2 [000] 1.000050: PERF_RECORD_SWITCH OUT\n"),
        ENDS_AT_ANY_LINE,
        ARGS("polls task_id start_ns delay_ns waker_task_id", "tasks task_id name")});
}

TEST(stackpulse)
{
    struct spool_writer s = new_spool(4, 0);
    uint32_t mapping = put_mapping(&s, (struct mapped){7, 4096, 4096, .path = "/absent/app"});
    uint32_t thread = put_thread(&s, 7, 300), node = NO_PARENT;
    for (uint64_t depth = 1; depth <= 4; depth++) {
        node = put_node(&s, node, put_mapped_frame(&s, mapping, 200 * depth));
        put_sample(&s, MS(depth), thread, node);
    }
    sweep((struct specimen){s.bytes, ENDS_AT_ANY_RECORD,
                            ARGS("samples ts_ns stack_id", "stack_frames stack_id depth frame_id",
                                 "frames address module")});
}

TEST(calltrace)
{
    sweep((struct specimen){
        buf_of("{\"metadata\":{\"calltrace_version\":\"1.1.4\",\"start_time\":\"1\","
               "\"end_time\":\"2\"},\"threads\":[{\"thread_id\":17,\"call_tree\":{\"function\":"
               "\"outer\",\"start_time\":\"1\",\"duration_us\":250,\"children\":[{\"function\":"
               "\"inner\",\"start_time\":\"1.00001\",\"duration_us\":120}]}}]}"),
        ENDS_WITH_A_MARK, ARGS("calls start_ns dur_ns depth", "frames symbol", "threads tid")});
}

TEST(magic_trace)
{
    /* Events of thread 1, each with a name of one inline byte. */
    const uint64_t event = 4 | 3 << 4 | 1 << 24 | UINT64_C(0x8001) << 48;
    const uint64_t begin = event | 2 << 16, end = event | 3 << 16;
    const uint64_t records[][3] = {
        {3 | 3 << 4 | 1 << 16, 40, 41},
        {begin, 10, 'a'},
        {begin, 20, 'b'},
        {end, 300, 'b'},
        {begin, 400, 'c'},
        {end, 700, 'c'},
        {end, 900, 'a'},
    };
    struct trace *words = new_trace();
    buf_add(&words->bytes, "\x10\x00\x04\x46\x78\x54\x16", 8);
    for (size_t i = 0; i < 3 * COUNT_OF(records); i++)
        trace_put(words, records[i / 3][i % 3], 8);
    sweep((struct specimen){&words->bytes, ENDS_AT_ANY_RECORD,
                            ARGS("calls start_ns dur_ns depth", "frames symbol")});
}

static const char *two_polls(int task, const char *path)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(10 * task), MS(10 * task + 1), 0, task);
    trace_poll(t, MS(10 * task + 2), MS(10 * task + 5), 0, task);
    return save_as(t, path);
}

static bool reports_damage(const struct model *model)
{
    VEC_EACH (problem, model->problems) {
        if (problem_is(model_text(model, problem->kind), PROBLEM_DAMAGE))
            return true;
    }
    return false;
}

/* A cut may go unnoticed only in the last `padding` bytes, and then loses nothing. */
static void sweep_packed(const char *path, size_t padding)
{
    const char *const *facts = ARGS("polls task_id start_ns dur_ns");
    const struct buf *file = read_file(path);
    struct model model = {0};
    require_model(&model, ARGS(path));
    const char *truth = facts_of(&model, facts);
    assert_true(count_lines(truth) >= 2 && !reports_damage(&model));
    model_release(&model);
    size_t step = 1 + file->length / (500 * effort()); /* a plain tar is mostly zeros */
    for (size_t length = 0; length < file->length; length += step) {
        size_t buffers = buffer_count();
        note_case("the first %zu of %zu bytes of %s", length, file->length, path);
        struct error err;
        model = (struct model){0};
        if (!load_model(&model, ARGS(write_cut(file, length)), &err)) {
            assert_int_equal(err.status, STATUS_IO);
            assert_true(text_starts_with(err.message, "cut"));
        } else if (reports_damage(&model)) {
            assert_lines_within(facts_of(&model, facts), truth, "invented");
        } else {
            assert_true(length >= file->length - padding);
            assert_text(facts_of(&model, facts), truth);
        }
        model_release(&model);
        release_buffers_after(buffers);
    }
}

TEST(compressed_files)
{
    for (const char *const *name = ARGS("t.zstd", "t.xz", "t.bzip2"); *name; name++)
        sweep_packed(pack(*name, ARGS(two_polls(1, "t.bin"))), 0);
}

TEST(archives)
{
    enum { TAR_BLOCK_BYTES = 512 };
    const char *const *members = ARGS(two_polls(1, "a.bin"), two_polls(2, "b.bin.gz"));
    sweep_packed(pack("a.tar", members), TAR_BLOCK_BYTES);
    for (const char *const *name = ARGS("a.zip", "a.tar.gz"); *name; name++)
        sweep_packed(pack(*name, members), 0);
}

/* SQLite reads what a last page lacks as zeros, so cuts are closest at the end. */
static void sweep_database(const char *golden, const char *const *const *commands)
{
    const char *packed = project_path(textf("tests/golden/%s", golden));
    output_of(run_program(packed, ARGS("sh", "-c", "gzip -dc >whole")));
    const struct buf *file = read_file("whole");
    for (const char *const *const *command = commands; *command; command++) {
        output_of(run_t9(NULL, *command, "whole"));
        for (size_t lost = 1; lost <= file->length; lost += 1 + lost * 3 / effort()) {
            note_case("%s without its last %zu bytes", golden, lost);
            struct outcome run = run_t9(NULL, *command, write_cut(file, file->length - lost));
            assert_refused(run, STATUS_IO, "t9: cut: ");
        }
    }
}

TEST(a_database_of_version_1)
{
    sweep_database("version-1.db.gz",
                   (const char *const *const[]){ARGS("sql", "SELECT count(*) FROM polls"),
                                                ARGS("import", "--force", "-o", "new.db"), NULL});
}

TEST(a_fleet_database)
{
    sweep_database("fleet-1.db.gz",
                   (const char *const *const[]){ARGS("sql", "SELECT count(*) FROM runs"),
                                                ARGS("fleet"), NULL});
}

/* Whatever becomes of one host's file, the other's polls count, and the loss is told. */
TEST(a_file_among_a_fleets)
{
    two_polls(1, "hosts/whole.bin");
    const struct buf *file = read_file(two_polls(2, "packed.bin.gz"));
    for (size_t lost = 1; lost <= file->length; lost += 1 + 2 * lost / effort()) {
        note_case("without its last %zu bytes", lost);
        write_bytes("hosts/trace.0.bin.gz", file->data, file->length - lost);
        unlink("fleet.db");
        struct outcome run = T9("fleet", "hosts", "-o", "fleet.db");
        output_of(run);
        assert_contains(run.err, "trace.0.bin.gz");
        assert_sql("fleet.db",
                   "SELECT sum(total_ns) IN (4000000, 5000000, 8000000) FROM histograms"
                   " WHERE measure = 'poll'",
                   "1");
    }
}
