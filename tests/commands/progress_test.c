/* The progress line, on a real terminal. t9 waits for its input, so no test races it. */
#include "base/cleanup.h"
#include "commands/progress.h"
#include "output/outfile.h"
#include "support/test.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define ERASE "\r\033[K"

enum { HANG_SECONDS = 120 };

struct terminal_run {
    pid_t child;
    int terminal, input;
    struct buf *shown;
};

/* Starts `t9 import - -o out.db`, with a terminal as its standard error. */
static struct terminal_run start_import(const char *term)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY), input[2] = {-1, -1};
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    int far_end = open(mem_require(ptsname(terminal)), O_RDWR | O_NOCTTY);
    assert_true(far_end >= 0 && pipe(input) == 0);
    pid_t child = fork();
    if (child == 0) {
        dup2(input[0], STDIN_FILENO);
        dup2(far_end, STDERR_FILENO);
        close(input[1]);
        setenv("TERM", term, 1);
        signal(SIGINT, SIG_DFL);
        alarm(HANG_SECONDS);
        execl(mem_require(getenv("T9")), "t9", "import", "-", "-o", "out.db", NULL);
        _exit(1);
    }
    close(input[0]);
    close(far_end);
    return (struct terminal_run){child, terminal, input[1], new_buf()};
}

/* With NULL, until t9 has ended. */
static void watch_until(struct terminal_run run, const char *text)
{
    char chunk[256];
    for (ssize_t length; !(text && strstr(buf_string(run.shown), text)) &&
                         (length = read(run.terminal, chunk, sizeof chunk)) > 0;)
        buf_add(run.shown, chunk, (size_t)length);
}

static void feed_trace(struct terminal_run run)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(2), 0, 1);
    const struct buf *bytes = read_file(save(t));
    assert_int_equal(write(run.input, bytes->data, bytes->length), bytes->length);
}

static int finish(struct terminal_run run)
{
    int status = -1;
    close(run.input);
    watch_until(run, NULL);
    waitpid(run.child, &status, 0);
    close(run.terminal);
    return status;
}

TEST(a_terminal_gets_a_line_that_is_erased_unless_it_is_dumb)
{
    struct terminal_run dumb = start_import("dumb"), run = start_import("xterm");
    watch_until(run, "Reading");
    feed_trace(run);
    assert_int_equal(finish(run), 0);
    assert_contains(buf_string(run.shown), "\rReading 0 B, 0 B/s");
    assert_true(text_ends_with(buf_string(run.shown), ERASE));
    assert_lacks(buf_string(run.shown), "\n");
    kill(dumb.child, SIGINT);
    finish(dumb);
    assert_text(buf_string(dumb.shown), "");
}

TEST(an_interrupt_leaves_a_clean_line_and_no_file)
{
    struct terminal_run run = start_import("xterm");
    watch_until(run, "Reading");
    kill(run.child, SIGINT);
    int status = finish(run);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    assert_true(text_ends_with(buf_string(run.shown), ERASE));
    assert_text(list_directory("."), "");
}

TEST(an_interrupt_removes_output_that_is_half_written)
{
    write_text("out", "old");
    pid_t child = fork();
    if (child == 0) {
        struct outfile file;
        struct error err;
        signal(SIGINT, SIG_DFL);
        cleanup_install();
        if (outfile_open(&file, "out", &err) && fputs("new", file.stream) >= 0 &&
            fflush(file.stream) == 0)
            raise(SIGINT);
        _exit(1);
    }
    int status = 0;
    waitpid(child, &status, 0);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    assert_text(list_directory("."), "out");
    assert_text(buf_string(read_file("out")), "old");
}

static const char *line_for(int64_t done_mib, int64_t total_mib, size_t width)
{
    struct buf *line = new_buf();
    progress_describe(line, done_mib << 20, total_mib << 20, 25 * SECOND, width);
    return buf_string(line);
}

TEST(the_line_has_the_share_the_rate_and_the_time_left)
{
    assert_text(line_for(100, 400, 79),
                "Reading [#####---------------] 25% of 400 MiB, 4.00 MiB/s, 1:15 left");
    assert_text(line_for(100, 0, 79), "Reading 100 MiB, 4.00 MiB/s");
    assert_contains(line_for(500, 400, 79), "#] 100% of 400 MiB");
    assert_text(line_for(100, 400, 12), "Reading [###");
}
