/* Source lines for a raw recording, through a perf that prints frames of a compiled program. */
#include "support/test.h"

#if defined(HAVE_LIBDW) && defined(__linux__)

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

/* It prints the return address of the call in inner(): in the file, and from outer()'s start. */
static const char program[] =
    "#include <stdio.h>\n"
    "extern char __executable_start[]; int outer(void); volatile int after;\n"
    "__attribute__((noinline)) void report(void) {\n"
    "    char *at = __builtin_return_address(0);\n"
    "    printf(\"%td %td\", at - __executable_start, at - (char *)outer);\n"
    "}\n"
    "static inline __attribute__((always_inline)) void inner(void) {\n"
    "    report();\n" /* line 8 */
    "}\n"
    "__attribute__((noinline)) int outer(void) {\n"
    "    inner();\n" /* line 11 */
    "    return after;\n"
    "}\n"
    "int main(void) { return outer(); }\n";

#define BUILD_ID "00112233445566778899aabbccddeeff00112233"
#define FRAMES "SELECT symbol, line, inline_depth FROM frames WHERE module LIKE '%/app'"
#define AT_THE_CALL "inner,8,1\nouter,11,0"
#define NO_LINE "outer,,0"
#define SAMPLE "app 7/7 1.000000: 5 cycles: "
#define CALLEE SAMPLE "\n\t            1000 report+0x4 (/absent/lib.so)\n"

enum { LOADED_AT = 0x550000 };

struct call {
    const char *path;
    uint64_t inode, offset, distance;
};

static const char *shell(const char *command)
{
    return output_of(run_program(NULL, ARGS("/bin/sh", "-c", command)));
}

static struct call compile(const char *flags)
{
    write_text("app.c", program);
    const char *printed =
        shell(textf("cc -O1 -g -Wl,--build-id=0x" BUILD_ID " %s app.c -o app && ./app", flags));
    struct stat status;
    char directory[4096], *rest;
    assert_int_equal(stat("app", &status), 0);
    assert_non_null(getcwd(directory, sizeof directory));
    uint64_t offset = strtoull(printed, &rest, 10);
    setenv("HOME", directory, 1);
    return (struct call){textf("%s/app", directory), status.st_ino, offset,
                         strtoull(rest, NULL, 10)};
}

static const char *frame(struct call call, uint64_t base)
{
    return textf("%16" PRIx64 " outer+0x%" PRIx64 " (%s)\n", base + call.offset, call.distance,
                 call.path);
}

/* `build_id` is what perf buildid-list has for the program. */
static const char *record(struct call call, const char *build_id, const char *sample)
{
    write_text("script", textf("app 7/7 0.900000: PERF_RECORD_MMAP2 7/7: [%#x(0x100000) @ 0 fe:00 "
                               "%" PRIu64 " 0]: r-xp %s\n%s",
                               LOADED_AT, call.inode, call.path, sample));
    write_text("buildid-list", textf("%-40s %s\n", build_id, call.path));
    chmod(write_text("bin/perf", "#!/bin/sh\n[ -z \"$DEBUGINFOD_URLS\" ] && cat $1\n"), 0755);
    setenv("PATH", textf("bin:%s", getenv("PATH")), 1);
    return write_text("perf.data", "PERFILE2h");
}

static const char *record_caller(struct call call, const char *build_id)
{
    return record(call, build_id, textf(CALLEE "\t%s\n", frame(call, 0)));
}

LONG_TEST(a_caller_is_at_the_line_of_its_call)
{
    const char *const builds[] = {"", "-no-pie"};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        struct call call = compile(builds[i]);
        assert_sql(record_caller(call, BUILD_ID), FRAMES, AT_THE_CALL);
        assert_sql("perf.data", "SELECT count(*) FROM problems", "0");
        call.offset--, call.distance--; /* as with --call-graph dwarf */
        assert_sql(record_caller(call, BUILD_ID), FRAMES, AT_THE_CALL);
    }
}

TEST(code_that_the_kernel_interrupted_is_at_its_own_line)
{
    struct call call = compile("");
    const char *sample =
        textf(SAMPLE "\n\tffffffff81000000 irq+0x1 ([kernel.kallsyms])\n\t%s\n", frame(call, 0));
    assert_sql(record(call, BUILD_ID, sample), FRAMES, "outer,12,0");
}

TEST(addresses_in_memory_have_lines_too)
{
    struct call call = compile("");
    assert_sql(record(call, "", textf(CALLEE "\t%s\n", frame(call, LOADED_AT))), FRAMES,
               AT_THE_CALL);
    call.offset--, call.distance--;
    const char *sample = textf(SAMPLE " %s", frame(call, LOADED_AT));
    assert_sql(record(call, "", textf("%s%s", sample, sample)), FRAMES, AT_THE_CALL);
    assert_sql("perf.data", "SELECT count(*), sum(weight) FROM samples", "2,10");
}

TEST(only_the_build_that_was_recorded_gives_lines)
{
    struct call call = compile("");
    assert_sql(record_caller(call, "ff112233445566778899aabbccddeeff00112233"), FRAMES, NO_LINE);
    shell("d=.debug/.build-id/00/112233445566778899aabbccddeeff00112233; mkdir -p $d && "
          "mv app $d/elf && cp /bin/sh app");
    assert_sql(record_caller(call, BUILD_ID), FRAMES, AT_THE_CALL);
}

TEST(without_a_build_id_only_an_untouched_file_gives_lines)
{
    struct call call = compile("");
    assert_sql(record_caller(call, ""), FRAMES, AT_THE_CALL);
    assert_int_equal(utime("perf.data", &(struct utimbuf){1, 1}), 0);
    assert_sql("perf.data", FRAMES, NO_LINE);
    call.inode++;
    assert_sql(record_caller(call, ""), FRAMES, NO_LINE);
}

TEST(a_function_that_perf_has_elsewhere_gets_no_line)
{
    struct call call = compile("");
    call.distance--;
    assert_sql(record_caller(call, BUILD_ID), FRAMES, NO_LINE);
}

TEST(lines_come_from_a_separate_debug_file_and_never_from_a_server)
{
    struct call call = compile("");
    shell(
        "objcopy --only-keep-debug app app.debug && objcopy -S --add-gnu-debuglink=app.debug app");
    setenv("DEBUGINFOD_URLS", "file:///absent", 1);
    assert_sql(record_caller(call, BUILD_ID), FRAMES, AT_THE_CALL);
}

#endif
