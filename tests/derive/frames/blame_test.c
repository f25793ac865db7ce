/* Expanding and classifying frames, and what a stack blames. */
#include "support/test.h"
#include "text/shorten.h"

#define REGISTRY "/home/ci/.cargo/registry/src/index.crates.io-0123456789abcdef/"
#define STD "/rustc/0123456789abcdef0123456789abcdef01234567/library/"
#define PAY CODE("cart::pay", "src/cart.rs", 31)
#define BLAME                                                                                      \
    "SELECT syscall, blocker_symbol, trigger_symbol, own_symbol, is_recorder FROM stack_blame"

struct frame_case {
    const char *symbol, *file, *kind_and_owner;
};

static void assert_classified(const struct frame_case *cases, size_t count)
{
    struct trace *t = new_trace();
    struct buf *expected = new_buf();
    for (size_t i = 0; i < count; i++) {
        trace_sample(t, MS(i + 1), ON_CPU, 0, STACK(CODE(cases[i].symbol, cases[i].file, 1)));
        buf_separate(expected, "\n");
        buf_printf(expected, "%s: %s", cases[i].symbol, cases[i].kind_and_owner);
    }
    assert_sql(save(t),
               "SELECT symbol || ': ' || kind || ifnull(' ' || owner, '') FROM sample_frames"
               " ORDER BY ts_ns",
               buf_string(expected));
}

static void sample_chain(struct trace *t, struct wire_field callchain)
{
    TRACE_EVENT(t, "CpuSampleEvent", MS(1), F_INT("worker_id", 0), F_INT("tid", 7),
                F_INT("source", ON_CPU), callchain);
}

static const char *blame(struct named_stack stack)
{
    struct trace *t = new_trace();
    trace_sample(t, MS(1), SWITCH, 0, stack);
    return rows_of(save(t), BLAME);
}

TEST(inlines_expand_by_descending_depth_and_a_bare_address_stays)
{
    struct trace *t = new_trace();
    sample_chain(t, F_STACK("callchain", WIRE_STACK, 0x5000, 0x6000, 0x7000));
    trace_symbol(t, 0x5000, 1, CODE("a::middle", "src/a.rs", 2));
    trace_symbol(t, 0x5000, 0, CODE("a::outer", "src/a.rs", 1));
    trace_symbol(t, 0x5000, 2, CODE("a::inner", "src/a.rs", 3));
    trace_symbol(t, 0x7000, 0, CODE("a::main", "src/a.rs", 0));
    assert_sql(
        save(t), "SELECT depth, symbol, line, kind FROM sample_frames ORDER BY depth",
        "0,a::inner,3,app\n1,a::middle,2,app\n2,a::outer,1,app\n3,,,unknown\n4,a::main,,app");
}

TEST(the_address_marks_the_kernel_and_perf_markers_are_dropped)
{
    struct trace *t = new_trace();
    sample_chain(t, F_STACK("callchain", WIRE_STACK, UINT64_MAX, UINT64_MAX - 4094,
                            UINT64_MAX - 4095, 0xffff000000000000, 0xffffa0001000));
    assert_sql(save(t), "SELECT printf('%x', address), kind FROM sample_frames ORDER BY depth",
               "fffffffffffff000,kernel\nffff000000000000,kernel\nffffa0001000,unknown");
}

TEST(a_frame_without_a_real_symbol_is_unknown_and_never_blamed)
{
    struct named_stack stack =
        STACK(CODE("[symbolize-failed] 0x1234", "src/x.rs", 1), CODE("__per_cpu_end", "", 0), PAY);
    assert_text(blame(stack), ",,cart::pay,cart::pay,0");
    assert_sql("trace.bin", "SELECT kind FROM sample_frames ORDER BY depth",
               "unknown\nunknown\napp");
}

TEST(allocator_shims_are_the_allocator_whatever_their_path)
{
    static const struct frame_case cases[] = {
        {"__rust_realloc", "src/bin/cart.rs", "allocator"},
        {"__rustc::__rust_alloc_zeroed", "src/bin/cart.rs", "allocator"},
        {"__rdl_dealloc", "", "allocator"},
        {"__rg_oom", "src/bin/cart.rs", "allocator"},
        {"<cart::Counting as core::alloc::global::GlobalAlloc>::alloc", "src/c.rs", "allocator"},
    };
    assert_classified(cases, COUNT_OF(cases));
}

TEST(the_source_path_classifies_native_and_standard_code)
{
    static const struct frame_case cases[] = {
        {"arena_bin_refill", "/build/jemalloc/src/arena.c", "allocator"},
        {"page_collect", "/build/mimalloc/src/page.c", "allocator"},
        {"grow_heap", "/usr/src/glibc-2.38/malloc/arena.c", "allocator"},
        {"getaddrinfo", "/usr/src/glibc-2.38/nss/getaddrinfo.c", "libc"},
        {"core::slice::sort::merge", STD "core/src/slice/sort.rs", "app std"},
        {"hashbrown::raw::find", "/rust/deps/hashbrown-0.15.2/src/raw/mod.rs", "app std"},
        {"alloc::alloc::realloc", STD "alloc/src/alloc.rs", "allocator"},
        {"std::panicking::try", STD "std/src/panicking.rs", "runtime"},
        {"std::rt::lang_start", STD "std/src/rt.rs", "runtime"},
        {"std::thread::Builder::spawn", STD "std/src/thread/mod.rs", "runtime"},
        {"std::thread::sleep", STD "std/src/thread/mod.rs", "app std"},
    };
    assert_classified(cases, COUNT_OF(cases));
}

TEST(the_source_path_classifies_crates_by_their_whole_names)
{
    static const struct frame_case cases[] = {
        {"tokio::task::run", REGISTRY "tokio-1.44.0/src/task.rs", "runtime"},
        {"tokio_util::codec::next", REGISTRY "tokio-util-0.7.9/src/codec.rs", "runtime"},
        {"mio::Poll::poll", REGISTRY "mio-1.0.1/src/poll.rs", "runtime"},
        {"tokio_postgres::query", REGISTRY "tokio-postgres-0.7.1/src/query.rs", "app dependency"},
        {"miocene::dig", REGISTRY "miocene-0.1.0/src/lib.rs", "app dependency"},
        {"forked::go", "/home/ci/.cargo/git/checkouts/forked-1a2b/9f8e/src/lib.rs",
         "app dependency"},
        {"kept::go", "/srv/cart/vendor/kept/src/lib.rs", "app dependency"},
        {"dial9_core::flush", "/srv/dial9/dial9-core/src/flush.rs", "runtime"},
        {"demo::main", "/srv/dial9/examples/demo/src/main.rs", "app own"},
        {"cart::malloc::plan", "/srv/cart/src/malloc/plan.rs", "app own"},
    };
    assert_classified(cases, COUNT_OF(cases));
}

TEST(without_a_rust_path_the_name_classifies)
{
    static const struct frame_case cases[] = {
        {"__GI___libc_free", "", "allocator"},
        {"unlink_chunk.constprop.3", "", "allocator"},
        {"_rjem_sdallocx", "", "allocator"},
        {"mi_heap_malloc", "", "allocator"},
        {"freeaddrinfo", "", "libc"},
        {"ZSTD_compress", "/build/zstd/lib/compress.c", "app dependency"},
        {"core::fmt::write", "", "app std"},
        {"tokio::runtime::park", "", "runtime"},
        {"serde::de::visit<tokio::fs::File>", "", "app dependency"},
        {"<hyper::Conn<tokio::net::TcpStream> as core::future::Future>::poll", "",
         "app dependency"},
    };
    assert_classified(cases, COUNT_OF(cases));
}

TEST(blame_names_the_call_the_blocker_the_trigger_and_the_own_frame)
{
    assert_text(blame(SLEEPING_IN(CODE("std::thread::sleep", STD "std/src/thread/mod.rs", 1),
                                  CODE("retry::wait", REGISTRY "retry-2.0.0/src/lib.rs", 2), PAY,
                                  CODE("cart::main", "src/main.rs", 3))),
                "clock_nanosleep,do_nanosleep,retry::wait,cart::pay,0");
}

TEST(the_syscall_comes_from_the_kernel_or_else_from_libc)
{
    assert_text(blame(STACK(KERNEL("schedule"), KERNEL("pipe_read"), KERNEL("__arm64_sys_readv"),
                            LIBC("syscall"), PAY)),
                "readv,pipe_read,cart::pay,cart::pay,0");
    assert_text(blame(STACK(LIBC("fsync"), PAY)), "fsync,,cart::pay,cart::pay,0");
}

TEST(the_recorders_own_work_is_overhead)
{
    struct trace *t = new_trace();
    trace_sample(t, MS(1), ON_CPU, 0,
                 STACK(CODE("dial9_core::encode", REGISTRY "dial9-core-0.5.0/src/e.rs", 1), PAY));
    trace_sample(t, MS(2), ON_CPU, 0,
                 STACK(PAY, CODE("dial9_core::run", REGISTRY "dial9-core-0.5.0/src/e.rs", 9)));
    assert_sql(save(t),
               "SELECT is_recorder FROM samples JOIN stacks USING (stack_id) ORDER BY ts_ns",
               "1\n0");
}

TEST(a_wrapper_that_only_passes_a_poll_through_is_not_overhead)
{
    struct named_frame wrapper = CODE("<dial9::Traced<F> as core::future::Future>::poll",
                                      REGISTRY "dial9-0.5.0/src/traced.rs", 5);
    assert_text(blame(STACK(LIBC("fsync"), wrapper, PAY)), "fsync,,cart::pay,cart::pay,0");
}

TEST(with_no_own_frame_a_finding_gives_the_spawn_location)
{
    struct trace *t = new_trace();
    trace_poll_at(t, MS(1), MS(81), 0, 1, "src/jobs.rs:17:9");
    trace_sample(t, MS(2), SWITCH, 0, SLEEPING_IN(CODE("retry::wait", "", 0)));
    save(t);
    const char *report = report_of("trace.bin --only long_polls");
    assert_findings(report, "rule, file, line", "blocked,src/jobs.rs,17");
    assert_contains(json_at(report, "$.findings[0].place"), "spawned at");
}

/* Frames that have a module, or come from a format that has none. */

struct module_case {
    const char *symbol, *module, *file, *verdict;
};

static void assert_classified_in_profile(const struct module_case *cases, size_t count)
{
    struct buf *script = new_buf(), *expected = new_buf();
    buf_add_string(script, "app 7 1.000000: cycles:\n");
    for (size_t i = 0; i < count; i++) {
        buf_printf(script, "\t%zx %s (%s)\n  %s:1\n", 0x1000 + i, cases[i].symbol, cases[i].module,
                   *cases[i].file ? cases[i].file : "??");
        buf_separate(expected, "\n");
        buf_printf(expected, "%zu: %s", i, cases[i].verdict);
    }
    assert_sql(write_text("perf.txt", buf_string(script)),
               "SELECT depth || ': ' || ifnull(owner, kind) || ifnull(' ' || language, '')"
               " FROM sample_frames ORDER BY depth",
               buf_string(expected));
}

TEST(the_module_classifies_c)
{
    static const struct module_case cases[] = {
        {"vfs_read", "/boot/vmlinux-6.1", "lib/string.c", "kernel c"},
        {"ext4_map_blocks", "/lib/modules/6.1/ext4.ko.xz", "", "kernel"},
        {"[unknown]", "[kernel.kallsyms]", "", "kernel"},
        {"do_lookup_x", "/lib/ld-2.31.so", "", "libc"},
        {"[unknown]", "/usr/lib/libc.so.6", "", "libc"},
        {"[unknown]", "[vdso]", "", "libc"},
        {"malloc", "/usr/lib/libc.so.6", "", "allocator"},
        {"arena_choose", "/usr/lib/libjemalloc.so.2", "", "allocator"},
        {"deflate", "/usr/lib/libz.so.1", "", "dependency"},
        {"inflate", "/usr/lib/libz.so.1", "inflate.c", "dependency c"},
        {"price", "/srv/cart/libcart.so", "price.c", "own c"},
        {"read", "/usr/bin/cart", "", "own"},
        {"parse", "/usr/bin/cart", "io/parse.c", "own c"},
        {"_start", "/usr/bin/cart", "", "libc"},
        {"[unknown]", "/usr/bin/cart", "", "unknown"},
    };
    assert_classified_in_profile(cases, COUNT_OF(cases));
}

TEST(a_bare_name_without_a_module_is_libc_only_if_it_is_known_to_be)
{
    static const struct module_case cases[] = {
        {"memcpy", "[unknown]", "", "libc"},        {"_dl_start", "[unknown]", "", "libc"},
        {"price", "[unknown]", "", "unknown"},      {"main", "[unknown]", "", "own"},
        {"price", "[unknown]", "price.c", "own c"},
    };
    assert_classified_in_profile(cases, COUNT_OF(cases));
    write_text("t9.yaml", "own: [price]\n");
    assert_sql("perf.txt --config t9.yaml", "SELECT owner FROM sample_frames WHERE depth = 2",
               "own");
}

TEST(the_cpp_library_is_std_wherever_it_was_compiled)
{
    static const struct module_case cases[] = {
        {"std::ostream::flush", "/usr/lib/libstdc++.so.6", "", "std c++"},
        {"void std::sort<int*>(int*, int*)", "/srv/cart", "", "std c++"},
        {"push_back", "/srv/cart", "/usr/include/c++/12/bits/stl_vector.h", "std c++"},
        {"cart::Till::pay", "/srv/cart", "gthr-default.h", "std c++"},
        {"operator new(unsigned long)", "/usr/lib/libstdc++.so.6", "", "allocator c++"},
        {"fmt::format", "/srv/cart", "/usr/include/fmt/core.h", "dependency c++"},
        {"cart::pay(std::string const&)", "/srv/cart", "", "own c++"},
    };
    assert_classified_in_profile(cases, COUNT_OF(cases));
}

TEST(python_is_told_from_its_interpreter)
{
    static const struct module_case cases[] = {
        {"py::pay:/srv/cart.py", "/tmp/perf-7.map", "", "own python"},
        {"py::get:/v/lib/python3.12/site-packages/a/b.py", "/tmp/perf-7.map", "",
         "dependency python"},
        {"py::loads:/usr/lib/python3.12/json/__init__.py", "/tmp/perf-7.map", "", "std python"},
        {"py::_load:<frozen importlib._bootstrap>", "/tmp/perf-7.map", "", "runtime python"},
        {"list_sort", "/usr/lib/libpython3.13t.so.1.0", "", "runtime"},
        {"[unknown]", "/usr/bin/python3.11", "", "runtime"},
        {"_PyEval_EvalFrameDefault", "/srv/embedder", "", "runtime"},
        {"scan_once", "/usr/lib/python3.12/lib-dynload/_json.so", "", "std"},
    };
    assert_classified_in_profile(cases, COUNT_OF(cases));
}

TEST(javascript_is_told_from_node)
{
    static const struct module_case cases[] = {
        {"JS:*pay /srv/cart.js:4:15", "/tmp/perf-7.map", "", "own"},
        {"JS:~get /srv/node_modules/a/b.js:1:1", "/tmp/perf-7.map", "", "dependency"},
        {"JS:~emit node:events:467:44", "/tmp/perf-7.map", "", "std"},
        {"BN_clear_free", "/usr/bin/node", "", "runtime"},
        {"gossip", "/srv/chain/node", "", "own"},
    };
    assert_classified_in_profile(cases, COUNT_OF(cases));
}

TEST(haskell_and_ocaml_are_told_from_their_runtimes)
{
    static const struct module_case cases[] = {
        {"Main_price_info", "/srv/cart", "", "own haskell"},
        {"Data.Cart.price", "/srv/cart", "src/Data/Cart.hs", "own haskell"},
        {"base_GHCziBase_map_info", "/srv/cart", "", "std haskell"},
        {"GHC.Base.map", "/srv/cart", "libraries/base/GHC/Base.hs", "std haskell"},
        {"aesonzm2zi1_DataziAeson_encode_info", "/srv/cart", "", "dependency haskell"},
        {"stg_upd_frame_info", "/srv/cart", "", "runtime"},
        {"evacuate", "/srv/cart", "", "runtime"},
        {"get_user_info", "/srv/cart", "", "own"},
        {"camlCart__price_81", "/srv/cart", "", "own ocaml"},
        {"camlStdlib__List__map_12", "/srv/cart", "", "std ocaml"},
        {"Stdlib.flush_all_232", "/srv/cart", "stdlib.ml", "std ocaml"},
        {"caml_call_gc", "/srv/cart", "", "runtime"},
        {"bf_insert_block", "/srv/cart", "freelist.c", "runtime c"},
    };
    assert_classified_in_profile(cases, COUNT_OF(cases));
}

TEST(a_rule_may_ask_for_a_language_or_a_flag)
{
    write_text("perf.txt", "app 7 1.000000: cycles:\n\t1 py::pay:cart.py (/tmp/perf-7.map)\n"
                           "\t2 stub (/tmp/perf-7.map)\n\t3 main (/srv/app)\n");
    write_text("t9.yaml", "frames: [{language: py, kind: libc}, {language: python, owner: std},"
                          " {flag: jit, kind: runtime}]\n");
    assert_sql("perf.txt --config t9.yaml",
               "SELECT ifnull(owner, kind) FROM sample_frames ORDER BY depth", "std\nruntime\nown");
}

static const char *shortened(const char *symbol)
{
    struct buf *out = new_buf();
    shorten_symbol(out, symbol);
    return buf_string(out);
}

TEST(a_short_symbol_drops_parameters_and_hashes)
{
    assert_text(shortened("cart::pay(std::vector<int> const&, a::b) const"), "cart::pay");
    assert_text(shortened("(anonymous namespace)::pay(int)"), "(anonymous namespace)::pay");
    assert_text(shortened("std::function<int (int)>::operator()(int) const"),
                "std::function::operator()");
    assert_text(shortened("cart::Bag<int>::operator<<(a::b)"), "cart::Bag::operator<<");
    assert_text(shortened("cart::operators::run<T>"), "cart::operators::run");
    assert_text(shortened("cart::pay::h0123456789abcdef"), "cart::pay");
}
