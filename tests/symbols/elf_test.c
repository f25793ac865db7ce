/* Names from ELF files, through spools that point into a program that the test compiles. */
#include "support/stackpulse_writer.h"
#include "support/test.h"

#if defined(HAVE_LIBDW) && defined(__linux__)

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* It prints, as a recorder would note it, the file offset of the call in inner(). */
static const char program[] =
    "#include <stdio.h>\n"
    "extern char __executable_start[];\n"
    "__attribute__((noinline)) void report(void) {\n"
    "    printf(\"%td\", (char *)__builtin_return_address(0) - 1 - __executable_start);\n"
    "}\n"
    "static inline __attribute__((always_inline)) void inner(void) {\n" /* line 6 */
    "    report();\n"
    "}\n"
    "__attribute__((noinline)) int OUTER(int n) {\n" /* line 9 */
    "    inner();\n"
    "    return n - 1;\n"
    "}\n"
    "int main(int n, char **words) { return OUTER(n); }\n";

#define FUNCTIONS "SELECT symbol, line, function_line, inline_depth, origin FROM frames"
#define RESOLVED "inner,7,6,1,elf\nouter,10,9,0,elf"
#define UNRESOLVED ",,,0,address"

struct call {
    const char *path;
    uint64_t inode, offset;
};

static struct call compile(const char *name, const char *flags)
{
    write_text("app.c", program);
    const char *command = textf("cc -O1 -DOUTER=outer %s app.c -o %s && ./%s", flags, name, name);
    const char *offset = output_of(run_program(NULL, ARGS("/bin/sh", "-c", command)));
    struct stat status;
    char directory[4096];
    assert_int_equal(stat(name, &status), 0);
    assert_non_null(getcwd(directory, sizeof directory));
    return (struct call){textf("%s/%s", directory, name), status.st_ino,
                         strtoull(offset, NULL, 10)};
}

/* One sample, in a function that calls itself there. */
static const char *spool_of(struct call call, uint64_t start_us)
{
    struct spool_writer s = new_spool(3, start_us);
    struct mapped file = {1, 0x550000, 1 << 24, call.offset & ~0xfffU, call.inode, call.path};
    uint32_t frame = put_mapped_frame(&s, put_mapping(&s, file), call.offset);
    uint32_t thread = put_thread(&s, 1, 1);
    put_sample(&s, 1, thread, put_node(&s, put_node(&s, NO_PARENT, frame), frame));
    return save_spool(&s, "a.spool");
}

TEST(inlined_functions_and_lines_are_found_however_it_was_built)
{
    const char *const builds[] = {"-g", "-g -no-pie", "-gdwarf-4", "-g -flto", "-g -gsplit-dwarf"};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        const char *spool = spool_of(compile("app", builds[i]), 0);
        assert_sql(spool, FUNCTIONS, RESOLVED);
        assert_sql(spool, "SELECT DISTINCT file LIKE '/%/app.c', col > 0 FROM frames", "1,1");
        assert_sql(spool, "SELECT count(*) FROM problems", "0");
    }
}

TEST(a_file_without_an_index_of_its_units_has_lines_too)
{
    struct call call = compile("app", "-g");
    output_of(run_program(NULL, ARGS("/bin/sh", "-c", "objcopy -R .debug_aranges app copy")));
    call.path = "/absent/copy";
    assert_sql(textf("%s --binary copy", spool_of(call, 0)), FUNCTIONS, RESOLVED);
}

TEST(without_dwarf_the_symbol_table_names_the_function)
{
    assert_sql(spool_of(compile("app", ""), 0), FUNCTIONS, "outer,,,0,elf");
}

TEST(a_stripped_file_gives_its_module_and_offset)
{
    struct call call = compile("app", "-s");
    assert_sql(spool_of(call, 0), "SELECT symbol, module, address FROM frames",
               textf(",%s,%" PRIu64, call.path, call.offset));
}

#ifdef HAVE_LIBIBERTY
TEST(cpp_and_rust_names_are_demangled)
{
    const char *const names[] = {"_ZN4shop5totalEi", "_ZN4shop5total17h0123456789abcdefE",
                                 "_RNvCs1234_4shop5total"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct call call = compile("app", textf("-UOUTER -DOUTER=%s", names[i]));
        assert_sql(spool_of(call, 0), "SELECT symbol FROM frames", "shop::total");
    }
}
#endif

TEST(pythons_eval_loop_is_marked)
{
    struct call call = compile("python3.12", "-UOUTER -DOUTER=_PyEval_EvalFrameDefault");
    assert_sql(spool_of(call, 0), "SELECT flags = 'python_runtime,eval_loop,hidden' FROM frames",
               "1");
}

TEST(a_file_with_another_inode_is_used_only_when_named)
{
    struct call call = compile("app", "-g");
    call.inode++;
    assert_sql(spool_of(call, 0), FUNCTIONS, UNRESOLVED);
    assert_sql("a.spool", "SELECT kind, message LIKE '%another inode%' FROM problems",
               "binary_mismatch,1");
    assert_sql("a.spool --binary app", FUNCTIONS, RESOLVED);
    assert_sql("a.spool --binary app", "SELECT count(*) FROM problems", "0");
}

TEST(a_file_written_after_the_recording_is_not_used)
{
    const char *spool = spool_of(compile("app", "-g"), UINT64_C(1100000000000000));
    assert_sql(spool, FUNCTIONS, UNRESOLVED);
    assert_contains(analyze(spool).err, "written after the recording");
}

TEST(a_sysroot_holds_the_recorded_files_even_deleted_ones)
{
    struct call call = compile("app", "-g");
    call.path = "/app (deleted)";
    assert_contains(analyze(spool_of(call, 0)).err, "no names from /app:");
    assert_sql("a.spool --sysroot .", FUNCTIONS, RESOLVED);
}

TEST(a_named_file_without_code_at_a_sample_is_not_used)
{
    struct call call = compile("app", "-g");
    call.offset += 1 << 20;
    spool_of(call, 0);
    assert_sql("a.spool --binary app", "SELECT kind, message LIKE '%no code%' FROM problems",
               "binary_mismatch,1");
}

#ifdef __x86_64__
TEST(a_named_file_whose_calls_have_moved_gets_a_warning)
{
    struct call call = compile("app", "-g");
    call.offset -= 2;
    spool_of(call, 0);
    assert_sql("a.spool --binary app", "SELECT kind, message LIKE '%another build%' FROM problems",
               "binary_mismatch,1");
}
#endif

#endif
