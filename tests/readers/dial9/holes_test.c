/* Damage in the middle of a dial9 trace: what comes after is read, and nothing is invented. */
#include "support/schedule.h"
#include "support/tables.h"

#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/capability.h>
#include <sys/prctl.h>
#endif

enum { NO_SUCH_TAG = 0x63, ZEROED_BYTES = 64, HEADER_BYTES = 5 };

static void put_hole(struct trace *t)
{
    trace_put(t, NO_SUCH_TAG, 1);
    trace_batch(t);
}

static const char *whole_truth(const struct schedule *schedule)
{
    return textf("%s%s", buf_string(schedule->truth), buf_string(schedule->span_tails));
}

static size_t next_header(const struct buf *file, size_t at)
{
    while (at < file->length && (file->length - at < HEADER_BYTES ||
                                 memcmp(file->data + at, "TRC\0\1", HEADER_BYTES) != 0))
        at++;
    return at;
}

static int64_t events_in(const char *bytes, size_t length)
{
    struct model model = {0};
    struct error err;
    bool ok = load_model(&model, ARGS(write_bytes("part.bin", bytes, length)), &err);
    int64_t events = ok ? model.inputs.items[0].events : 0;
    model_release(&model);
    return events;
}

static void check_zeroed_at(const struct buf *file, size_t at, const char *truth)
{
    struct buf *damaged = new_buf();
    buf_add(damaged, file->data, file->length);
    memset(damaged->data + at, 0, ZEROED_BYTES);
    struct model model = {0};
    require_model(&model, ARGS(write_bytes("hole.bin", damaged->data, damaged->length)));
    assert_lines_within(facts_of(&model, schedule_facts), truth,
                        textf("invented, with zeros at %zu", at));
    const struct problem *problem = find_problem(&model, "corrupt");
    assert_non_null(problem);
    size_t stopped = (size_t)problem->byte_offset, resumed = next_header(damaged, at);
    assert_in_range(stopped, at - MIN(at, 200), at + ZEROED_BYTES);
    assert_contains(model_text(&model, problem->message),
                    textf("skipped %zu bytes", resumed - stopped));
    assert_int_equal(model.inputs.items[0].events,
                     events_in(file->data, stopped) +
                         events_in(file->data + resumed, file->length - resumed));
    model_release(&model);
}

static void survives_zeros(struct dice *dice)
{
    struct schedule schedule = random_schedule(dice, 2 + (int)roll(dice, 3), 300);
    const struct buf *file = schedule_file(&schedule, dice, 60);
    const char *truth = whole_truth(&schedule);
    /* Some events are spared, as a part that has none cannot be read for comparison. */
    size_t first =
        next_header(file, next_header(file, schedule_preamble(&schedule)->length + 1) + 1);
    for (size_t at = first; at + ZEROED_BYTES <= file->length; at += 1 + roll(dice, 100))
        check_zeroed_at(file, at, truth);
    schedule_release(&schedule);
}

TEST(a_block_of_zeros_anywhere_costs_its_batches_and_invents_nothing)
{
    for_each_seed(3, survives_zeros);
}

static void survives_lost_batches(struct dice *dice)
{
    struct schedule schedule = random_schedule(dice, 2 + (int)roll(dice, 3), 400);
    const struct buf *preamble = schedule_preamble(&schedule);
    struct buf *file = new_buf();
    buf_add(file, preamble->data, preamble->length);
    batches all = schedule_batches(&schedule, dice, 20 + roll(dice, 200));
    size_t spared = roll(dice, all.count), rarity = 2 + roll(dice, all.count);
    for (size_t i = 0; i < all.count; i++) {
        buf_add(file, all.items[i]->data, all.items[i]->length);
        if (i != spared && roll(dice, rarity) == 0)
            file->data[file->length - all.items[i]->length + HEADER_BYTES] = NO_SUCH_TAG;
    }
    struct model model = {0};
    require_model(&model, ARGS(write_bytes("holes.bin", file->data, file->length)));
    assert_lines_within(facts_of(&model, schedule_facts), whole_truth(&schedule), "invented");
    model_release(&model);
    VEC_RELEASE(all);
    schedule_release(&schedule);
}

TEST(whole_batches_may_be_lost_and_nothing_is_invented)
{
    for_each_seed(150, survives_lost_batches);
}

TEST(no_number_of_holes_between_a_start_and_an_end_makes_a_poll)
{
    static const int counts[] = {1, 255, 256, 510, 512};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        struct trace *t = new_trace();
        trace_poll_start(t, MS(1), 0, 1, DEFAULT_LOC);
        for (int hole = 0; hole < counts[i]; hole++) {
            put_hole(t);
            trace_poll(t, MS(2 + hole), MS(2 + hole) + 1, 1, 2);
        }
        trace_poll_end(t, MS(900), 0);
        assert_sql(save(t), "SELECT task_id, count(*) FROM polls GROUP BY 1",
                   textf("2,%d", counts[i]));
    }
}

TEST(holes_add_up_over_segments)
{
    struct trace *first = new_trace(), *second = new_trace();
    trace_poll_start(first, MS(1), 0, 1, DEFAULT_LOC);
    for (int hole = 0; hole < 256; hole++)
        put_hole(first);
    trace_poll_start(first, MS(2), 1, 2, DEFAULT_LOC);
    trace_poll_end(second, MS(3), 0);
    trace_poll_end(second, MS(4), 1);
    save_as(first, "run/trace.0.bin");
    save_as(second, "run/trace.1.bin");
    assert_sql("run", "SELECT task_id, dur_ns FROM polls", "2,2000000");
}

TEST(a_span_across_a_hole_has_no_duration_and_is_not_called_open)
{
    struct trace *t = new_trace();
    trace_span_enter(t, MS(1), 1, 5, "request");
    put_hole(t);
    trace_span_exit(t, MS(3000), 1, 5, "request");
    trace_span_enter(t, MS(3001), 1, 6, "request");
    trace_span_exit(t, MS(3002), 1, 6, "request");
    assert_sql(save(t), "SELECT dur_ns, crosses_loss FROM spans", ",1\n1000000,0");
    const char *report = report_of("trace.bin --only spans");
    assert_metric(report, "spans.open", "0");
    assert_findings(report, "rule", "");
}

TEST(a_task_that_may_have_yielded_in_a_hole_is_not_said_never_to)
{
    struct trace *t = new_trace();
    trace_unpark(t, MS(1), 0, 0);
    for (int task = 1; task <= 3; task++)
        trace_spawn(t, MS(2), task, textf("src/main.rs:%d:1", task));
    trace_poll_at(t, MS(3), MS(1500), 0, 1, "src/main.rs:1:1");
    put_hole(t);
    trace_poll_at(t, MS(2000), MS(4000), 0, 2, "src/main.rs:2:1");
    trace_poll_start(t, MS(4001), 0, 3, "src/main.rs:3:1");
    put_hole(t);
    trace_mark(t, MS(9000));
    save(t);
    assert_findings(report_of("trace.bin --only hangs"), "rule, subject", "never_yielded,--task 1");
}

/* Another thread spawns a task each ms for 800 ms. The worker's batches hold 10 ms each. */
static const char *leaking_sites(bool leaks, int first_lost_ms, int last_lost_ms)
{
    struct trace *t = new_trace();
    for (int ms = 1; ms <= 800; ms++)
        trace_spawn(t, MS(ms), ms, DEFAULT_LOC);
    for (int ms = 1; ms <= 800; ms++) {
        bool is_lost = ms >= first_lost_ms && ms <= last_lost_ms && ms / 10 % 2;
        if (is_lost && ms % 10 == 0)
            put_hole(t);
        if (!is_lost)
            trace_poll(t, MS(ms) + 1, MS(ms) + 2, 0, ms);
        if (!is_lost && (!leaks || ms % 2))
            trace_terminate(t, MS(ms) + 3, ms);
    }
    save(t);
    return json_at(report_of("trace.bin --only tasks"), "$.metrics.\"tasks.leaking_sites\"");
}

TEST(lost_ends_are_no_leak_and_a_hole_hides_none)
{
    assert_text(leaking_sites(false, 1, 800), "null");
    assert_text(leaking_sites(false, 410, 800), "0");
    assert_text(leaking_sites(true, 610, 619), "1");
}

static void write_three_segments(void)
{
    for (int i = 0; i < 3; i++) {
        struct trace *t = new_trace();
        trace_metadata(t, "boot_id", "abcd-7");
        trace_poll_end(t, MS(10 * i + 1), 0);
        trace_poll(t, MS(10 * i + 2), MS(10 * i + 3), 0, i + 1);
        trace_poll_start(t, MS(10 * i + 4), 0, 9, DEFAULT_LOC);
        save_as(t, textf("run/trace.%d.bin.gz", i));
    }
}

static void assert_only_the_middle_is_lost(void)
{
    assert_sql("run", "SELECT task_id FROM polls", "1\n3");
    assert_contains(sql("run", "SELECT 1").err, "run/trace.1.bin.gz");
    assert_refused(analyze("run --strict"), 3, "run/trace.1.bin.gz");
}

TEST(a_ruined_file_in_a_directory_loses_no_other)
{
    static const char zeros[4096];
    write_three_segments();
    const struct buf *whole = read_file("run/trace.1.bin.gz");
    static const size_t cuts[] = {1, 2, 12};
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        write_bytes("run/trace.1.bin.gz", whole->data, cuts[i]);
        assert_only_the_middle_is_lost();
    }
    write_text("run/trace.1.bin.gz", "\x1f\x8b is all that this has of gzip");
    assert_only_the_middle_is_lost();
    write_bytes("run/trace.1.bin.gz", "TRC\0\7", HEADER_BYTES);
    assert_only_the_middle_is_lost();
    write_bytes("run/trace.1.bin.gz", zeros, sizeof zeros);
    assert_only_the_middle_is_lost();
}

TEST(a_dangling_link_in_a_directory_loses_no_other_file)
{
    write_three_segments();
    assert_int_equal(unlink("run/trace.1.bin.gz"), 0);
    assert_int_equal(symlink("absent", "run/trace.1.bin.gz"), 0);
    assert_only_the_middle_is_lost();
}

/* Root's programs read any file, unless Linux withholds that power. It lasts for this test. */
static void obey_file_modes(void)
{
#ifdef __linux__
    if (geteuid() == 0) {
        assert_int_equal(prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0), 0);
        assert_int_equal(prctl(PR_CAPBSET_DROP, CAP_DAC_READ_SEARCH, 0, 0, 0), 0);
    }
#endif
}

TEST(a_forbidden_file_in_a_directory_loses_no_other)
{
    write_three_segments();
    assert_int_equal(chmod("run/trace.1.bin.gz", 0), 0);
    obey_file_modes();
    assert_only_the_middle_is_lost();
}
