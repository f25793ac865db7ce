/* t9 sql: functions, parameters, formats and what it refuses. */
#include "support/test.h"

/* Polls of 1 to 10 ms. */
static const char *ten_polls(void)
{
    struct trace *t = new_trace();
    for (int i = 1; i <= 10; i++)
        trace_poll_at(t, MS(20 * i), MS(21 * i), 0, i,
                      i % 2 ? "src/odd.rs:1:1" : "src/even.rs:2:2");
    return save(t);
}

static const char *formatted(const char *format, const char *query)
{
    return output_of(T9("sql", "--format", format, query, ten_polls()));
}

static const char *run_query_file(const void *bytes, size_t length)
{
    return output_of(
        T9("sql", "--format", "csv", "-f", write_bytes("q.sql", bytes, length), ten_polls()));
}

TEST(quantile_is_by_nearest_rank)
{
    assert_sql(ten_polls(),
               "SELECT quantile(task_id, 0), quantile(task_id, 0.3), quantile(task_id, 0.31),"
               " quantile(task_id, 0.7), quantile(task_id, 1) FROM polls",
               "1,3,4,7,10");
}

TEST(quantile_skips_nulls_and_works_in_groups)
{
    assert_sql(ten_polls(),
               "SELECT quantile(nullif(task_id, 2), 0.5), quantile(delay_ns, 0.5) FROM polls"
               " GROUP BY spawn_loc ORDER BY spawn_loc",
               "6,\n5,");
}

TEST(a_quantile_outside_zero_to_one_is_refused)
{
    struct outcome run = sql(ten_polls(), "SELECT quantile(dur_ns, 99) FROM polls");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "quantile");
}

TEST(regexp_matches_and_a_bad_pattern_is_refused)
{
    assert_sql(ten_polls(), "SELECT count(*) FROM polls WHERE spawn_loc REGEXP '/odd\\.rs:\\d'",
               "5");
    assert_sql("trace.bin", "SELECT (NULL REGEXP 'a') IS NULL", "1");
    assert_int_equal(sql("trace.bin", "SELECT 'a' REGEXP '('").status, 2);
}

TEST(a_parameter_is_a_number_a_duration_or_text)
{
    ten_polls();
    assert_sql("trace.bin --param n=42 --param d=1.5ms --param s=cart --param q='42'",
               "SELECT typeof(:n), :d, :s, typeof(:q)", "integer,1500000,cart,text");
    assert_refused(sql("trace.bin", "SELECT :limit"), 2, "limit");
}

TEST(a_query_file_may_have_a_byte_order_mark_or_be_utf16)
{
    static const char plain[] = "-- a comment\r\nSELECT 7 AS n;\r\n";
    static const char marked[] = "\xef\xbb\xbfSELECT 7 AS n";
    static const char little[] = "\xff\xfeS\0E\0L\0E\0C\0T\0 \0'\0\xe9\0'\0n\0";
    static const char big[] = "\xfe\xff\0S\0E\0L\0E\0C\0T\0 \0'\0\xe9\0'\0n";
    assert_text(run_query_file(plain, sizeof plain - 1), "n\n7\n");
    assert_text(run_query_file(marked, sizeof marked - 1), "n\n7\n");
    assert_text(run_query_file(little, sizeof little - 1), "n\né\n");
    assert_text(run_query_file(big, sizeof big - 1), "n\né\n");
}

TEST(every_format_prints_the_same_row)
{
    const char *query = "SELECT 12 AS n, 'a,\"b' AS s, NULL AS z";
    assert_text(formatted("csv", query), "n,s,z\n12,\"a,\"\"b\",\n");
    assert_contains(formatted("tsv", query), "n\ts\tz\n12\t");
    assert_text(formatted("jsonl", query), "{\"n\":12,\"s\":\"a,\\\"b\",\"z\":null}\n");
    assert_text(json_at(formatted("json", query), "$"),
                "[{\"n\":12,\"s\":\"a,\\\"b\",\"z\":null}]");
    assert_contains(formatted("markdown", query), "| 12 |");
    assert_contains(formatted("text", query), "a,\"b");
}

TEST(no_rows_is_an_empty_array_or_a_bare_header)
{
    assert_text(json_at(formatted("json", "SELECT 1 WHERE 0"), "$"), "[]");
    assert_text(formatted("csv", "SELECT 1 AS n WHERE 0"), "n\n");
}

TEST(a_repeated_column_name_gets_a_suffix_that_is_free)
{
    assert_text(formatted("jsonl", "SELECT 1 a, 2 a, 3 a"), "{\"a\":1,\"a_2\":2,\"a_3\":3}\n");
    assert_text(json_query(formatted("jsonl", "SELECT 1 a, 2 a, 3 a_2"),
                           "SELECT count(DISTINCT key) FROM json_each(:json)"),
                "3");
}

TEST(writing_and_attaching_are_refused)
{
    static const char *const statements[] = {
        "DELETE FROM polls",  "UPDATE polls SET dur_ns = 0", "DROP TABLE polls",
        "CREATE TABLE t (x)", "ATTACH 'other.db' AS other",  "VACUUM INTO 'copy.db'",
    };
    output_of(T9("import", ten_polls(), "-o", "saved.db"));
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        assert_refused(sql("trace.bin", statements[i]), 2, "t9");
        assert_refused(sql("saved.db", statements[i]), 2, "t9");
    }
    assert_text(list_directory("."), "saved.db trace.bin");
    assert_sql("saved.db", "SELECT sum(dur_ns) FROM polls", "55000000");
}

TEST(a_misspelt_name_gets_the_nearest_valid_one)
{
    assert_refused(sql(ten_polls(), "SELECT * FROM wokers"), 2, "workers");
    assert_refused(sql("trace.bin", "SELECT spwan_loc FROM polls"), 2, "spawn_loc");
    assert_refused(sql("trace.bin", "SELEC 1"), 2, "SELEC");
}

/* Without lookups, each of these would compare ten billion pairs of rows. */
TEST(large_self_joins_finish)
{
    struct trace *t = new_trace();
    for (int i = 1; i <= 100000; i++)
        trace_poll(t, US(10 * i), US(10 * i + 10), 0, (i + 1) / 2);
    assert_sql(save(t),
               "SELECT (SELECT count(*) FROM polls a JOIN polls b USING (task_id)),"
               " (SELECT count(*) FROM polls a JOIN polls b ON b.start_ns = a.start_ns + a.dur_ns)",
               "200000,99999");
}

TEST(a_comment_ends_at_a_lone_carriage_return)
{
    write_text("query.sql", "SELECT count(*) AS n FROM polls -- none\rWHERE 0\r");
    assert_text(
        output_of(T9("sql", "-f", "query.sql", "--format", "csv", sample_recording("healthy.bin"))),
        "n\n0\n");
}

TEST(a_script_runs_once_for_all_its_outputs)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(3), 0, 1);
    const char *script = "CREATE TEMP TABLE t AS SELECT dur_ns FROM polls; SELECT * FROM t";
    assert_text(output_of(T9("sql", script, save(t), "--format", "csv", "--report", "tsv=out")),
                "dur_ns\n2000000\n");
    assert_text(buf_string(read_file("out")), "dur_ns\n2000000\n");
}
