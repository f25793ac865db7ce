/* The last line of the terminal, which shows progress and is redrawn in place. */
#pragma once

/* Replaces the line's text. Call it from a thread that blocks signals. */
void status_line_show(const char *line);
void status_line_erase(void);

/* Erases the line, and keeps every thread from drawing it again. A signal handler may call it. */
void status_line_close(void);
