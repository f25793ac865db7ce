/* For LLVM's JIT to run. It spends three times as long in levy() as in refund(). */
#include <unistd.h>

enum { ROUNDS = 25 * 1000 * 1000 };

static volatile unsigned long duty;

void levy(void)
{
    for (long i = 0; i < 3L * ROUNDS; i++)
        duty = duty * 31 + 7;
}

void refund(void)
{
    for (long i = 0; i < ROUNDS; i++)
        duty = duty * 31 + 7;
}

int main(void)
{
    /* The recorder needs time to load the JIT's libraries, and reads its code from memory. */
    sleep(3);
    levy();
    refund();
    sleep(1);
    return 0;
}
