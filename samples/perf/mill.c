/*
 * A program to profile. Its planted answers: grind() takes three times the CPU time of sift(),
 * on a thread whose name looks like the fields after it, and rest() sleeps five times.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <time.h>

enum { ROUNDS = 5, STEPS = 10 * 1000 * 1000 };

static volatile unsigned long flour;

static void grind(void)
{
    for (unsigned long i = 0; i < 3UL * STEPS; i++)
        flour += i;
}

static void sift(void)
{
    for (unsigned long i = 0; i < STEPS; i++)
        flour += i;
}

static void rest(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
}

static void *work(void *unused)
{
    pthread_setname_np(pthread_self(), "stone 1 of 2");
    for (int round = 0; round < ROUNDS; round++) {
        grind();
        sift();
        rest();
    }
    return unused;
}

int main(void)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL);
}
