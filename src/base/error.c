#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(struct error *err, enum status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    err->status = status;
}

void error_prefix(struct error *err, const char *format, ...)
{
    struct error cause = *err;
    char context[sizeof err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(context, sizeof context, format, args);
    va_end(args);
    error_set(err, cause.status, "%s: %s", context, cause.message);
}
