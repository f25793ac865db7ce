/* `t9 shell`, as a script and on a pseudo-terminal. */
#include "support/test.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *two_polls(void)
{
    struct trace *t = new_trace();
    trace_poll_at(t, MS(1), MS(4), 0, 1, "src/\x1b[2Jmain.rs:1:1");
    trace_poll(t, MS(5), MS(6), 0, 2);
    return save(t);
}

static struct outcome script(const char *input, const char *text)
{
    return run_t9(write_text("script", text), ARGS("shell", "--format", "csv"), input);
}

TEST(a_script_has_statements_over_lines_and_several_on_one)
{
    assert_text(
        output_of(script(two_polls(), "\xef\xbb\xbf/* a\r\n.quit; */\r\nCREATE TEMP VIEW v AS\r\n"
                                      "SELECT max(dur_ns) AS d_ns FROM polls; SELECT ';' AS s;\r\n"
                                      "-- last\r\n.mode jsonl\r\nSELECT * FROM v")),
        "s\n\";\"\n{\"d_ns\":3000000}\n");
}

TEST(a_script_stops_at_its_first_error)
{
    write_text("inner script", "SELECT 1 AS a;\n\nSELECT\n nope;\nSELECT 2;");
    struct outcome run = script(two_polls(), "\n.read 'inner script'\nSELECT 3;");
    assert_int_equal(run.status, 2);
    assert_text(run.out, "a\n1\n");
    assert_contains(run.err, "standard input:2: inner script:3: ");
    assert_refused(script("trace.bin", ".read script"), 2, "nested");
    assert_refused(script("trace.bin", ".tabels"), 2, "'.tables'");
    assert_refused(script("-", ""), 2, "standard input is for");
}

LONG_TEST(commands_give_what_they_give_alone_and_change_nothing)
{
    static const char rows[] = "SELECT count(*) FROM polls; SELECT * FROM frames;\n";
    const char *trace = sample_recording("faulty.bin");
    static const char *const lines[][2] = {
        {"analyze", "--from 1s"}, {"explain", "--poll 30"}, {"tree", "--format text"}};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *alone = output_of(run_t9(NULL, ARGS(lines[i][0], trace), lines[i][1]));
        assert_text(output_of(script(trace, textf(".%s %s\n%s", lines[i][0], lines[i][1], rows))),
                    textf("%s%s", alone, output_of(script(trace, rows))));
    }
}

TEST(saved_and_fleet_databases_are_inputs)
{
    output_of(T9("import", two_polls(), "-o", "saved.db"));
    output_of(T9("fleet", "trace.bin", "-o", "fleet.db"));
    assert_contains(output_of(script("saved.db", ".tables")), "\npolls\n");
    assert_contains(output_of(script("saved.db", ".schema polls")), "dur_ns");
    assert_contains(output_of(script("saved.db", ".explain --poll 1")), "3.00 ms");
    assert_contains(output_of(script("fleet.db", ".schema runs")), "runs,run_id");
    assert_text(output_of(script("fleet.db", "SELECT count(*) AS n FROM runs")), "n\n1\n");
    assert_refused(script("fleet.db", ".tree"), 2, "needs a trace");
}

struct terminal {
    int descriptor;
    pid_t shell;
};

/* Types the keys, and returns what was shown up to the end of `awaited`. */
static const char *type(struct terminal terminal, const char *keys, const char *awaited)
{
    struct buf *shown = new_buf();
    assert_int_equal(write(terminal.descriptor, keys, strlen(keys)), strlen(keys));
    for (char next; !text_ends_with(buf_string(shown), awaited); buf_add_char(shown, next)) {
        if (read(terminal.descriptor, &next, 1) != 1)
            fail_at(HERE, "no '%s' in: %s", awaited, buf_string(shown));
    }
    return buf_string(shown);
}

static const char *enter(struct terminal terminal, const char *line)
{
    return type(terminal, textf("%s\r", line), "\nt9> ");
}

static struct terminal start_shell(void)
{
    const char *trace = two_polls(), *program = mem_require(getenv("T9"));
    int master = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
    struct terminal terminal = {master, fork()};
    if (terminal.shell == 0) {
        setsid();
        int slave = open(mem_require(ptsname(master)), O_RDWR);
        close(master);
        ioctl(slave, TIOCSCTTY, 0);
        ioctl(slave, TIOCSWINSZ, &(struct winsize){50, 200});
        for (int standard = 0; standard < 3; standard++)
            dup2(slave, standard);
        setenv("TERM", "dumb", 1);
        setenv("HOME", ".", 1);
        unsetenv("T9_HISTORY");
        execl(program, program, "shell", trace, (char *)NULL);
        _exit(127);
    }
    type(terminal, "", "t9> ");
    return terminal;
}

static void leave(struct terminal terminal)
{
    int status;
    type(terminal, "\4", "\n");
    assert_int_equal(waitpid(terminal.shell, &status, 0), terminal.shell);
    assert_int_equal(status, 0);
    close(terminal.descriptor);
}

TEST(a_terminal_shows_durations_and_keeps_text_as_text)
{
    struct terminal terminal = start_shell();
    type(terminal, "SELECT max(dur_ns), 7 * dur_ns, spawn_loc\r", "..> ");
    const char *shown = enter(terminal, "FROM polls;");
    assert_contains(shown, "3.00 ms");
    assert_contains(shown, "21000000");
    assert_contains(shown, "\\x1b[2J");
    assert_lacks(shown, "\x1b");
    assert_contains(enter(terminal, "SELECT nope;"), "nope'");
    assert_contains(enter(terminal, "SELECT hex('é');"), "C3A9");
    enter(terminal, ".mode csv");
    enter(terminal, ".timer on");
    assert_contains(enter(terminal, "SELECT max(dur_ns) FROM polls;"), "3000000\r\nt9: took ");
    leave(terminal);
}

TEST(tab_completes_tables_columns_functions_and_commands)
{
    struct terminal terminal = start_shell();
    enter(terminal, "CREATE TEMP VIEW zebras AS SELECT 41 + 1 AS zygote;");
    type(terminal, "SELECT quantil\t", "e(");
    type(terminal, "zyg\t", "ote");
    type(terminal, ", 1) FROM zeb\t", "ras");
    assert_contains(enter(terminal, ";"), " 42");
    type(terminal, ".tab\t", "les");
    assert_contains(enter(terminal, ""), "samples");
    assert_contains(type(terminal, "SELECT 1 FROM poll\t", "t9> "), " polls");
    type(terminal, "\3", "^C\r\nt9> ");
    leave(terminal);
}

TEST(a_pasted_tab_stays_a_tab)
{
    struct terminal terminal = start_shell();
    assert_contains(enter(terminal, "SELECT hex('quantil\t') AS\tx;"), "7175616E74696C09");
    leave(terminal);
}

TEST(two_shells_keep_each_others_history)
{
    struct terminal first = start_shell(), second = start_shell();
    enter(first, "SELECT 111;");
    enter(second, "SELECT 222;");
    enter(first, "SELECT 333;");
    leave(second);
    leave(first);
    assert_contains(buf_string(read_file(".t9_history")),
                    "SELECT\\040111;\nSELECT\\040222;\nSELECT\\040333;\n");
}

TEST(no_running_script_is_overwritten)
{
    const char *text = ".analyze -o ./own\n", *trace = two_polls();
    write_text("own", text);
    assert_refused(T9("shell", trace, "-f", "own"), 2, "would destroy");
    assert_refused(run_t9("own", ARGS("shell", trace), ""), 2, "would destroy");
    assert_refused(script(trace, ".read own"), 2, "would destroy");
    assert_text(buf_string(read_file("own")), text);
    write_text("inner", ".analyze -o script\n");
    assert_refused(script(trace, ".read inner"), 2, "would destroy");
}

TEST(ctrl_c_stops_the_query_and_keeps_the_trace)
{
    struct terminal terminal = start_shell();
    type(terminal,
         "SELECT 6 * 7; WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) "
         "FROM n;\r",
         "42\r\n");
    assert_contains(type(terminal, "\3", "t9> "), "interrupted");
    type(terminal, "SELECT 'dropped\r", "..> ");
    type(terminal, "\3", "t9> ");
    assert_contains(enter(terminal, "SELECT count(*) + 900 FROM polls;"), "902");
    leave(terminal);
}

TEST(history_is_private_and_outlasts_the_session)
{
    struct terminal terminal = start_shell();
    type(terminal, "SELECT 6 *\r", "..> ");
    enter(terminal, "7;");
    leave(terminal);
    struct stat status;
    assert_int_equal(stat(".t9_history", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    terminal = start_shell();
    type(terminal, "\20\r", "42\r\nt9> ");
    leave(terminal);
}
