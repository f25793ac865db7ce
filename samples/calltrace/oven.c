/* A shared library for kitchen.c. */
#include <unistd.h>

static void preheat(void)
{
    usleep(1000);
}

int roast(int (*taste)(const int *), const int *dish)
{
    preheat();
    return taste(dish);
}
