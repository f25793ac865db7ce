/* Errors travel up as values. Only the command layer prints them and exits. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* The values are the exit codes. */
enum status {
    STATUS_OK = 0,
    STATUS_BROKEN = 1, /* a budget is broken, or could not be measured */
    STATUS_USAGE = 2,  /* bad usage, SQL or configuration */
    STATUS_IO = 3,     /* unreadable input, a limit passed, or unwritable output */
};

struct error {
    enum status status;
    char message[1024];
};

void error_set(struct error *err, enum status status, const char *format, ...) PRINTF_LIKE(3, 4);

/* Puts "context: " in front of the message. */
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Both macros give false, so that a function can end with `return FAIL(...)`. */
#define FAIL(err, status, ...) (error_set(err, status, __VA_ARGS__), false)
#define FAIL_IN(err, ...) (error_prefix(err, __VA_ARGS__), false)
