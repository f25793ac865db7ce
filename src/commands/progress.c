#include "commands/progress.h"

#include "base/status_line.h"
#include "base/thread.h"
#include "text/text.h"
#include "text/units.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { QUIET_MS = 500, REDRAW_MS = 100, BAR_WIDTH = 20, USUAL_WIDTH = 80 };

static struct {
    const struct load_progress *reading;
    const char *activity;
    int64_t first_began_ns, began_ns;
    bool is_running;
    pthread_t thread;
    int stop[2]; /* a pipe, whose closing wakes the thread */
} progress;

int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static void add_minutes_and_seconds(struct buf *out, int64_t seconds)
{
    buf_printf(out, "%" PRId64 ":%02d", seconds / 60, (int)(seconds % 60));
}

void progress_describe(struct buf *out, int64_t done_bytes, int64_t total_bytes, int64_t elapsed_ns,
                       size_t width)
{
    double rate = (double)done_bytes * SECOND / (double)MAX(elapsed_ns, 1);
    buf_add_string(out, "Reading ");
    if (total_bytes > 0) {
        done_bytes = MIN(done_bytes, total_bytes); /* a file may still be growing */
        size_t filled = (size_t)(done_bytes * BAR_WIDTH / total_bytes);
        buf_add_char(out, '[');
        buf_repeat(out, '#', filled);
        buf_repeat(out, '-', BAR_WIDTH - filled);
        buf_printf(out, "] %" PRId64 "%% of ", done_bytes * 100 / total_bytes);
    }
    quantity_add(out, UNIT_BYTES, (double)(total_bytes > 0 ? total_bytes : done_bytes));
    buf_add_string(out, ", ");
    quantity_add(out, UNIT_BYTES, rate);
    buf_add_string(out, "/s");
    if (total_bytes > 0 && done_bytes > 0) {
        buf_add_string(out, ", ");
        add_minutes_and_seconds(out, (int64_t)((double)(total_bytes - done_bytes) / rate + 0.5));
        buf_add_string(out, " left");
    }
    buf_truncate(out, width);
}

/* The terminal's width less one column, since a line that wrapped could not be erased. */
static size_t usable_width(void)
{
    struct winsize size;
    bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return (size_t)(is_known ? size.ws_col : USUAL_WIDTH) - 1;
}

static bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

static void draw(void)
{
    const struct load_progress *reading = progress.reading;
    struct buf line = {0};
    if (reading && !reading->is_done) {
        progress_describe(&line, reading->done_bytes, reading->total_bytes,
                          now_ns() - progress.began_ns, usable_width());
    } else {
        buf_printf(&line, "%s, ", progress.activity);
        add_minutes_and_seconds(&line, (now_ns() - progress.first_began_ns) / SECOND);
        buf_add_string(&line, " so far");
        buf_truncate(&line, usable_width());
    }
    status_line_show(buf_string(&line));
    buf_release(&line);
}

static void *keep_drawing(void *unused)
{
    while (poll(&(struct pollfd){progress.stop[0], POLLIN}, 1, REDRAW_MS) == 0) {
        if (now_ns() - progress.first_began_ns >= QUIET_MS * MILLISECOND && !is_in_background())
            draw();
    }
    return NULL;
}

void progress_begin(const struct load_progress *reading, const char *activity)
{
    if (!isatty(STDERR_FILENO) || text_equal(getenv("TERM"), "dumb") || pipe(progress.stop) != 0)
        return;
    progress.reading = reading;
    progress.activity = activity;
    progress.began_ns = now_ns();
    if (!progress.first_began_ns)
        progress.first_began_ns = progress.began_ns;
    progress.is_running = thread_start_uncounted(&progress.thread, keep_drawing, NULL);
    if (!progress.is_running) {
        close(progress.stop[0]);
        close(progress.stop[1]);
    }
}

void progress_end(void)
{
    if (!progress.is_running)
        return;
    close(progress.stop[1]);
    pthread_join(progress.thread, NULL);
    close(progress.stop[0]);
    progress.is_running = false;
    status_line_erase();
}
