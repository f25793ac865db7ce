/* t9 tree, on sampled stacks. Trees of calls are tested with the formats that have calls. */
#include "support/test.h"

#define MAIN(line) CODE("shop::main", "src/main.rs", line)
#define CART(line) CODE("shop::cart", "src/cart.rs", line)
#define PRICE CODE("shop::price", "src/price.rs", 3)
#define TAX CODE("shop::tax", "src/tax.rs", 9)
#define RUNTIME CODE("tokio::runtime::run", "/cargo/registry/src/index/tokio-1.0.0/src/rt.rs", 1)

/* `columns` of every node, in order. */
static const char *tree_of(const char *arguments, const char *columns)
{
    const char *json = output_of(run_t9(NULL, ARGS("tree", "--format", "json"), arguments));
    return json_query(
        json,
        textf("SELECT %s FROM (SELECT value ->> 'depth' AS depth, value ->> 'name' AS name,"
              " value ->> 'call_line' AS line, value ->> 'total_pct' AS total,"
              " value ->> 'self_pct' AS self, value ->> 'count' AS count FROM json_each(:json))",
              columns));
}

/* Four samples: price from two lines of cart, and tax from main through the runtime. */
static const char *shop(void)
{
    struct trace *t = new_trace();
    trace_sample(t, MS(1), ON_CPU, 0, STACK(PRICE, CART(77), MAIN(5)));
    trace_sample(t, MS(2), ON_CPU, 0, STACK(PRICE, CART(77), MAIN(5)));
    trace_sample(t, MS(3), ON_CPU, 1, STACK(PRICE, CART(80), MAIN(5)));
    trace_sample(t, MS(4), ON_CPU, 1, STACK(TAX, RUNTIME, MAIN(6)));
    return save(t);
}

TEST(top_down_has_a_node_for_each_call_site)
{
    assert_text(tree_of(shop(), "depth, name, line, total, self"),
                "0,shop::main,,100,0\n1,shop::cart,5,75,0\n2,shop::price,77,50,50\n2,shop::price,"
                "80,25,25\n1,shop::tax,6,25,25");
    assert_contains(output_of(T9("tree", shop())),
                    "shop::price  src/price.rs  called at src/cart.rs:77");
}

TEST(bottom_up_starts_from_self_time)
{
    assert_text(
        tree_of(textf("%s --bottom-up --depth 2", shop()), "depth, name, line, total, self"),
        "0,shop::price,,75,75\n1,shop::cart,77,,50\n1,shop::cart,80,,25\n0,shop::tax,,25,25\n1,"
        "shop::main,6,,25");
}

TEST(plumbing_is_folded_unless_it_is_asked_for)
{
    assert_lacks(tree_of(shop(), "name"), "tokio");
    assert_text(tree_of(textf("%s --all-frames --focus tax", shop()), "name"),
                "shop::main\ntokio::runtime::run\nshop::tax");
    assert_contains(tree_of(textf("%s --focus tokio", shop()), "name"), "tokio");
}

TEST(filters_leave_shares_of_the_whole)
{
    assert_text(tree_of(textf("%s --ignore cart", shop()), "name, total"),
                "shop::main,25\nshop::tax,25");
    assert_text(tree_of(textf("%s --hide price|tax", shop()), "name, total, self"),
                "shop::main,100,25\nshop::cart,75,75");
    assert_text(tree_of(textf("%s --min-share 50%%", shop()), "name, total"),
                "shop::main,100\nshop::cart,75\nshop::price,50");
    assert_contains(output_of(T9("tree", shop(), "--focus", "tax")), "the filters keep 25.0%");
}

TEST(a_repeated_filter_matches_what_any_of_its_patterns_does)
{
    assert_text(tree_of(textf("%s --hide price --hide tax", shop()), "name, total, self"),
                "shop::main,100,25\nshop::cart,75,75");
    assert_lacks(output_of(T9("tree", shop(), "--focus", "tax", "--focus", "cart")),
                 "filters keep 25");
    assert_contains(tree_of(textf("%s --focus tax --focus cart", shop()), "name"), "shop::tax");
    assert_refused(
        T9("export", shop(), "--format", "folded", "--ignore", "tax", "--ignore", "cart"), 2,
        "leave no stack");
    assert_contains(
        output_of(T9("export", shop(), "--format", "svg", "--hide", "tax", "--hide", "cart")),
        "--hide tax --hide cart");
    assert_refused(T9("tree", shop(), "--hide", "(", "--hide", "tax"), 2, "--hide");
}

TEST(recursion_is_counted_once)
{
    struct trace *t = new_trace();
    trace_sample(t, MS(1), ON_CPU, 0, STACK(CART(1), CART(2), CART(2), MAIN(5)));
    trace_sample(t, MS(2), ON_CPU, 0, STACK(CART(1), PRICE, CART(2), MAIN(5)));
    const char *path = save(t);
    assert_text(tree_of(path, "name, total, self"),
                "shop::main,100,0\nshop::cart,100,50\nshop::price,50,0\nshop::cart,50,50");
    assert_text(tree_of(textf("%s --bottom-up --depth 1", path), "name, total, self"),
                "shop::cart,100,100");
}

TEST(each_thread_can_have_its_own_tree)
{
    assert_text(
        tree_of(textf("%s --by-thread --depth 1", shop()), "depth, name LIKE 'thread %', count"),
        "0,1,2\n1,0,2\n0,1,2\n1,0,2");
}

TEST(blocked_time_leads_to_the_planted_sleep)
{
    const char *tree = output_of(T9("tree", sample_recording("faulty.bin"), "--source", "blocked"));
    assert_contains(tree, "shop::service::charge_card");
    assert_lacks(tree, "epoll_wait");
}

TEST(a_database_gives_the_same_tree)
{
    const char *path = shop();
    output_of(T9("import", path, "-o", "run.db"));
    assert_text(output_of(T9("tree", "run.db")), output_of(T9("tree", path)));
}

TEST(what_cannot_be_shown_is_refused)
{
    assert_refused(T9("tree", shop(), "--source", "calls"), 2, "no stacks of source calls");
    assert_refused(T9("tree", shop(), "--source", "cpus"), 2, "'cpu'");
    assert_refused(T9("tree", shop(), "--event", "cycles"), 2, "CpuSampleEvent");
    assert_refused(T9("tree", shop(), "--focus", "("), 2, "--focus");
    assert_refused(T9("tree", shop(), "--min-share", "0.1"), 2, "percentage");
}
