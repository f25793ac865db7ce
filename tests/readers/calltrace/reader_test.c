/* calltrace-rs JSON: the real recordings in samples/calltrace, and files that the tests write. */
#include "support/test.h"

#define NAMED_CALLS "calls JOIN frames USING (frame_id)"
#define CRASH_STACK                                                                                \
    "SELECT ifnull(symbol, printf('%x', address)) FROM samples JOIN stack_frames USING (stack_id)" \
    " JOIN frames USING (frame_id) WHERE source = 'other' AND event = 'crash' ORDER BY depth"

/* The tests write JSON with ' for ". */
static const char *quoted(const char *text)
{
    struct buf *json = new_buf();
    for (; *text; text++)
        buf_add_char(json, (char)(*text == '\'' ? '"' : *text));
    return buf_string(json);
}

static const char *session(const char *members)
{
    return write_text("t.json", quoted(textf("{'metadata':{'calltrace_version':'1.1.4',"
                                             "'process_info':{'pid':7}},%s}",
                                             members)));
}

/* One call on thread 7, with more members. */
static const char *call_with(const char *members)
{
    return session(textf("'threads':[{'thread_id':7,'call_tree':{'function':'f',%s}}]", members));
}

static const char *bakery(const char *name)
{
    return write_text(name, read_file(project_path(textf("samples/calltrace/%s", name)))->data);
}

TEST(the_bakery_has_its_planted_answers)
{
    const char *path = bakery("bakery.json");
    assert_sql(path,
               "SELECT symbol, count(*), min(self_ns) >= 20e6 FROM " NAMED_CALLS
               " WHERE symbol != 'main' GROUP BY symbol ORDER BY sum(self_ns) DESC LIMIT 1",
               "prove,6,1");
    assert_sql(path, "SELECT count(*), max(depth) FROM " NAMED_CALLS " WHERE symbol = 'fold'",
               "36,7");
    assert_sql(path, "SELECT symbol FROM " NAMED_CALLS " WHERE dur_ns IS NULL ORDER BY depth",
               "watchman\nwait_for_burglars");
    assert_sql(path, "SELECT count(*) FROM " NAMED_CALLS " WHERE symbol IS NULL", "6");
    assert_sql(path, "SELECT count(*), sum(tid = pid) FROM threads JOIN processes", "4,1");
    assert_sql(path, "SELECT count(*) FROM problems", "0");
    assert_sql(path, "SELECT sum(value LIKE '%libcalltrace%') FROM metadata", "0");
    assert_lacks(output_of(analyze(path)), "rash");
}

TEST(made_up_names_are_dropped)
{
    assert_sql(bakery("unnamed.json"),
               "SELECT count(*), count(symbol), count(DISTINCT address) FROM " NAMED_CALLS,
               "61,0,10");
}

TEST(the_bakery_crashes_in_the_function_that_its_backtrace_misses)
{
    const char *path = bakery("crash.json");
    assert_sql(path, CRASH_STACK, "count_coins\nclose_shop\nmain");
    assert_sql(path,
               "SELECT fields ->> 'signal', fields ->> 'thread_id' = pid,"
               " fields ->> '$.backtrace[0].function_name'"
               " FROM events e JOIN processes WHERE e.name = 'crash'",
               "11,1,close_shop");
    assert_findings(report_of(path), "rule, severity", "crash,critical");
    assert_contains(report_of(path), "SIGSEGV (Segmentation fault), in count_coins < close_shop");
}

TEST(the_kitchen_crashes_in_a_call_back_from_a_shared_library)
{
    const char *path = project_path("samples/calltrace/kitchen.json");
    assert_sql(path, CRASH_STACK, "taste\nroast\nmain");
    assert_sql(path, "SELECT count(*), count(dur_ns), count(args), count(result) FROM calls",
               "7,4,0,0");
}

TEST(times_are_exact)
{
    const char *query = "SELECT start_ns, dur_ns FROM calls";
    assert_sql(call_with("'start_time':'1798195012.451133','duration_us':3"), query,
               "1798195012451133000,3000");
    assert_sql(call_with("'start_time':'17','end_time':'17.5'"), query, "17000000000,500000000");
    assert_sql(call_with("'start_time':'17','end_time':null,'duration_us':null"), query,
               "17000000000,");
}

TEST(arguments_and_results_keep_all_64_bits)
{
    const char *path = call_with(
        "'start_time':'1','return_value':{'value':9007199254740993,'type':'Integer'},'arguments':["
        "{'name':'n','value':{'type':'Integer','value':18446744073709551615},'location':{}},"
        "{'name':'p','value':{'type':'Pointer','value':{'address':'0x10','string_value':null}}},"
        "{'name':'s','value':{'type':'String','value':'a\\nb'}},"
        "{'name':'x','value':{'type':'Double','value':0.5}},"
        "{'name':'e','value':{'type':'Error','value':'lost'}}]");
    assert_sql(path, "SELECT result, json_valid(args) FROM calls", "9007199254740993,1");
    assert_text(
        output_of(T9("sql", "--format", "csv",
                     "SELECT replace(replace(args, '\"', ''), ',', ' ') AS a FROM calls", path)),
        "a\n{n:18446744073709551615 p:0x10 s:a\\nb x:0.5 e:{Error:lost}}\n");
}

TEST(threads_get_parents_and_small_ids)
{
    const char *path =
        session("'thread_relationships':[{'parent_thread_id':140000000000001,'child_thread_id':9}],"
                "'threads':[{'thread_id':140000000000001,'thread_name':'big','parent_thread_id':1},"
                "{'thread_id':9,'thread_name':'related'},{'thread_id':8,'thread_name':'created'},"
                "{'call_tree':{'function':'f','start_time':'1','created_thread_id':8},"
                "'thread_id':1,'thread_name':'first'}]");
    assert_sql(path,
               "SELECT t.tid, t.name, p.name FROM threads t"
               " LEFT JOIN threads p ON p.thread_id = t.parent_thread_id ORDER BY t.tid",
               "1,first,\n2,big,first\n8,created,first\n9,related,big");
}

TEST(calls_that_the_recorder_dropped_are_a_warning)
{
    const char *path = session("'threads':[{'thread_id':7,'statistics':{'total_function_calls':5},"
                               "'call_tree':{'function':'at_exit','start_time':'1'}}]");
    assert_contains(analyze(path).err, "thread 7 made 5 calls, and the file has 1");
}

LONG_TEST(deep_recursion_costs_no_stack)
{
    enum { DEPTH = 200000 };
    struct buf *tree = new_buf();
    for (int i = 0; i < DEPTH; i++)
        buf_add_string(tree, "{'function':'f','start_time':'1','children':[");
    for (int i = 0; i < DEPTH; i++)
        buf_add_string(tree, "]}");
    const char *path = session(
        textf("'threads':[{'thread_id':7,'call_tree':%s}],'crash':{'signal':11,'thread_id':7}",
              tree->data));
    assert_sql(path, "SELECT max(depth), (SELECT count(*) FROM stack_frames) FROM calls",
               "199999,200000");
}

#define HEAD "{'metadata':{'calltrace_version':'1.1.4','start_time':'1',"
#define RECORDED_ORDER                                                                             \
    HEAD "'end_time':'2'},'threads':[{'thread_id':7,'call_tree':{'function':'a','start_time':'1'," \
         "'duration_us':25,'children':[{'function':'b','start_time':'1','duration_us':12}]}}]}"
#define SORTED_ORDER                                                                               \
    HEAD "'end_time':'2'},'threads':[{'call_tree':{'children':[{'duration_us':12,'function':'b',"  \
         "'start_time':'1'}],'duration_us':25,'function':'a','start_time':'1'},'thread_id':7}]}"
#define ALL_CALLS                                                                                  \
    "SELECT symbol, depth, dur_ns, tid FROM " NAMED_CALLS " JOIN threads USING (thread_id)"

TEST(key_order_the_encoding_and_gzip_change_nothing)
{
    const char *expected = "a,0,25000,7\nb,1,12000,7";
    assert_sql(write_text("a.json", quoted(RECORDED_ORDER)), ALL_CALLS, expected);
    const char *sorted = quoted("\xef\xbb\xbf\r\n" SORTED_ORDER "\r\n");
    assert_sql(write_text("b.json", sorted), ALL_CALLS, expected);
    struct buf *zipped = new_buf();
    gzip_member(zipped, sorted, strlen(sorted));
    assert_sql(write_bytes("c.json.gz", zipped->data, zipped->length), ALL_CALLS, expected);
    struct buf *utf16 = new_buf();
    buf_add_string(utf16, "\xff\xfe");
    for (const char *at = quoted(RECORDED_ORDER); *at; at++)
        buf_add(utf16, (char[]){*at, 0}, 2);
    assert_sql(write_bytes("d.json", utf16->data, utf16->length), ALL_CALLS, expected);
}

/* The distinct results, as the cut moves on. */
static const char *calls_at_every_cut(const char *json)
{
    struct buf *seen = new_buf();
    const char *last = "";
    for (size_t length = 0; length < strlen(json); length++) {
        const char *path = write_bytes("cut.json", json, length);
        struct outcome run =
            sql(path, "SELECT group_concat(symbol || ifnull(dur_ns, '?'), ' ') AS c"
                      " FROM " NAMED_CALLS);
        if (length < strlen(HEAD) - 1) {
            assert_int_equal(run.status, 3);
            continue;
        }
        assert_contains(run.err, "truncated at byte");
        const char *calls = output_of(run) + strlen("c\n");
        if (strchr(calls, '0') || strchr(calls, '?'))
            buf_add_string(seen, text_equal(calls, last) ? "" : calls);
        last = calls;
    }
    return buf_string(seen);
}

LONG_TEST(a_cut_keeps_what_came_before_and_invents_no_unfinished_call)
{
    assert_text(calls_at_every_cut(quoted(RECORDED_ORDER)), "a25000\na25000 b12000\n");
    assert_text(calls_at_every_cut(quoted(SORTED_ORDER)), "b12000\na25000 b12000\n");
}

TEST(nonsense_is_corrupt)
{
    static const char *const children[] = {
        "{'function':'g','start_time':'noon'}",
        "{'function':'g','start_time':'-1'}",
        "{'function':'g','start_time':'9999999999'}",
        "{'function':'g','start_time':'4611686017','duration_us':4000000}",
        "{'function':'g','start_time':'1','duration_us':-1}",
        "{'function':'g','start_time':'1','duration_us':18446744073709551615}",
        "{'address':'0x10000000000000000','start_time':'1'}",
        "{'function':'g'}",
        "{'start_time':'1'}",
        "7",
        "}",
    };
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        const char *path =
            call_with(textf("'start_time':'1','duration_us':1,'children':[%s]", children[i]));
        assert_sql(path, "SELECT kind, (SELECT count(*) FROM calls) FROM problems", "corrupt,1");
    }
}

TEST(an_unknown_version_is_refused)
{
    write_text("t.json", quoted("{'metadata':{'calltrace_version':'2.0.0'}}"));
    assert_refused(analyze("t.json"), 3, "calltrace-rs version 2.0.0");
}

TEST(other_json_is_not_claimed)
{
    const char *path = bakery("crash.json");
    write_text("all/trace.json", read_file(path)->data);
    write_text("all/report.json", report_of(path));
    write_text("all/a.json", quoted("{'metadata':{'process_info':{}},'threads':[{'id':1}]}"));
    write_text("all/b.json", quoted("{'crash':{'backtrace':[{'address':'0x1'}]}}"));
    write_text("all/c.json", quoted("{'note':{'metadata':{'calltrace_version':'1.1.4'}}}"));
    write_text("all/d.json", quoted("[{'metadata':{'calltrace_version':'1.1.4'}}]"));
    assert_sql("all", "SELECT path FROM inputs", "all/trace.json");
}

TEST(a_long_environment_does_not_hide_the_format)
{
    write_text("t.json", quoted(textf("{'metadata':{'start_time':'1','duration_ms':1.0,"
                                      "'process_info':{'environment_variables':{'PATH':'%9000s'}},"
                                      "'calltrace_version':'1.1.4'}}",
                                      "")));
    assert_sql("t.json", "SELECT format FROM inputs", "calltrace");
}

static const char *crash_with(const char *backtrace)
{
    return session(textf(
        "'threads':[{'thread_id':7,'call_tree':{'function':'outer','call_site':'0x90',"
        "'start_time':'1','children':[{'function':'inner','call_site':'0x20','start_time':'1'}]}},"
        "{'thread_id':8,'call_tree':{'function':'bystander','start_time':'1'}}],"
        "'crash':{'signal':6,'thread_id':7,'crash_timestamp':2.5,'backtrace':[%s]}",
        backtrace));
}

TEST(a_backtrace_adds_only_what_lies_inside_the_innermost_call)
{
    const char *path = crash_with("{'address':'0x1','library_name':'/lib/libcalltrace.so'},"
                                  "{'address':'0x2','library_name':'/lib/libc.so.6'},"
                                  "{'address':'0x3','function_name':'untraced'},"
                                  "{'address':'0x4','function_name':'inner'},{'address':'0x20'}");
    assert_sql(path, CRASH_STACK, "untraced\ninner\nouter");
    assert_sql(path, "SELECT ts_ns, tid FROM samples JOIN threads USING (thread_id)",
               "2500000000,7");
    assert_sql(crash_with("{'address':'0xbad'}"), CRASH_STACK, "inner\nouter");
}

TEST(a_crash_outside_any_call_has_its_backtrace)
{
    const char *path = session("'crash':{'signal':11,'thread_id':7,'crash_timestamp':1,"
                               "'fault_address':'0x8','instruction_pointer':'0xabc',"
                               "'backtrace':[{'address':'0x3','function_name':'start'}]}");
    assert_findings(report_of(path), "message",
                    "Thread 7 crashed with signal 11 at address 0x8, in 0xabc < start.");
}

#ifdef HAVE_LIBDW

/* It records itself, and calls main() NAME. PADDING moves its functions. */
static const char program[] =
    "static void leaf(void) { PADDING; }\n"
    "static inline __attribute__((always_inline)) void inlined(void) {\n"
    "    leaf();\n"
    "}\n"
    "int main(int argc, char **argv) {\n"
    "    leaf();\n"
    "    inlined();\n"
    "}\n"
    "#include <stdio.h>\n"
    "#define HOOK __attribute__((no_instrument_function)) void\n"
    "static const char *comma = \"\";\n"
    "HOOK __cyg_profile_func_enter(void *function, void *site) {\n"
    "    printf(\"%s{'function':'%s','address':'%p','call_site':'%p','start_time':'1',\"\n"
    "           \"'children':[\", comma, function == main ? NAME : \"func_0x1\", function, site);\n"
    "    comma = \"\";\n"
    "}\n"
    "HOOK __cyg_profile_func_exit(void *function, void *site) { printf(\"]}\"); comma = \",\"; }\n";

static void compile(const char *output, const char *option, const char *name, const char *padding)
{
    output_of(run_program(NULL, ARGS("cc", "-g", "-finstrument-functions",
                                     textf("-DNAME=\"%s\"", name), textf("-DPADDING=%s", padding),
                                     write_text("p.c", program), option, "-o", output)));
}

static const char *record(const char *option, const char *name)
{
    compile("p", option, name, "");
    return session(textf("'threads':[{'thread_id':7,'call_tree':%s}],"
                         "'crash':{'signal':11,'thread_id':7}",
                         output_of(run_program(NULL, ARGS("./p")))));
}

#define CALL_SITES                                                                                 \
    "SELECT f.symbol, f.line, s.symbol, s.line FROM calls JOIN frames f USING (frame_id)"          \
    " LEFT JOIN frames s ON s.frame_id = call_site_frame_id ORDER BY call_id"
#define RESOLVED "main,5,,\nleaf,1,main,6\ninlined,2,,\nleaf,1,inlined,3"
#define UNRESOLVED "main,,,\n,,,\n,,,\n,,,"

TEST(a_binary_names_static_functions_and_call_sites)
{
    assert_sql(record("-pie", "main"), CALL_SITES, UNRESOLVED);
    assert_sql("t.json --binary p", CALL_SITES, RESOLVED);
    record("-no-pie", "main");
    assert_sql("t.json --binary p", CALL_SITES, RESOLVED);
}

TEST(a_recording_without_names_is_placed_by_main)
{
    record("-pie", "func_0x1");
    assert_sql("t.json --binary p", CALL_SITES, RESOLVED);
}

TEST(a_crash_has_a_source_line)
{
    record("-pie", "main");
    assert_sql("t.json --binary p", CRASH_STACK, "leaf\ninlined\nmain");
    assert_findings(report_of("t.json --binary p"), "severity, file LIKE '%p.c', line",
                    "critical,1,1");
}

TEST(the_recorded_executable_is_used_if_it_is_there)
{
    const char *json = read_file(record("-pie", "main"))->data;
    const char *pid = strstr(json, "\"pid\"");
    write_text("t.json", textf("%.*s\"executable_path\":\"/p\",%s", (int)(pid - json), json, pid));
    assert_sql("t.json --sysroot .", CALL_SITES, RESOLVED);
    assert_sql("t.json", "SELECT name, (SELECT count(*) FROM problems) FROM processes", "p,0");
}

LONG_TEST(a_binary_that_does_not_fit_is_not_used)
{
    record("-pie", "main");
    compile("rebuilt", "-pie", "main", "__asm__(\".skip 64\")");
    compile("a_page_longer", "-pie", "main", "__asm__(\".skip 4096\")");
    static const char *const inputs[] = {"t.json --binary rebuilt", "t.json --binary a_page_longer",
                                         "t.json --binary p.c"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        assert_sql(inputs[i], "SELECT kind FROM problems", "binary_mismatch");
        assert_sql(inputs[i], CALL_SITES, UNRESOLVED);
    }
    assert_sql("t.json --binary rebuilt --binary p", CALL_SITES, RESOLVED);
}

TEST(a_shared_library_is_placed_by_its_own_names)
{
    write_text("oven.c", "static void preheat(void) {}\nvoid roast(void) {\n    preheat();\n}\n");
    output_of(run_program(NULL, ARGS("cc", "-g", "-finstrument-functions", "-shared", "-fPIC",
                                     "oven.c", "-o", "oven.so")));
    compile("p", "./oven.so", "main", "void roast(void); roast()");
    /* The first function in the library is the one that it exports. */
    const char *calls = output_of(run_program(NULL, ARGS("./p")));
    const char *roast = strstr(strstr(calls, "func_0x1") + 1, "func_0x1");
    session(textf("'threads':[{'thread_id':7,'call_tree':%.*sroast%s}]", (int)(roast - calls),
                  calls, roast + strlen("func_0x1")));
    assert_sql("t.json --binary p --binary oven.so", CALL_SITES " LIMIT 4",
               "main,5,,\nleaf,1,main,6\nroast,2,leaf,1\npreheat,1,roast,3");
}

#endif
