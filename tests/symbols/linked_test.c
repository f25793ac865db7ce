/* Telling a statically linked library from the program's own code, in programs built here. */
#include "support/test.h"

#if defined(HAVE_LIBDW) && defined(__linux__)

#include <unistd.h>

#define OWNERS "SELECT symbol, ifnull(owner, kind) FROM sample_frames ORDER BY depth"
#define ALL_OWN "squeeze,own\npack,own\nprice,own\nmain,own"
#define LIBRARY_FOUND "squeeze,dependency\npack,dependency\nprice,own\nmain,own"

/* As a distribution makes it. */
#define PACKAGED "cc -g -c lib.c && strip --strip-debug lib.o && ar rc lib.a lib.o"

/* Runs commands that make `app`, and gives the text of a profile of it. */
static const char *build(const char *commands)
{
    write_text("lib.c", "static int squeeze(int n) { return n / 2; }\n"
                        "static int check(int n) { return n; }\n"
                        "int pack(int n) { return squeeze(check(n)); }\n");
    write_text("price.c", "int pack(int);\n"
                          "static int check(int n) { return n; }\n"
                          "int price(int n) { return pack(check(n)); }\n");
    write_text("main.c", "int price(int);\nint main(void) { return price(1); }\n");
    output_of(run_program(NULL, ARGS("/bin/sh", "-c", textf("rm -f app *.[ao] && %s", commands))));
    write_text("perf.txt", "app 7 1.000000: cycles:\n\t10 squeeze (/app)\n\t20 pack (/app)\n"
                           "\t30 price (/app)\n\t40 main (/app)\n");
    return "perf.txt --binary app";
}

TEST(a_packaged_library_is_a_dependency_unless_it_is_said_to_be_own)
{
    const char *input = build(PACKAGED " && cc -g main.c price.c lib.a -o app");
    assert_sql(input, OWNERS, LIBRARY_FOUND);
    output_of(T9("import", "perf.txt", "--binary", "app", "-o", "saved.db"));
    assert_int_equal(unlink("app"), 0);
    assert_sql("perf.txt --sysroot .", OWNERS, ALL_OWN);
    write_text("t9.yaml", "own: [pack]\n");
    assert_sql("saved.db --config t9.yaml", OWNERS,
               "squeeze,dependency\npack,own\nprice,own\nmain,own");
}

TEST(inlined_code_goes_with_its_host_and_a_name_that_both_have_is_own)
{
    const char *input = build(PACKAGED " && cc -g main.c price.c lib.a -o app");
    write_text("perf.txt", "app 7 1.000000: cycles:\n\t10 check (/app)\n\t20 step (inlined)\n"
                           "\t20 pack (/app)\n\t30 round (inlined)\n\t30 price (/app)\n");
    assert_sql(input, OWNERS, "check,own\nstep,dependency\npack,dependency\nround,own\nprice,own");
}

LONG_TEST(missing_debug_info_is_no_sign_if_own_code_may_lack_it)
{
    assert_sql(build(PACKAGED " && cc main.c price.c lib.a -o app"), OWNERS, ALL_OWN);
    assert_sql(build(PACKAGED " && cc -c price.c && cc -g main.c price.o lib.a -o app"), OWNERS,
               ALL_OWN);
    /* Only one of two files of the same name has it. */
    assert_sql(build("mkdir sub && cp lib.c sub/price.c && cc -c sub/price.c -o sub.o"
                     " && cc -g main.c price.c sub.o -o app"),
               OWNERS, ALL_OWN);
}

LONG_TEST(a_library_is_found_in_a_program_of_many_sources)
{
    write_text("f000.c", "static int spare;\n");
    assert_sql(build(PACKAGED " && cc -g -c f000.c && for n in $(seq 100 300); do"
                              " LC_ALL=C sed s/f000/f$n/g f000.o > f$n.o; done"
                              " && cc -g main.c price.c f*.o lib.a -o app"),
               OWNERS, LIBRARY_FOUND);
}

TEST(own_assembly_is_not_taken_for_a_stripped_library)
{
    write_text("pack.s", ".globl pack\n.type pack, %function\npack: ret\n.size pack, . - pack\n");
    assert_sql(build("cc -c pack.s && cc -g main.c price.c pack.o -Wl,-z,noexecstack -o app"),
               OWNERS, ALL_OWN);
}

static const char *build_in(const char *library_folder, const char *own_folder)
{
    return build(textf("cc -g -fdebug-prefix-map=\"$PWD\"=%s -c lib.c"
                       " && cc -g -fdebug-prefix-map=\"$PWD\"=%s main.c price.c lib.o -o app",
                       library_folder, own_folder));
}

TEST(a_library_with_debug_info_is_known_by_the_folder_of_its_release)
{
    assert_sql(build_in("/usr/src/debug/pack-1.3.1/src", "/srv/shop"), OWNERS, LIBRARY_FOUND);
    assert_sql(build_in("/srv/pack", "/srv/shop"), OWNERS, ALL_OWN);
    assert_sql(build_in("/srv/shop/build-gcc-12.2", "/srv/shop"), OWNERS, ALL_OWN);
    assert_sql(build_in("/srv/gcc-12.2/../pack", "/srv/shop"), OWNERS, ALL_OWN);
    assert_sql(build_in("/srv/shop-2.0/pack", "/srv/shop-2.0"), OWNERS, ALL_OWN);
}

#endif
