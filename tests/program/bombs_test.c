/* Small files that stand for huge ones. src/base/limits.h states the limits. */
#include "base/limits.h"
#include "memory/sanitizers.h"
#include "support/gate.h"
#include "support/stackpulse_writer.h"

/*
 * Even spilled, 2 GiB are too many. A sanitizer's own mappings pass any limit on memory, and an
 * emulator is some twenty times slower.
 */
#if UNDER_ASAN || UNDER_TSAN
#define CAPS "ulimit -t 100"
#else
#define CAPS "ulimit -t $((${T9_EMULATED:-0} ? 400 : 20)) && ulimit -d 2000000 && ulimit -f 2000000"
#endif

static struct outcome capped(const char *words)
{
    return run_program(NULL, ARGS("sh", "-c", textf(CAPS " && exec \"$T9\" %s", words)));
}

static const char *capped_rows(const char *path, const char *query)
{
    const char *csv = output_of(capped(textf("sql --format csv '%s' %s", query, path)));
    return strchr(csv, '\n') + 1;
}

static const char *repeated(const char *text, size_t count)
{
    struct buf *out = new_buf();
    while (count-- > 0)
        buf_add_string(out, text);
    return buf_string(out);
}

static struct trace *one_poll(void)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(2), 0, 1);
    return t;
}

static void write_gzip_bomb(const char *path, const void *head, size_t length)
{
    output_of(run_program(NULL, ARGS("sh", "-c", "head -c 4000000 /dev/zero | gzip -9 >zeros")));
    const struct buf *member = read_file("zeros");
    struct buf *bomb = new_buf();
    gzip_member(bomb, head, length);
    for (int i = 0; i < 1000; i++)
        buf_add(bomb, member->data, member->length);
    write_bytes(path, bomb->data, bomb->length);
}

TEST(a_gzip_bomb_is_refused_even_in_a_directory)
{
    struct trace *t = one_poll();
    write_gzip_bomb("traces/bomb.gz", t->bytes.data, t->bytes.length);
    save_as(t, "traces/sound.bin");
    assert_refused(capped("analyze traces"), 3, "bomb.gz: inflates to more than 500 times");
    write_gzip_bomb("db.gz", "SQLite format 3", sizeof "SQLite format 3");
    assert_refused(capped("analyze db.gz"), 3, "db.gz: inflates to more than 500 times");
}

/* Its depth is `calls` times `inlined`, in each of `stacks` different stacks. */
static const char *inlined_stacks(size_t calls, int inlined, int stacks)
{
    struct trace *t = one_poll();
    VEC(uint64_t) chain = {0};
    while (chain.count < calls)
        VEC_ADD(chain, 0x1000);
    for (int i = 0; i < stacks; i++) {
        *VEC_LAST(chain) = 0x2000 + (uint64_t)i;
        TRACE_EVENT(t, "CpuSampleEvent", MS(3), F_INT("worker_id", 0), F_INT("tid", 1),
                    F_INT("source", ON_CPU),
                    F("callchain", WIRE_STACK, .addresses = chain.items, .count = calls));
    }
    VEC_RELEASE(chain);
    for (int depth = 0; depth < inlined; depth++)
        trace_symbol(t, 0x1000, depth, CODE("shop::spin", "src/main.rs", 1));
    return save_as(t, "stacks.gz");
}

TEST(a_stack_past_the_limit_is_cut_and_counted)
{
    const char *path = inlined_stacks(1100, 1000, 1);
    assert_text(capped_rows(path, "SELECT max(depth), kind, count FROM stack_frames, problems"),
                textf("%d,deep_stack,1\n", DEEPEST_STACK - 1));
    assert_contains(capped("analyze stacks.gz --format html").err, "1048576 frames");
}

TEST(inlined_frames_cannot_multiply_into_gigabytes)
{
    inlined_stacks(64, 1000, 10000);
    assert_refused(capped("analyze stacks.gz"), 3, "stacks.gz: needs more than");
}

LONG_TEST(a_tree_of_frames_cannot_multiply_into_gigabytes)
{
    struct spool_writer s = new_spool(3, 0);
    uint32_t thread = put_thread(&s, 7, 7), frame = put_user_frame(&s, 0x1000), trunk = NO_PARENT;
    for (int depth = 0; depth < 4000; depth++)
        trunk = put_node(&s, trunk, frame);
    for (uint64_t i = 0; i < 40000; i++)
        put_sample(&s, 1, thread, put_node(&s, trunk, put_user_frame(&s, 0x2000 + i)));
    save_spool(&s, "tree.spool");
    assert_refused(capped("analyze tree.spool"), 3, "tree.spool: needs more than");
}

LONG_TEST(a_long_name_cannot_be_repeated_without_end)
{
    struct trace *polls = new_trace(), *events = one_poll();
    struct wire_field name = F("spawn_loc", WIRE_POOLED_STRING, .number = 1000);
    trace_pool_string(polls, 1000, repeated("n", 500000));
    trace_pool_string(events, 1000, repeated("n", 500000));
    for (int i = 0; i < 20000; i++) {
        TRACE_EVENT(polls, "PollStartEvent", US(2 * i), F_INT("worker_id", 0),
                    F_INT("task_id", i + 1), name);
        trace_poll_end(polls, US(2 * i + 1), 0);
        TRACE_EVENT(events, "Custom", US(i), name);
    }
    save_as(polls, "polls.gz");
    save_as(events, "events.gz");
    assert_refused(capped("import polls.gz -o saved.db"), 3, "of repeated text");
    assert_refused(capped("analyze events.gz"), 3, "of repeated text");
}

TEST(a_text_past_the_limit_is_damage)
{
    static const enum wire_type types[] = {WIRE_STRING, WIRE_POOLED_STRING};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct trace *t = one_poll();
        for (size_t extra = 0; extra < 2; extra++)
            TRACE_EVENT(t, "Note", MS(3),
                        F("text", types[i], .text = repeated("x", LONGEST_TEXT_BYTES + extra)));
        assert_text(capped_rows(save(t), "SELECT count(*), kind FROM events, problems"),
                    "1,corrupt\n");
    }
}

TEST(json_past_a_limit_is_damage)
{
    const char *whole = buf_string(read_file(sample_recording("calltrace/bakery.json")));
    const char *values[] = {
        textf("\"%s\"", repeated("x", LONGEST_TEXT_BYTES + 1)),
        textf("%s%s", repeated("[", DEEPEST_JSON), repeated("]", DEEPEST_JSON))};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        write_text("a.json", textf("%.*s, \"more\": %s}", (int)(strrchr(whole, '}') - whole), whole,
                                   values[i]));
        assert_refused(capped("analyze --strict a.json"), 3, "a.json: damaged input");
    }
}

TEST(many_workers_with_huge_ids_take_no_quadratic_time)
{
    struct trace *t = new_trace();
    for (int i = 0; i < 80000; i++)
        trace_poll(t, MS(1) + i, MS(500) + i, MOST_WORKERS - 80000 + i, i + 1);
    assert_text(capped_rows(save(t), "SELECT count(*) FROM stall_polls"), "80000\n");
}

TEST(a_long_symbol_takes_no_quadratic_time)
{
    const char *names[] = {textf("%sa as b%s", repeated("<", 400000), repeated(">", 400000)),
                           repeated("a::", 300000)};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct trace *t = one_poll();
        trace_sample(t, MS(3), ON_CPU, 0, STACK(LIBC(names[i])));
        save(t);
        assert_metric(output_of(capped("analyze trace.bin --format json")), "hotspots.samples",
                      "1");
    }
}

static struct outcome with_config(const char *text)
{
    save(one_poll());
    write_text("c.yaml", text);
    return capped("analyze trace.bin --config c.yaml");
}

TEST(yaml_past_a_limit_is_refused)
{
    struct buf *laughs = new_buf(), *keys = new_buf();
    buf_add_string(laughs, "own:\n- &a0 ha\n");
    for (int i = 1; i < 30; i++)
        buf_printf(laughs, "- &a%d [%s]\n", i, repeated(textf("*a%d,", i - 1), 9));
    for (int i = 0; i <= MOST_YAML_KEYS; i++)
        buf_printf(keys, "k%d: 1\n", i);
    assert_refused(with_config(laughs->data), 2, "c.yaml:8: larger than 4 MiB with its aliases");
    assert_refused(with_config(keys->data), 2, "more than 1000 keys");
    assert_refused(with_config(repeated("- &a b\n", MOST_YAML_ANCHORS + 1)), 2, "1000 anchors");
    assert_refused(with_config(repeated("[", 1000)), 2, "c.yaml:1: nested more than 64");
    assert_refused(with_config(repeated("\n", LONGEST_YAML_BYTES + 1)), 2, "c.yaml: larger than 1");
}

LONG_TEST(an_endless_query_in_a_budget_is_stopped)
{
    save(one_poll());
    write_budget(
        "name: a, needs: [polls], max: 0, sql: "
        "'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n'");
    assert_refused(capped("gate budgets.yaml trace.bin"), 3, "million steps");
}
