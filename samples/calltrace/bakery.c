/*
 * A program to record with calltrace-rs. Two bakers work while a watchman waits for ever.
 * With any argument, it crashes at the end.
 */
#include <pthread.h>
#include <stddef.h>
#include <unistd.h>

enum { BAKERS = 2, LOAVES = 3, FOLDS = 5 };

/* Static, so the recorder cannot name it. */
static int weigh(int grams)
{
    usleep(200);
    return grams;
}

int fold(int times)
{
    return times == 0 ? 1 : 2 * fold(times - 1);
}

void prove(void)
{
    usleep(20000);
}

int bake(int grams)
{
    int weight = weigh(grams) * fold(FOLDS);
    prove(); // planted: slow
    return weight;
}

void *baker(void *unused)
{
    for (int i = 0; i < LOAVES; i++)
        bake(500 + i);
    return unused;
}

void wait_for_burglars(void)
{
    pause();
}

void *watchman(void *unused)
{
    wait_for_burglars(); // planted: never returns
    return unused;
}

int count_coins(const int *till)
{
    return *till; // planted: crash
}

int close_shop(const int *till)
{
    return count_coins(till);
}

int main(int argc, char **argv)
{
    pthread_t guard;
    pthread_t bakers[BAKERS];
    pthread_create(&guard, NULL, watchman, argv);
    for (int i = 0; i < BAKERS; i++)
        pthread_create(&bakers[i], NULL, baker, NULL);
    for (int i = 0; i < BAKERS; i++)
        pthread_join(bakers[i], NULL);
    int coins = 0;
    return close_shop(argc > 1 ? NULL : &coins);
}
