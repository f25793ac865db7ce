/* Usage: convoy WAITERS FILE. Writes a trace in which that many requests queue for one lock. */
#include "support/convoy.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    static struct trace trace;
    int64_t waiters;
    if (argc != 3 || !integer_parse(argv[1], &waiters) || waiters < 1 || waiters > INT32_MAX) {
        fputs("usage: convoy WAITERS FILE\n", stderr);
        return 2;
    }
    trace_convoy(&trace, (int)waiters);
    return trace_save(&trace, argv[2]) ? 0 : 1;
}
