/* t9 fleet: a database that is written again, by several at once, or while its traces change. */
#include "support/seeds.h"

#include <stdio.h>
#include <unistd.h>

enum { SEGMENTS = 4, POLLS = 20, STEPS = 24 };

#define FLEET(words) output_of(run_t9(NULL, ARGS("fleet"), words))
#define TOTALS                                                                                     \
    "SELECT count(DISTINCT process_id), sum(count), sum(total_ns) FROM histograms"                 \
    " WHERE measure = 'poll'"

/* Polls are written out of order, and worker 1 flushes late, so that the files overlap in time. */
static const struct buf *segment(int number, bool has_boot_id)
{
    struct trace *t = new_trace();
    int64_t start = MS(1000 + 100 * POLLS * number);
    trace_clock_sync(t, start, 1786736220 * (int64_t)SECOND + start);
    if (has_boot_id)
        trace_metadata(t, "boot_id", "abcd-1");
    for (int i = 0; i < POLLS; i++) {
        for (int worker = 0; worker < 2; worker++) {
            int64_t at = start + MS(100 * (i ^ 2) - 450 * worker);
            trace_poll(t, at, at + (i == POLLS / 2 ? MS(30 + number) : US(i + 1)), worker,
                       1 + worker);
        }
    }
    return read_file(save_as(t, "scratch.bin"));
}

static const char *write_start(const char *path, const struct buf *bytes, size_t length)
{
    return write_bytes(path, bytes->data, length);
}

static void write_segments(const char *folder, int first, int last)
{
    for (int number = first; number <= last; number++) {
        const struct buf *bytes = segment(number, false);
        write_start(textf("%s/trace.%d.bin", folder, number), bytes, bytes->length);
    }
}

static void assert_same_rows(const char *db, const char *expected)
{
    static const char *const names[] = {"runs",       "segments",     "files",    "run_files",
                                        "run_labels", "metrics",      "findings", "histograms",
                                        "problems",   "request_lines"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_sql(db, textf("SELECT * FROM %s", names[i]),
                   rows_of(expected, textf("SELECT * FROM %s", names[i])));
}

/* A recorder's folder. */
struct recorder {
    const char *folder;
    const struct buf *segments[SEGMENTS];
    int sealed;     /* how many are */
    size_t written; /* of the one that is open */
};

static const char *name_of(const struct recorder *recorder, int number, const char *ending)
{
    return textf("%s/trace.%d.bin%s", recorder->folder, number, ending);
}

static void grow(struct recorder *recorder, struct dice *dice)
{
    if (recorder->sealed == SEGMENTS)
        return;
    const struct buf *bytes = recorder->segments[recorder->sealed];
    recorder->written += roll(dice, bytes->length - recorder->written + 1);
    write_start(name_of(recorder, recorder->sealed, ".active"), bytes, recorder->written);
}

static void seal(struct recorder *recorder, struct dice *dice)
{
    if (recorder->sealed == SEGMENTS)
        return;
    const struct buf *bytes = recorder->segments[recorder->sealed];
    unlink(name_of(recorder, recorder->sealed, ".active"));
    write_start(name_of(recorder, recorder->sealed++, ""), bytes, bytes->length);
    recorder->written = 0;
}

/* In two steps, between which both files are there. */
static void compress(struct recorder *recorder, struct dice *dice)
{
    int number = (int)roll(dice, (size_t)recorder->sealed);
    const char *path = name_of(recorder, number, ".gz");
    if (access(path, F_OK) == 0) {
        unlink(name_of(recorder, number, ""));
        return;
    }
    struct buf *packed = new_buf();
    gzip_member(packed, recorder->segments[number]->data, recorder->segments[number]->length);
    write_start(path, packed, packed->length);
}

static void move(struct recorder *recorder, struct dice *dice)
{
    const char *folder = textf("folder%zu", roll(dice, 3));
    assert_int_equal(rename(recorder->folder, folder), 0);
    recorder->folder = folder;
}

static const char *const databases[] = {"a.db", "b.db"};

static void read_folder(struct recorder *recorder, struct dice *dice)
{
    FLEET(textf("%s -o %s", recorder->folder, PICK(dice, databases)));
}

static void read_one_file(struct recorder *recorder, struct dice *dice)
{
    const char *path = name_of(recorder, (int)roll(dice, (size_t)recorder->sealed), "");
    FLEET(textf("%s%s -o %s", path, access(path, F_OK) == 0 ? "" : ".gz", PICK(dice, databases)));
}

static void merge(struct recorder *recorder, struct dice *dice)
{
    FLEET(textf("a.db b.db -o %s", PICK(dice, databases)));
}

static void gives_the_rows_of_one_pass(struct dice *dice)
{
    static void (*const steps[])(struct recorder *, struct dice *) = {
        grow, grow, seal, compress, move, read_folder, read_folder, read_one_file, merge};
    output_of(run_program(NULL, ARGS("sh", "-c", "rm -rf folder? ./*.db")));
    struct recorder recorder = {"folder0"};
    bool has_boot_id = roll(dice, 2);
    for (int number = 0; number < SEGMENTS; number++)
        recorder.segments[number] = segment(number, has_boot_id);
    seal(&recorder, dice);
    FLEET("folder0 -o a.db");
    FLEET("folder0 -o b.db");
    for (int step = 0; step < STEPS; step++)
        PICK(dice, steps)(&recorder, dice);
    FLEET(textf("%s -o once.db", recorder.folder));
    FLEET(textf("%s -o a.db", recorder.folder));
    assert_same_rows("a.db", "once.db");
    FLEET("b.db a.db -o b.db");
    assert_same_rows("b.db", "once.db");
}

TEST(any_order_of_growing_sealing_compressing_moving_and_merging_gives_the_rows_of_one_pass)
{
    for_each_seed(8, gives_the_rows_of_one_pass);
}

LONG_TEST(a_run_that_two_databases_share_is_analyzed_whole)
{
    write_segments("in", 0, 2);
    FLEET("in -o once.db");
    FLEET("in/trace.0.bin in/trace.1.bin -o a.db");
    FLEET("in/trace.1.bin in/trace.2.bin -o b.db");
    FLEET("a.db b.db -o both.db");
    assert_same_rows("both.db", "once.db");
}

TEST(overlapping_databases_count_each_poll_once_without_their_traces)
{
    write_segments("in", 0, 2);
    FLEET("in -o once.db");
    FLEET("in/trace.0.bin in/trace.1.bin -o a.db");
    FLEET("in/trace.1.bin in/trace.2.bin -o b.db");
    output_of(run_program(NULL, ARGS("rm", "-r", "in")));
    FLEET("a.db b.db -o both.db");
    assert_sql("both.db", TOTALS, rows_of("once.db", TOTALS));
    assert_sql("both.db", "SELECT process_id FROM processes",
               rows_of("once.db", "SELECT process_id FROM processes"));
}

TEST(a_process_stays_one_although_the_recorder_deletes_its_oldest_segment)
{
    write_segments("all", 0, 3);
    FLEET("all -o once.db");
    write_segments("in", 0, 1);
    write_start("in/trace.2.bin.active", segment(2, false), segment(2, false)->length - 99);
    FLEET("in -o f.db");
    unlink("in/trace.0.bin");
    unlink("in/trace.2.bin.active");
    write_segments("in", 2, 3);
    assert_lacks(FLEET("in -o f.db --strict"), "truncated");
    assert_sql("f.db", TOTALS, rows_of("once.db", TOTALS));
}

TEST(a_bad_file_that_was_removed_is_no_longer_a_problem)
{
    write_segments("in", 0, 0);
    write_text("in/other.0.bin", "not a trace");
    FLEET("in -o f.db");
    unlink("in/other.0.bin");
    assert_refused(T9("fleet", "f.db", "--strict"), 3, "unknown format");
    FLEET("in -o f.db --strict");
}

LONG_TEST(writers_that_start_together_all_keep_their_runs)
{
    for (int writer = 0; writer < 4; writer++)
        write_segments(textf("in%d", writer), writer, writer);
    for (int round = 0; round < 8; round++) {
        output_of(run_program(NULL, ARGS("sh", "-c",
                                         "rm -f f.db; for in in in?; do \"$T9\" fleet $in -o f.db"
                                         " & all=\"$all $!\"; done;"
                                         " for one in $all; do wait $one || exit; done")));
        assert_sql("f.db", "SELECT count(*) FROM runs", "4");
    }
}

TEST(the_log_of_a_deleted_database_is_not_replayed)
{
    write_segments("old", 0, 0);
    write_segments("new", 1, 1);
    FLEET("old -o f.db");
    output_of(
        run_program(NULL, ARGS("sqlite3", "-init", "/dev/null", "f.db",
                               "PRAGMA journal_mode = WAL; VACUUM", ".shell cp f.db-wal log")));
    assert_int_equal(rename("log", "f.db-wal"), 0);
    unlink("f.db");
    FLEET("new -o f.db");
    assert_sql("f.db", "SELECT path GLOB '*/new/*' FROM segments", "1");
}

TEST(runs_that_were_measured_in_different_ways_are_not_mixed)
{
    write_segments("in", 0, 0);
    write_segments("more", 1, 1);
    write_text("same.yaml", "settings: {long_polls.threshold: 7000us}\n");
    write_text("own.yaml", "settings: {long_polls.threshold: 7ms}\nown: [shop]\n");
    FLEET("in -o usual.db");
    FLEET("in -o f.db --set long_polls.threshold=7ms");
    assert_refused(T9("fleet", "more", "-o", "f.db"), 2, "long_polls.threshold=7000000ns");
    assert_refused(T9("fleet", "in", "-o", "f.db", "--config", "own.yaml"), 2, "frame rules");
    assert_refused(T9("fleet", "usual.db", "f.db"), 2, "the default settings");
    assert_refused(T9("fleet", "usual.db", "--config", "same.yaml"), 2, "cannot be mixed");
    assert_sql("f.db", "SELECT count(*) FROM runs", "1");
    FLEET("more -o f.db --config same.yaml");
    FLEET("f.db -o copy.db");
    assert_sql("copy.db", "SELECT count(*) FROM runs", "2");
}

LONG_TEST(version_1_is_migrated_when_written_to_and_left_alone_when_read)
{
    output_of(run_program(NULL, ARGS("sh", "-c", "gzip -dc \"$0\" | tee old.db > f.db",
                                     project_path("tests/golden/fleet-1.db.gz"))));
    FLEET("f.db -o f.db");
    FLEET("old.db -o merged.db");
    assert_same_rows("f.db", "merged.db");
    assert_sql("f.db", "SELECT count(*) FROM run_files", "2");
    assert_sql("f.db", "SELECT * FROM histograms", rows_of("old.db", "SELECT * FROM histograms"));
    assert_sql("f.db", "SELECT * FROM findings", rows_of("old.db", "SELECT * FROM findings"));
    enum { USER_VERSION_BYTE = 63 };
    assert_int_equal(read_file("f.db")->data[USER_VERSION_BYTE], 2);
    assert_int_equal(read_file("old.db")->data[USER_VERSION_BYTE], 1);
}
