/*
 * t9 record. Most tests stand a script in for perf. Those with the real one skip where it cannot
 * record.
 */
#include "support/test.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define PRINT_SAMPLE "echo 'app 7/7 1.000000: 5 cycles:  401136 copy (/bin/app)'"
#define WEIGHTS "SELECT weight FROM samples"

/* Each call of its `record` adds a line to bin/calls, and ends by running perf's command, cat. */
static void install_perf(const char *record, const char *script)
{
    static bool is_on_path;
    const char *body = textf("#!/bin/sh\n"
                             "case $1 in record) ;; script) %s; exit;; *) exit;; esac\n"
                             "echo \"$*\" >> bin/calls\n%s\nexec cat\n",
                             script, record);
    chmod(write_text("bin/perf", body), 0755);
    if (!is_on_path)
        setenv("PATH", textf("bin:%s", getenv("PATH")), 1);
    is_on_path = true;
    setenv("TMPDIR", ".", 1);
}

static void install_working_perf(void)
{
    install_perf("", PRINT_SAMPLE);
}

static void needs_proc(void)
{
    if (access("/proc/self/stat", R_OK) != 0)
        skip_because("recording needs Linux");
}

static struct outcome record_script(const char *script)
{
    needs_proc();
    return run_to_any_end(ARGS(getenv("T9"), "record", "-o", "out", "--", "sh", "-c", script));
}

static const char *text_of(const char *path)
{
    return buf_string(read_file(path));
}

TEST(it_leaves_one_private_file_that_needs_no_perf)
{
    install_working_perf();
    umask(022);
    struct outcome run = record_script("umask");
    assert_text(output_of(run), "0022\n");
    assert_text(run.err, "t9: recorded; now run: t9 analyze out\n");
    assert_text(list_directory("."), "bin out");
    struct stat status;
    assert_int_equal(stat("out", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_true(text_starts_with(text_of("out"), "\x1f\x8b"));
    setenv("PATH", "nowhere", 1);
    assert_sql("out", WEIGHTS, "5");
}

TEST(the_file_is_given_to_the_user_of_sudo)
{
    if (geteuid() != 0)
        skip_because("only root can give a file away");
    install_working_perf();
    setenv("SUDO_UID", "1234", 1);
    output_of(record_script(":"));
    struct stat status;
    assert_int_equal(stat("out", &status), 0);
    assert_int_equal(status.st_uid, 1234);
}

TEST(the_command_gets_its_arguments_and_streams_untouched)
{
    needs_proc();
    install_working_perf();
    struct outcome run = run_t9(write_text("in", "typed\n"),
                                ARGS("record", "--", "sh", "-c", "cat; printf '[%s]' \"$@\"", "sh",
                                     "-o", "a $b;", "--help", ""),
                                "");
    assert_text(output_of(run), "typed\n[-o][a $b;][--help][]");
    const char *name = strstr(run.err, "t9-");
    assert_sql(textf("%.*s", (int)strcspn(name, "\n"), name), WEIGHTS, "5");
}

TEST(the_commands_status_is_passed_on_and_the_recording_is_kept)
{
    static const struct {
        const char *script;
        int status;
    } cases[] = {
        {"exit 7", 7},
        {"kill -KILL $$", 128 + SIGKILL},
        {"kill -PIPE $$", 128 + SIGPIPE},
        {"kill -INT $PPID; exec sleep 100", DIED_OF + SIGINT},
        {"kill -TERM $PPID; exec sleep 100", 128 + SIGTERM},
        {"trap 'exit 9' INT; kill -INT $PPID; while :; do sleep 0.01; done", 9},
    };
    install_working_perf();
    signal(SIGINT, SIG_DFL); /* a background job starts with it ignored */
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        note_case("%s", cases[i].script);
        assert_int_equal(record_script(cases[i].script).status, cases[i].status);
        assert_sql("out", WEIGHTS, "5");
        unlink("out");
    }
}

TEST(a_command_that_cannot_be_run_leaves_no_file)
{
    needs_proc();
    install_working_perf();
    assert_refused(T9("record", "--", "./absent"), 127, "cannot run ./absent: No such file");
    assert_refused(T9("record", "--", "bin/calls"), 126, "cannot run bin/calls: Permission");
    assert_text(list_directory("."), "bin");
}

TEST(nothing_is_overwritten)
{
    install_working_perf();
    write_text("out", "notes");
    assert_refused(record_script("echo ran"), STATUS_USAGE, "out exists");
    unlink("out");
    struct outcome run = record_script("printf mine > out");
    assert_contains(run.err, "out appeared during the recording");
    assert_text(text_of("out"), "mine");
    const char *name = strstr(run.err, "t9-");
    assert_sql(textf("%.*s", (int)strcspn(name, "\n"), name), WEIGHTS, "5");
}

TEST(mistakes_are_refused_before_anything_runs)
{
    needs_proc();
    install_working_perf();
    assert_refused(T9("record"), STATUS_USAGE, "either -- COMMAND or -p PID");
    assert_refused(T9("record", "-p", "1", "--", "true"), STATUS_USAGE, "either");
    assert_refused(T9("record", "cc", "-o", "app"), STATUS_USAGE, "t9 record -- cc");
    assert_refused(T9("record", "-p", "redis"), STATUS_USAGE, "'redis' is not a process id");
    assert_refused(T9("record", "-p", "99999999"), STATUS_IO, "no process 99999999");
    assert_refused(T9("record", "--duration", "10", "--", "true"), STATUS_USAGE, "--duration");
    assert_refused(T9("record", "--duration", "0s", "--", "true"), STATUS_USAGE, "--duration");
    assert_refused(T9("record", "-o", "-", "--", "echo"), STATUS_USAGE, "not a regular file");
    assert_refused(T9("record", "-o", "no/out", "--", "echo"), STATUS_IO, "cannot write no/out");
    assert_text(list_directory("bin"), "perf");
}

TEST(what_is_missing_is_named_and_the_command_is_not_run)
{
    static const char *const cases[][2] = {
        {"Error: No permissions to read /sys/kernel/tracing/events/sched/sched_switch",
         "may not read tracefs"},
        {"Error: Unable to find debugfs/tracefs", "tracefs is not mounted"},
        {"event syntax error: unknown tracepoint", "lacks the scheduler's events"},
        {"Consider adjusting /proc/sys/kernel/perf_event_paranoid setting",
         "denies the permission"},
        {"WARNING: perf not found for kernel 6.8", "failed: WARNING: perf not found for kernel"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        install_perf(textf("echo '%s' >&2; exit 129", cases[i][0]), PRINT_SAMPLE);
        assert_refused(record_script("echo ran"), STATUS_IO, cases[i][1]);
    }
    setenv("PATH", "nowhere", 1);
    assert_refused(T9("record", "--", "/bin/echo", "ran"), STATUS_IO, "install linux-perf");
    assert_text(list_directory("."), "bin");
}

TEST(options_that_this_perf_refuses_are_left_out)
{
    install_perf(
        "case $* in\n"
        "*--compression-level*) echo 'unknown option `compression-level=1' >&2; exit 129;;\n"
        "*--mmap-pages*) echo 'Permission error mapping pages.' >&2; exit 255;;\n"
        "esac; echo \"$*\" > bin/taken",
        PRINT_SAMPLE);
    assert_text(output_of(record_script("echo ran")), "ran\n");
    assert_contains(text_of("bin/taken"), "--no-bpf-event --synth=task -o");
}

TEST(a_perf_that_fails_later_leaves_no_file)
{
    install_perf("cat; echo 'No space left on device' >&2; exit 1", PRINT_SAMPLE);
    assert_refused(record_script(":"), STATUS_IO, "perf record failed: No space left");
    install_perf("", PRINT_SAMPLE "; echo 'bad record' >&2; exit 1");
    assert_refused(record_script(":"), STATUS_IO, "perf script failed: bad record");
    install_perf("", "echo 'app 0/0 [000] 0.000000000: PERF_RECORD_COMM: app:7/7'");
    assert_refused(record_script(":"), STATUS_IO, "no thread ran");
    assert_text(list_directory("."), "bin");
}

TEST(a_running_process_is_recorded_with_its_children_and_left_running)
{
    needs_proc();
    install_working_perf();
    const char *family = output_of(run_program(
        NULL, ARGS("sh", "-c",
                   "sleep 100 & \"$T9\" record -p $$ --duration 1ms -o out && kill $! && "
                   "printf %s $$,$!")));
    assert_contains(text_of("bin/calls"), textf(" -p %s -- cat\n", family));
    assert_sql("out", WEIGHTS, "5");
}

TEST(if_a_thread_ends_while_perf_starts_then_only_lasting_threads_are_recorded)
{
    needs_proc();
    install_perf("case $* in *' -p '*) kill $(cat brief)\n"
                 "  while [ -e /proc/$(cat brief) ]; do sleep 0.01; done\n"
                 "  seq -f 'WARNING: Ignored open failure for pid %g' 50 >&2; exit 255;; esac",
                 PRINT_SAMPLE);
    const char *shell = output_of(
        run_program(NULL, ARGS("sh", "-c",
                               "sleep 100 & echo $! > brief; "
                               "\"$T9\" record -p $$ --duration 1ms -o out && printf %s $$")));
    assert_contains(text_of("bin/calls"), textf(" -t %s -- cat\n", shell));
    assert_sql("out", WEIGHTS, "5");
}

TEST(a_signal_ends_the_recording_of_a_running_process)
{
    needs_proc();
    install_working_perf();
    output_of(run_program(NULL, ARGS("sh", "-c",
                                     "\"$T9\" record -p $$ -o out 2> said & "
                                     "until [ -s said ]; do sleep 0.01; done; kill $!; wait $!")));
    assert_sql("out", WEIGHTS, "5");
}

TEST(a_duration_ends_the_recording_and_not_the_command)
{
    needs_proc();
    install_perf("cat; : > stopped; exit", PRINT_SAMPLE);
    struct outcome run = T9("record", "--duration", "1ms", "-o", "out", "--", "sh", "-c",
                            "until [ -e stopped ]; do sleep 0.01; done; exit 4");
    assert_int_equal(run.status, 4);
    assert_sql("out", WEIGHTS, "5");
}

/* Listens at the address, and leaves that many connections waiting there. */
static void fill_backlog(void *address, socklen_t size, int flags, int connections)
{
    int family = ((struct sockaddr *)address)->sa_family;
    int listener = socket(family, SOCK_STREAM, 0);
    assert_int_equal(fcntl(listener, F_SETFD, flags), 0);
    assert_int_equal(bind(listener, address, size), 0);
    assert_int_equal(listen(listener, connections), 0);
    assert_int_equal(getsockname(listener, address, &size), 0);
    for (int i = 0; i < connections; i++)
        assert_int_equal(connect(socket(family, SOCK_STREAM, 0), address, size), 0);
}

TEST(it_counts_the_connections_that_wait_at_the_commands_own_listeners)
{
    needs_proc();
    install_working_perf();
    struct sockaddr_in inherited = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_in of_another = inherited;
    struct sockaddr_un local = {.sun_family = AF_UNIX};
    snprintf(local.sun_path, sizeof local.sun_path, "my %d.sock", (int)getpid());
    fill_backlog(&inherited, sizeof inherited, 0, 11);
    fill_backlog(&local, sizeof local, 0, 2);
    fill_backlog(&of_another, sizeof of_another, FD_CLOEXEC, 3);
    output_of(T9("record", "-o", "out", "--", "sleep", "0.5"));
    assert_sql("out", "SELECT DISTINCT value, scope FROM counters ORDER BY 1",
               textf("2,%s\n11,127.0.0.1:%d", local.sun_path, ntohs(inherited.sin_port)));
}

static void needs_real_perf(void)
{
    if (run_program(NULL, ARGS("perf", "record", "-N", "-o", "probe", "--call-graph=dwarf", "-e",
                               "sched:sched_switch", "true"))
            .status != 0)
        skip_because("perf is missing, or may not record the scheduler");
}

TEST(the_real_perf_shows_who_held_a_lock_in_a_program_without_frame_pointers)
{
    needs_real_perf();
    if (run_program(NULL, ARGS("cc", "-O1", "-g", "-fomit-frame-pointer", "-pthread", "-o", "ferry",
                               project_path("samples/perf/ferry.c")))
            .status != 0)
        skip_because("there is no C compiler");
    output_of(T9("record", "-o", "out", "--", "./ferry"));
    unlink("ferry");
    const char *report = output_of(analyze("out"));
    assert_contains(report, "Where: sell_ticket");
    assert_contains(report, "held at update_fares");
}

/* Left to perf, each stack is cut or whole by the chance of where libc is mapped. */
LONG_TEST(the_real_perf_gives_whole_stacks_in_programs_that_a_shell_starts)
{
    needs_real_perf();
    write_text("nap.c", "#include <unistd.h>\n"
                        "void nap(void) { usleep(2000); }\n"
                        "int main(void) { nap(); }\n");
    if (run_program(NULL, ARGS("cc", "-fomit-frame-pointer", "-o", "nap", "nap.c")).status != 0)
        skip_because("there is no C compiler");
    output_of(record_script("for i in 1 2 3 4 5 6 7 8 9 10; do env ./nap; env ./nap; done"));
    assert_sql("out",
               "SELECT count(DISTINCT process_id) FROM samples JOIN stack_frames USING (stack_id) "
               "JOIN frames USING (frame_id) WHERE symbol = 'nap'",
               "20");
}
