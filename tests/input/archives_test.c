/* Compressed files and archives. */
#include "support/pack.h"

#include <stdio.h>
#include <unistd.h>

#define POLLS "SELECT count(DISTINCT process_id), count(*) FROM polls"

static const char *trace_of(int first, int polls, const char *path)
{
    struct trace *t = new_trace();
    for (int i = first; i < first + polls; i++)
        trace_poll(t, MS(2 * i), MS(2 * i + 1), 0, i);
    return save_as(t, path);
}

static const char *const compressed[] = {"t.zstd", "t.xz", "t.bzip2"};
static const char *const archives[] = {"a.tar", "a.tar.gz", "a.tar.xz", "a.zip"};

/* Segments out of order, one of them gzipped, among litter. */
static const char *pack_directory(const char *name)
{
    unlink("d/latest.bin");
    const char *last = pack("d-2.gzip", ARGS(trace_of(21, 10, "plain")));
    trace_of(1, 10, "d/trace.0.bin");
    assert_int_equal(rename(last, "d/trace.2.bin.gz") || symlink("trace.1.bin", "d/latest.bin"), 0);
    return pack(name,
                ARGS("d/trace.2.bin.gz", write_text("d/README.md", "notes"), "d/latest.bin",
                     write_bytes("d/__MACOSX/._trace.0.bin", "\0\5\26\7", 4), "d/trace.0.bin",
                     trace_of(1, 5, "d/other/trace.3.bin"), trace_of(11, 10, "d/trace.1.bin")));
}

TEST(each_compression_is_read_from_a_file_and_a_pipe)
{
    for (size_t i = 0; i < COUNT_OF(compressed); i++) {
        pack(compressed[i], ARGS(trace_of(1, 30000, "t.bin")));
        assert_sql(compressed[i], POLLS, "1,30000");
        assert_contains(output_of(run_t9(compressed[i], ARGS("sql", POLLS, "-"), "--strict")),
                        "30000");
    }
}

LONG_TEST(an_archive_gives_what_its_directory_gives)
{
    write_text("b.yaml", "budgets: [{metric: polls.count, min: 1}]");
    for (size_t i = 0; i < COUNT_OF(archives); i++) {
        const char *archive = pack_directory(archives[i]);
        assert_sql(archive, POLLS, "2,35");
        assert_sql(archive, "SELECT * FROM polls", rows_of("d", "SELECT * FROM polls"));
        assert_sql(archive, "SELECT count(*) FROM problems", "0");
        assert_sql(textf("%s --sample 2", archive), POLLS, rows_of("d --sample 2", POLLS));
        assert_sql(textf("%s/d/trace.1.bin", archive), POLLS, "1,10");
        assert_contains(
            output_of(run_t9(archive, ARGS("sql", POLLS, "-"), "--strict --format csv")), "2,35");
        output_of(T9("gate", "b.yaml", archive));
        assert_refused(T9("analyze", "d", "-o", archive), 2, "an archive");
    }
}

TEST(a_fleet_has_the_same_runs_in_an_archive)
{
    static const char query[] = "SELECT (SELECT count(*) FROM runs), count(*) FROM segments";
    output_of(T9("fleet", pack_directory("a.tar.gz"), "-o", "packed.db", "--strict"));
    output_of(T9("fleet", "d", "-o", "plain.db"));
    assert_sql("plain.db", query, "2,4");
    assert_sql("packed.db", query, "2,4");
}

LONG_TEST(a_perf_map_is_found_beside_its_recording)
{
    static const char query[] = "SELECT count(*) FROM frames WHERE language = 'python'";
    const char *samples = project_path("samples/stackpulse");
    output_of(run_program(NULL, ARGS("tar", "-czf", "a.tgz", "-C", samples, ".")));
    assert_string_not_equal(rows_of(samples, query), "0");
    assert_sql("a.tgz", query, rows_of(samples, query));
}

TEST(archives_nest_up_to_a_limit)
{
    const char *inner = trace_of(1, 3, "t.bin");
    for (int depth = 1; depth <= 4; depth++)
        inner = pack(textf("%d.%s", depth, depth % 2 ? "zip" : "tar.gz"), ARGS(inner));
    assert_sql(inner, POLLS, "1,3");
    assert_refused(analyze(pack("5.zip", ARGS(inner))), 3, "nested too deeply");
}

TEST(members_share_one_limit_on_inflation)
{
    const struct buf *trace = read_file(trace_of(1, 3, "t.bin"));
    struct buf *padded = new_buf();
    buf_add(padded, trace->data, trace->length);
    buf_repeat(padded, 0, 24 << 20);
    const struct buf *small =
        read_file(pack("z.zstd", ARGS(write_bytes("z", padded->data, padded->length))));
    const char *paths[5] = {0};
    for (int i = 0; i < 4; i++)
        paths[i] = write_bytes(textf("%d.zst", i), small->data, small->length);
    assert_refused(analyze(pack("a.tar.gz", paths)), 3, "inflates to more than");
}

TEST(a_link_out_of_an_archive_is_not_followed)
{
    assert_int_equal(symlink(trace_of(1, 7, "outside.bin"), "link.bin"), 0);
    assert_sql(pack("a.tar", ARGS(trace_of(1, 3, "t.bin"), "link.bin")),
               "SELECT (SELECT count(*) FROM polls), kind FROM problems", "3,unreadable");
}

TEST(a_link_in_an_archive_can_be_named)
{
    trace_of(1, 3, "d/t.bin");
    assert_int_equal(symlink("t.bin", "d/latest") || symlink("d", "today") ||
                         symlink("loop", "loop") || symlink("../d/t.bin", "out"),
                     0);
    pack("a.tar", ARGS("d/latest", "d/t.bin", "today", "loop", "out"));
    pack("b.zip", ARGS("a.tar"));
    assert_int_equal(link("d/t.bin", "d/hard"), 0);
    output_of(run_program(NULL, ARGS("tar", "-cf", "c.tar", "d/t.bin", "d/hard")));
    for (const char *const *inputs =
             ARGS("a.tar/d/latest", "a.tar/today/latest", "b.zip/a.tar/today/t.bin", "c.tar/d/hard",
                  "a.tar/d/latest a.tar/d/t.bin", "a.tar/d/latest a.tar/today/latest");
         *inputs; inputs++) {
        note_case("%s", *inputs);
        assert_sql(*inputs, "SELECT count(*), (SELECT count(*) FROM problems) FROM polls", "3,0");
    }
    output_of(T9("fleet", "a.tar/d/latest", "-o", "f.db", "--strict"));
    assert_sql("f.db", "SELECT count(*) FROM runs", "1");
    assert_refused(analyze("a.tar/loop"), 3, "a.tar/loop: no such file");
    assert_refused(analyze("a.tar/out"), 3, "a.tar/out: no such file");
    assert_refused(analyze("a.tar/today/absent"), 3, "a.tar/today/absent: no such file");
}

TEST(a_database_in_an_archive_opens_by_its_name)
{
    output_of(T9("import", trace_of(1, 3, "t.bin"), "-o", "run.db"));
    assert_refused(analyze(pack("a.zip", ARGS("run.db"))), 3, "a database");
    assert_sql("a.zip/run.db", POLLS, "1,3");
    assert_sql(pack("run.zstd", ARGS("run.db")), POLLS, "1,3");
}

/* A tar's last block of zeros holds nothing. */
static void assert_every_cut_is_noticed(const char *path)
{
    const struct buf *whole = read_file(path);
    size_t end = whole->length - (text_ends_with(path, ".tar") ? 1024 : 1);
    size_t step = text_ends_with(path, ".tar") ? 256 : end / 12;
    for (size_t back = 0; back < end; back += step * (is_quick_run() ? 5 : 1)) {
        note_case("%s cut at %zu", path, end - back);
        write_bytes("cut", whole->data, end - back);
        assert_refused(sql("cut --strict", POLLS), 3, "cut");
    }
}

TEST(no_cut_goes_unnoticed)
{
    for (size_t i = 0; i < COUNT_OF(archives); i++)
        assert_every_cut_is_noticed(pack_directory(archives[i]));
    for (size_t i = 0; i < COUNT_OF(compressed); i++)
        assert_every_cut_is_noticed(pack(compressed[i], ARGS("d/trace.0.bin")));
}

LONG_TEST(a_cut_archive_keeps_its_whole_members)
{
    for (size_t i = 0; i < COUNT_OF(archives); i++) {
        const struct buf *whole = read_file(
            pack(archives[i], ARGS(trace_of(1, 3, "first.bin"), trace_of(1, 90000, "big.bin"))));
        write_bytes("cut", whole->data, whole->length * 3 / 4);
        assert_contains(sql("cut", POLLS).err, "the archive is cut short");
        assert_sql("cut",
                   "SELECT min(n) FROM (SELECT count(*) AS n FROM polls GROUP BY process_id)", "3");
    }
}

TEST(what_follows_the_end_of_a_tar_is_reported)
{
    const struct buf *tar =
        read_file(pack("a.tar", ARGS(write_text("note", ""), trace_of(1, 3, "t.bin"))));
    struct buf *twice = new_buf();
    buf_add(twice, tar->data, tar->length);
    buf_add(twice, tar->data, tar->length);
    assert_contains(sql(write_bytes("b.tar", twice->data, twice->length), POLLS).err,
                    "more follows its end");
}
