/* It calls the shared library of oven.c, which calls back. The second time, that crashes. */
#include <stddef.h>

int roast(int (*taste)(const int *), const int *dish);

int taste(const int *dish)
{
    return *dish; // planted: crash
}

int main(void)
{
    int dish = 0;
    roast(taste, &dish);
    return roast(taste, NULL);
}
