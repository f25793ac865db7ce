#include "base/status_line.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

/* A signal handler can take no mutex. Once the line is closed, nothing draws it again. */
enum { LINE_ABSENT, LINE_DRAWING, LINE_SHOWN, LINE_CLOSED };
static atomic_int line_state;

static void write_to_terminal(const char *text)
{
    ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written; /* a failure to show progress is harmless */
}

/* Sets the line's state, once no thread is drawing it. Returns the previous state. */
static int enter_line_state(int state)
{
    for (;;) {
        int old = line_state;
        if (old == LINE_CLOSED ||
            (old != LINE_DRAWING && atomic_compare_exchange_weak(&line_state, &old, state)))
            return old;
    }
}

void status_line_show(const char *line)
{
    char text[256];
    snprintf(text, sizeof text, "\r%.200s\033[K", line);
    if (enter_line_state(LINE_DRAWING) == LINE_CLOSED)
        return;
    write_to_terminal(text);
    line_state = LINE_SHOWN;
}

void status_line_erase(void)
{
    if (line_state == LINE_SHOWN)
        write_to_terminal(ERASE_LINE);
    enter_line_state(LINE_ABSENT);
}

void status_line_close(void)
{
    if (enter_line_state(LINE_CLOSED) == LINE_SHOWN)
        write_to_terminal(ERASE_LINE);
}
