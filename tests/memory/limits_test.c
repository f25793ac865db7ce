/* Limits on memory, threads and descriptors change nothing in the results. */
#include "containers/vec.h"
#include "memory/sanitizers.h"
#include "support/test.h"
#include "threads/machine.h"
#include "threads/parallel.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Runs t9 after a shell command such as `ulimit -n 16`. */
static struct outcome t9_after(const char *setup, const char *words)
{
    return run_program(NULL, ARGS("sh", "-c", textf("%s && exec \"$T9\" %s", setup, words)));
}

/* Its tables are blocks of several MiB. Some tasks have long histories, and wake the rest. */
static const char *busy_trace(int polls)
{
    struct trace *t = new_trace();
    for (int i = 0; i < polls; i++) {
        int task = i % 2 ? 100 + i % 10000 : 1 + i % 20;
        trace_wake(t, US(10 * i), i % 2 ? 1 + (i - 1) % 20 : 0, task);
        trace_poll(t, US(10 * i + 1), US(10 * i + 2 + i % 7), i % 4, task);
    }
    return save_as(t, "busy.bin.gz");
}

TEST(spilling_and_threads_change_no_byte_of_a_report)
{
    static const char *const options[] = {"--jobs 1", "--jobs 3", "--jobs 64",
                                          "--max-memory 32MiB --temp-dir ."};
    const char *inputs[] = {sample_recording("faulty.bin"), busy_trace(100000)};
    for (size_t input = 0; input < COUNT_OF(inputs); input++) {
        const char *expected = output_of(analyze(textf("-v %s", inputs[input])));
        for (size_t i = 0; i < COUNT_OF(options); i++)
            assert_text(output_of(analyze(textf("-v %s %s", inputs[input], options[i]))), expected);
    }
    assert_text(list_directory("."), "busy.bin.gz faulty.bin");
}

TEST(long_histories_give_the_same_waits_when_the_polls_spill)
{
    const char *words = textf("sql 'SELECT woken_by, role, count(*), sum(dur_ns), sum(wait_id), "
                              "sum(waker_task_id) FROM waits GROUP BY 1, 2' %s",
                              busy_trace(200000));
    const char *expected = output_of(t9_after(":", words));
    assert_contains(expected, "task");
    assert_text(output_of(t9_after(":", textf("%s --max-memory 32MiB --temp-dir .", words))),
                expected);
}

TEST(blocks_keep_their_contents_as_they_move_to_disk)
{
    VEC(uint32_t) numbers = {0};
    mem_set_budget(8 << 20);
    for (uint32_t i = 0; i < 3000000; i++)
        VEC_ADD(numbers, i);
    mem_set_budget(SIZE_MAX);
    VEC_RESERVE(numbers, numbers.capacity);
    size_t wrong = 0;
    for (uint32_t i = 0; i < numbers.count; i++)
        wrong += numbers.items[i] != i;
    VEC_RELEASE(numbers);
    assert_int_equal(wrong, 0);
}

TEST(a_reused_block_is_zeroed_wherever_it_lives)
{
    static const size_t sizes[] = {100, 400000, 1 << 20, 3 << 20, 1 << 20, 100};
    size_t dirty = 0;
    for (int spills = 1; spills >= 0; spills--) {
        mem_set_budget(spills ? 1 : SIZE_MAX);
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            char *block = mem_zeroed(sizes[i], 1);
            for (size_t at = 0; at < sizes[i]; at++)
                dirty += block[at] != 0;
            mem_free(memset(block, 1, sizes[i]));
        }
    }
    assert_int_equal(dirty, 0);
}

#if UNDER_ASAN
TEST(the_sanitizer_knows_the_end_of_a_block_wherever_it_lives)
{
    static const size_t sizes[] = {100, 1 << 20, (1 << 20) + 1, 3 << 20, 600000, 70};
    for (int spills = 0; spills <= 1; spills++) {
        mem_set_budget(spills ? 1 : SIZE_MAX);
        char *block = NULL;
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            block = mem_resize(block, sizes[i], 1);
            assert_ptr_equal(__asan_region_is_poisoned(block, sizes[i] + 1), block + sizes[i]);
        }
        mem_free(block);
    }
}

TEST(the_sanitizer_knows_that_a_block_kept_for_reuse_is_freed)
{
    char *large = mem_zeroed(1 << 20, 1);
    mem_free(large);
    assert_true(__asan_address_is_poisoned(large));
    mem_set_budget(1);
    char *piece = mem_zeroed(100, 1);
    mem_free(piece);
    assert_true(__asan_address_is_poisoned(piece));
}
#endif

/* A sanitizer's own mappings pass any such limit, and only Linux counts mappings against it. */
#if defined(__linux__) && !UNDER_ASAN && !UNDER_TSAN
TEST(the_default_budget_follows_the_data_limit)
{
    if (getenv("T9_EMULATED"))
        skip_because("the emulator's own memory counts against the limit");
    const char *words = textf("analyze %s", busy_trace(300000));
    assert_text(output_of(t9_after("ulimit -d 32000", words)), output_of(t9_after(":", words)));
    assert_refused(t9_after("ulimit -d 32000 && export TMPDIR=absent", words), 3, "in absent");
}
#endif

TEST(a_full_temporary_disk_is_an_error_that_names_it)
{
    const char *trace = busy_trace(100000);
    write_text("scratch/keep", "");
    assert_refused(t9_after("ulimit -f 100", textf("import %s -o out.db --max-memory 32MiB "
                                                   "--temp-dir scratch",
                                                   trace)),
                   3, "cannot write a temporary file in scratch: File too large");
    assert_text(list_directory("."), "busy.bin.gz scratch");
    assert_text(list_directory("scratch"), "keep");
}

TEST(sqlite_sorts_in_the_temporary_directory)
{
    write_text("scratch/sort.sql",
               "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)"
               " SELECT printf('%900d', i) AS text FROM n ORDER BY text DESC");
    const char *words = textf("sql -f scratch/sort.sql %s --temp-dir scratch", busy_trace(1));
    assert_refused(t9_after("ulimit -f 100", words), 3, "cannot write a temporary file in scratch");
}

TEST(bad_limits_are_refused)
{
    const char *trace = busy_trace(1);
    assert_refused(T9("analyze", trace, "--jobs", "0"), 2, "--jobs: '0' is not a whole number");
    assert_refused(T9("analyze", trace, "--sample", "x"), 2, "--sample: 'x' is not a whole number");
    assert_refused(T9("analyze", trace, "--max-memory", "512"), 2, "a size with a unit");
    assert_refused(T9("analyze", trace, "--max-memory", "31MiB"), 2, "give 32MiB or more");
    assert_refused(T9("fleet", trace, "--max-memory", "32MiB"), 2, "too little for a fleet");
    assert_refused(T9("analyze", trace, "--temp-dir", "absent"), 3, "in absent: No such file");
}

TEST(thousands_of_files_need_few_descriptors)
{
    for (int i = 0; i < 2000; i++) {
        struct trace *t = new_trace();
        trace_poll(t, MS(i), MS(i) + US(5), 0, 1);
        save_as(t, textf("d/trace.%d.bin", i));
    }
    const char *words = "sql --format csv 'SELECT count(*) AS n FROM polls' d";
    assert_text(output_of(t9_after("ulimit -n 16", words)), "n\n2000\n");
    words = "sql --format csv --max-memory 32MiB 'SELECT count(*) AS n FROM polls"
            " WHERE length(hex(zeroblob(1e7))) > 0' d";
    assert_text(output_of(t9_after("ulimit -n 16", words)), "n\n2000\n");
}

struct tally {
    pthread_t caller;
    atomic_int runs[100], runs_elsewhere;
};

static void count_run(void *context, size_t index)
{
    struct tally *tally = context;
    tally->runs[index]++;
    tally->runs_elsewhere += !pthread_equal(pthread_self(), tally->caller);
}

TEST(each_job_runs_once_and_a_limit_of_one_starts_no_thread)
{
    for (size_t limit = 1; limit <= 4; limit++) {
        struct tally tally = {pthread_self()};
        thread_set_limit(limit);
        run_each(count_run, COUNT_OF(tally.runs), &tally);
        for (size_t i = 0; i < COUNT_OF(tally.runs); i++)
            assert_int_equal(tally.runs[i], 1);
        assert_true(limit > 1 || tally.runs_elsewhere == 0);
    }
}

static void *wait_for_lock(void *lock)
{
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
    return NULL;
}

TEST(no_thread_starts_past_the_limit)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_t thread, refused;
    thread_set_limit(2);
    for (int round = 0; round < 2; round++) {
        pthread_mutex_lock(&lock);
        assert_true(thread_start(&thread, wait_for_lock, &lock));
        assert_false(thread_start(&refused, wait_for_lock, &lock));
        pthread_mutex_unlock(&lock);
        thread_join(thread);
    }
}

static double limit_of(const char *controller, const char *name, const char *per)
{
    return cgroup_limit("membership", "fs", (struct cgroup_setting){controller, name, per});
}

TEST(the_tightest_cgroup_on_the_way_to_the_root_counts)
{
    write_text("membership", "5:cpuset:/other\n4:memory:/docker/x\n3:cpu,cpuacct:/a\n0::/a/b\n");
    write_text("fs/a/b/memory.max", "max\n");
    write_text("fs/a/memory.max", "1000\n");
    write_text("fs/memory.max", "2000\n");
    write_text("fs/a/b/cpu.max", "150000 100000\n");
    write_text("fs/memory/memory.limit_in_bytes", "500\n"); /* a container sees only its own */
    write_text("fs/cpu/a/quota", "-1\n");
    write_text("fs/cpu/quota", "300\n");
    write_text("fs/cpu/period", "100\n");
    assert_true(limit_of("", "memory.max", NULL) == 1000);
    assert_true(limit_of("", "cpu.max", "cpu.max") == 1.5);
    assert_true(limit_of("memory", "memory.limit_in_bytes", NULL) == 500);
    assert_true(limit_of("cpu", "quota", "period") == 3);
    assert_true(isinf(limit_of("", "memory.high", NULL)));
}
