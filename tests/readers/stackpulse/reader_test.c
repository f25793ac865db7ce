#include "support/seeds.h"
#include "support/stackpulse_writer.h"
#include "support/test.h"

#include <unistd.h>

/* Above any real pid, so no map in /tmp is theirs. */
enum { PID = 5000001, OTHER_PID = 5000002 };

#define KERNEL_TEXT UINT64_C(0xffffffff81000000)

static uint32_t map_at(struct spool_writer *s, int pid, uint64_t start, const char *path)
{
    return put_mapping(s, (struct mapped){pid, start, 0x1000, 0x2000, .path = path});
}

/* Thread 0, and one sample at node 0 and frame 0, in mapping 0. */
static struct spool_writer one_sample(int version)
{
    struct spool_writer s = new_spool(version, 0);
    uint32_t app = map_at(&s, PID, 0x7000, "/absent/app");
    uint32_t thread = put_thread(&s, PID, 7);
    put_sample_at(&s, thread, put_mapped_frame(&s, app, 0x2010));
    return s;
}

TEST(every_version_gives_the_same_rows)
{
    for (int version = 1; version <= 4; version++) {
        struct spool_writer s = one_sample(version);
        const char *path = save_spool(&s, "a.spool");
        assert_sql(path, "SELECT name, pid, cpu_period_ns, wall_offset_ns FROM processes",
                   "app,5000001,1000000,");
        assert_sql(path, "SELECT ts_ns, source, tid FROM samples JOIN threads USING (thread_id)",
                   "1000000,cpu,7");
        assert_sql(path, "SELECT symbol, module, printf('%x', address), origin FROM frames",
                   ",/absent/app,2010,address");
    }
}

TEST(an_unknown_version_is_refused_by_name)
{
    struct spool_writer s = one_sample(5);
    assert_refused(analyze(save_spool(&s, "a.spool")), 3, "stackpulse spool version 5");
    s = one_sample(12);
    assert_refused(analyze(save_spool(&s, "a.spool")), 3, "stackpulse spool version 12");
    assert_refused(analyze(write_text("notes", "SPULSE4 is the format\n")), 3, "unknown format");
}

TEST(time_can_step_back_and_the_first_sample_is_at_the_start_time)
{
    struct spool_writer s = new_spool(3, UINT64_C(1700000000000000));
    uint32_t thread = put_thread(&s, PID, 7);
    uint32_t leaf = put_node(&s, NO_PARENT, put_user_frame(&s, 1));
    put_sample(&s, 5000, thread, leaf);
    put_sample(&s, -2000, thread, leaf);
    assert_sql(save_spool(&s, "a.spool"),
               "SELECT ts_ns, ts_ns + wall_offset_ns FROM samples, processes",
               "3000,1699999999999998000\n5000,1700000000000000000");
}

TEST(one_frame_is_other_code_in_another_process)
{
    struct spool_writer s = new_spool(3, 0);
    map_at(&s, PID, 0x7000, "/absent/one");
    map_at(&s, OTHER_PID, 0x7000, "/absent/two");
    uint32_t one = put_thread(&s, PID, 1);
    uint32_t two = put_thread(&s, OTHER_PID, 2);
    uint32_t leaf = put_node(&s, NO_PARENT, put_user_frame(&s, 0x7010));
    put_sample(&s, 1, one, leaf);
    put_sample(&s, 1, two, leaf);
    put_sample(&s, 1, one, leaf);
    assert_sql(save_spool(&s, "a.spool"),
               SAMPLED_FRAMES("process_id, module, printf('%x', address)"),
               "1,/absent/one,2010\n2,/absent/two,2010\n1,/absent/one,2010");
}

TEST(a_frame_has_the_mapping_that_was_there_when_it_was_written)
{
    struct spool_writer s = new_spool(2, 0);
    uint32_t thread = put_thread(&s, PID, 7);
    put_user_frame(&s, 0x7000);
    map_at(&s, PID, 0x7000, "/absent/old");
    put_user_frame(&s, 0x7000);
    uint32_t overlay = map_at(&s, PID, 0x7000, "/absent/overlay");
    put_user_frame(&s, 0x7000);
    put_user_frame(&s, 0x8000);
    put_retired_mapping(&s, overlay);
    put_user_frame(&s, 0x7000);
    put_retired_process(&s, PID);
    put_user_frame(&s, 0x7000);
    for (uint32_t frame = 0; frame < s.frames; frame++)
        put_sample_at(&s, thread, frame);
    assert_sql(save_spool(&s, "a.spool"), SAMPLED_FRAMES("ifnull(module, 'none')"),
               "none\n/absent/old\n/absent/overlay\nnone\n/absent/old\nnone");
}

TEST(a_process_is_named_after_its_last_program)
{
    struct spool_writer s = one_sample(3);
    put_retired_process(&s, PID);
    map_at(&s, PID, 0x5000, "/absent/ld.so.2");
    map_at(&s, PID, 0x6000, "/absent/server");
    map_at(&s, PID, 0x7000, "/absent/plugin");
    put_retired_process(&s, PID);
    assert_sql(save_spool(&s, "a.spool"), "SELECT name FROM processes", "server");
}

TEST(a_stack_that_stops_early_ends_in_a_mark)
{
    struct spool_writer s = new_spool(3, 0);
    uint32_t thread = put_thread(&s, PID, 7);
    uint32_t root = put_node(&s, NO_PARENT, put_truncation(&s));
    put_sample(&s, 1, thread, put_node(&s, root, put_user_frame(&s, 16)));
    assert_sql(save_spool(&s, "a.spool"), SAMPLED_FRAMES("address, symbol, flags"),
               "16,,\n,[truncated stack],truncated");
}

TEST(a_very_deep_stack_keeps_its_innermost_frames)
{
    struct spool_writer s = one_sample(3);
    uint32_t leaf = 0;
    for (int depth = 0; depth < 100000; depth++)
        leaf = put_node(&s, leaf, 0);
    put_sample(&s, 1, 0, leaf);
    assert_sql(save_spool(&s, "a.spool"),
               "SELECT max(depth), flags FROM stack_frames JOIN frames USING (frame_id)",
               "4096,truncated");
}

TEST(only_the_python_runtime_itself_is_hidden)
{
    const char *const paths[] = {"/absent/python3.13t", "/absent/libpython3.12.so.1.0",
                                 "/absent/python_ext.so", "/absent/pythonic"};
    struct spool_writer s = new_spool(3, 0);
    uint32_t thread = put_thread(&s, PID, 7);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        put_sample_at(&s, thread, put_mapped_frame(&s, map_at(&s, PID, 0, paths[i]), 0x2000));
    assert_sql(save_spool(&s, "a.spool"), SAMPLED_FRAMES("flags IS 'python_runtime,hidden'"),
               "1\n1\n0\n0");
}

TEST(a_perf_map_names_only_code_outside_files)
{
    struct spool_writer s = new_spool(3, 0);
    uint32_t thread = put_thread(&s, PID, 7);
    map_at(&s, PID, 0x1000, "//anon");
    map_at(&s, PID, 0x7000, "/absent/app");
    const uint64_t addresses[] = {0x1000, 0x1010, 0x1020, 0x3000, 0x3008, 0x7000};
    for (size_t i = 0; i < COUNT_OF(addresses); i++)
        put_sample_at(&s, thread, put_user_frame(&s, addresses[i]));
    save_spool(&s, "a.spool");
    write_text("maps/perf-5000001.map", "1000 10 py::Cart.total:/app/my cart.py:12\r\n"
                                        "0x1010 0x10 py::<module>:<frozen os>\n"
                                        "not an entry\n\n3000 100 replaced\n7000 10 in a file\n"
                                        "3008 8 LazyCompile:*run a.js:1");
    assert_sql("a.spool --perf-maps maps",
               SAMPLED_FRAMES("symbol, file, function_line, language IS 'python', origin, flags"),
               "Cart.total,/app/my cart.py,12,1,perf_map,jit\n"
               "<module>,<frozen os>,,1,perf_map,jit\n"
               ",,,0,address,\n"
               "replaced,,,0,perf_map,jit\n"
               "LazyCompile:*run a.js:1,,,0,perf_map,jit\n"
               ",,,0,address,");
    assert_contains(analyze("a.spool").err, "perf-5000001.map, name its folder with --perf-maps");
}

TEST(registered_jit_code_brings_its_names_and_hides_no_mapping)
{
    struct spool_writer s = new_spool(4, 0);
    uint32_t thread = put_thread(&s, PID, 7);
    map_at(&s, PID, 0x7000, "/absent/app");
    uint32_t jit =
        put_mapping(&s, (struct mapped){PID, 0x7000, 0x100, .path = "[jit]", .jit_symbol = "hot"});
    put_sample_at(&s, thread, put_mapped_frame(&s, jit, 0x10));
    put_sample_at(&s, thread, put_mapped_frame(&s, jit, 0x80));
    put_sample_at(&s, thread, put_user_frame(&s, 0x7010));
    assert_sql(save_spool(&s, "a.spool"), SAMPLED_FRAMES("symbol, module, origin, flags"),
               "hot,[jit],gdb_jit,jit\n,[jit],address,jit\n,/absent/app,address,");
}

TEST(a_record_may_be_longer_than_the_window_onto_the_file)
{
    struct buf *name = new_buf();
    buf_repeat(name, 'n', 1000000);
    struct spool_writer s = one_sample(4);
    for (int i = 0; i < 3; i++) {
        struct mapped code = {PID, 0, 16, .path = "[jit]", .jit_symbol = name->data};
        put_sample_at(&s, 0, put_mapped_frame(&s, put_mapping(&s, code), 0));
    }
    assert_sql(save_spool(&s, "a.spool"), SAMPLED_FRAMES("ifnull(length(symbol), 0)"),
               "0\n1000000\n1000000\n1000000");
}

static void save_kernel_samples(void)
{
    struct spool_writer s = new_spool(3, 0);
    uint32_t thread = put_thread(&s, PID, 7);
    const uint64_t offsets[] = {0xff, 0x100, 0x210, 0x40000010};
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        put_sample_at(&s, thread, put_kernel_frame(&s, KERNEL_TEXT + offsets[i]));
    save_spool(&s, "a.spool");
}

TEST(kernel_frames_are_named_only_by_a_kallsyms_that_was_given)
{
    save_kernel_samples();
    write_text("kallsyms", "ffffffffc1000000 t ext4_sync\t[ext4]\n"
                           "ffffffff81000000 T _stext\nffffffff81000000 T vfs_read\n"
                           "ffffffff81000100 t read_zero\nffffffff81000200 D jiffies\n");
    assert_sql("a.spool --kallsyms kallsyms", SAMPLED_FRAMES("symbol, module, origin, kind"),
               "vfs_read,[kernel],kallsyms,kernel\nread_zero,[kernel],kallsyms,kernel\n"
               ",[kernel],address,kernel\next4_sync,[ext4],kallsyms,kernel");
    assert_sql("a.spool", "SELECT count(*), count(symbol) FROM frames", "4,0");
}

TEST(a_kallsyms_of_another_boot_gives_a_warning_and_no_names)
{
    save_kernel_samples();
    write_text("kallsyms", "ffffffff9a000000 T vfs_read\nffffffffc1000000 t other\t[xfs]\n");
    assert_sql("a.spool --kallsyms kallsyms",
               "SELECT kind, (SELECT count(symbol) FROM frames) FROM problems",
               "binary_mismatch,0");
}

TEST(a_kallsyms_that_is_missing_or_blanked_is_refused)
{
    save_kernel_samples();
    assert_refused(analyze("a.spool --kallsyms saved"), 3, "saved: No such file");
    write_text("saved", "0000000000000000 T vfs_read\n");
    assert_refused(analyze("a.spool --kallsyms saved"), 3, "copy /proc/kallsyms as root");
}

#define DAMAGE                                                                                     \
    "SELECT (SELECT count(*) FROM samples), group_concat(kind), sum(byte_offset) FROM problems "   \
    "WHERE kind != 'unresolved'"

TEST(a_file_cut_anywhere_keeps_its_whole_records)
{
    struct spool_writer s = one_sample(4);
    size_t ends[6] = {s.bytes->length};
    put_mapping(&s, (struct mapped){PID, 0, 16, .path = "[jit]", .jit_symbol = "hot"});
    ends[1] = s.bytes->length;
    put_kernel_frame(&s, KERNEL_TEXT);
    ends[2] = s.bytes->length;
    put_retired_process(&s, PID);
    ends[3] = s.bytes->length;
    put_sample(&s, 1000000, 0, 0);
    ends[4] = s.bytes->length;
    size_t whole = 0;
    for (size_t length = 1; length <= s.bytes->length; length++) {
        whole += length == ends[whole + 1];
        if (length % case_step() != 0)
            continue;
        const char *path = write_bytes("cut.spool", s.bytes->data, length);
        if (length < ends[0])
            assert_refused(sql(path, DAMAGE), 3, "cut.spool");
        else if (length == ends[whole])
            assert_sql(path, DAMAGE, whole == 4 ? "2,," : "1,,");
        else
            assert_sql(path, DAMAGE, textf("1,truncated,%zu", ends[whole]));
    }
}

TEST(a_malformed_record_ends_the_reading)
{
    static const struct {
        int version;
        size_t count;
        uint64_t numbers[9];
    } records[] = {
        {3, 1, {10}},                          /* an unknown tag */
        {1, 2, {8, 0}},                        /* a tag of version 2 */
        {3, 1, {9}},                           /* a tag of version 4 */
        {3, 2, {8, 1}},                        /* no such mapping */
        {1, 9, {1, 1, 2, 9, 8, 0, 0, 0, 0}},   /* a mapping that ends before it starts */
        {1, 9, {1, 1, 2, 8, 9, 0, 0, 0, ~0U}}, /* a huge path */
        {3, 4, {2, 2, 1, 0}},                  /* a gap in the ids */
        {3, 4, {2, 1, 2, 0x2000}},             /* a frame in no mapping */
        {3, 4, {2, 1, 0, 0x1fff}},             /* before its mapping */
        {3, 4, {2, 1, 0, 0x3000}},             /* after it */
        {3, 4, {2, 1, 7, 0}},                  /* of an unknown kind */
        {3, 4, {3, 1, 1, 0}},                  /* a node that is its own parent */
        {3, 4, {3, 1, 0, 1}},                  /* no such frame */
        {3, 4, {5, 0, 1, 0}},                  /* no such thread */
        {3, 4, {5, 0, 0, 1}},                  /* no such node */
        {3, 4, {5, 2000001, 0, 0}},            /* a time before 0 */
        {3, 4, {5, UINT64_MAX - 1, 0, 0}},     /* a time that overflows */
    };
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        struct spool_writer s = one_sample(records[i].version);
        size_t offset = s.bytes->length;
        for (size_t j = 0; j < records[i].count; j++)
            put_number(&s, records[i].numbers[j]);
        put_sample(&s, 1, 0, 0);
        assert_sql(save_spool(&s, textf("%zu.spool", i)), DAMAGE, textf("1,corrupt,%zu", offset));
    }
}

/* The empty sysroot keeps this machine's files out of it. */
static const char *real_spool(const char *name)
{
    assert_int_equal(symlink(project_path("samples/stackpulse"), "samples"), 0);
    return textf("samples/%s --sysroot .", name);
}

static void assert_is_the_ledger(const char *inputs)
{
    assert_sql(inputs,
               "SELECT name, round(avg(module = '[kernel]')) FROM samples "
               "JOIN processes USING (process_id) JOIN stacks USING (stack_id) "
               "JOIN frames ON frame_id = leaf_frame_id GROUP BY pid ORDER BY pid",
               "ledger,0\nledger,1");
    /* The two calls in main(), known without the binary by their offsets. */
    assert_sql(inputs,
               "SELECT round(1.0 * max(n) / min(n)) FROM (SELECT count(*) AS n FROM samples "
               "JOIN stack_frames USING (stack_id) JOIN frames USING (frame_id) "
               "WHERE depth = 1 AND module LIKE '%/ledger' GROUP BY address HAVING n > 10)",
               "3");
    assert_sql(inputs,
               "SELECT DISTINCT date((start_ns + wall_offset_ns) / 1e9, 'unixepoch') > '2026', "
               "cpu_period_ns / 1000 FROM processes",
               "1,2004");
}

TEST(the_real_c_program_has_a_parent_that_computes_and_a_child_in_the_kernel)
{
    assert_is_the_ledger(real_spool("ledger.spool"));
}

TEST(a_real_spool_of_version_1_says_the_same)
{
    assert_is_the_ledger(real_spool("ledger-0.1.4.spool"));
}

TEST(a_real_spool_of_version_3_says_the_same_and_has_truncated_stacks)
{
    const char *inputs = real_spool("ledger-0.5.1.spool");
    assert_is_the_ledger(inputs);
    assert_sql(inputs, "SELECT count(*) FROM sample_frames WHERE symbol = '[truncated stack]'",
               "4");
}

TEST(the_real_python_program_is_named_by_the_perf_map_beside_it)
{
    const char *inputs = real_spool("invoices.spool");
    assert_sql(inputs,
               "SELECT round(total(symbol = 'Invoice.total') / total(symbol = 'checksum')) "
               "FROM samples JOIN stack_frames USING (stack_id) JOIN frames USING (frame_id) "
               "WHERE language = 'python' AND file LIKE '%/invoices.py'",
               "3");
    assert_sql(inputs, "SELECT name FROM processes", "python3.13");
}

TEST(the_real_llvm_jit_names_its_own_code)
{
    assert_sql(real_spool("tariff.spool"),
               "SELECT symbol, origin, count(*) FROM samples JOIN stacks USING (stack_id) "
               "JOIN frames ON frame_id = leaf_frame_id WHERE flags = 'jit' GROUP BY 1",
               "levy,gdb_jit,61\nrefund,gdb_jit,21");
}

TEST(the_real_node_program_is_own_code_and_node_is_its_runtime)
{
    const char *inputs = real_spool("quote.spool");
    assert_sql(inputs, "SELECT symbol, count(*) FROM sample_frames WHERE owner = 'own' GROUP BY 1",
               "JS:*price /srv/sample/stackpulse/quote.js:4:15,31\n"
               "JS:^price /srv/sample/stackpulse/quote.js:4:15,1");
    assert_sql(inputs, "SELECT DISTINCT kind FROM frames WHERE module LIKE '%/node'", "runtime");
}
