/* Writes the scheduler's events as `perf script` prints them. */
#pragma once

#include "support/test.h"

#define ALARMS "SELECT rule FROM findings WHERE severity != 'info'"

#define IN_KERNEL(name) "\tffffffff81000010 " name " ([kernel.kallsyms])\n"
#define IN_LIBC(name) "\t20 " name " (/lib/libc.so.6)\n"
#define IN_APP(address, name) "\t" address " " name " (/bin/app)\n"
#define MAIN IN_APP("90", "main")
#define POLLING IN_KERNEL("__x64_sys_epoll_wait") IN_LIBC("epoll_wait")
#define LOOPING POLLING IN_APP("30", "loop") MAIN
#define IN_PYTHON(address) "\t" address " [unknown] (/usr/bin/python3.11)\n"

/* Times are in microseconds. Each process has one thread, and a CPU of its own. */
void perf_line(struct buf *text, int pid, int us, const char *event);
void perf_run(struct buf *text, int pid, int us);
void perf_block_as(struct buf *text, int pid, int us, const char *state, const char *stack);
void perf_block(struct buf *text, int pid, int us, const char *stack);
void perf_wake(struct buf *text, int pid, int us, int woken, const char *stack);
