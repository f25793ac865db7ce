/* The parent spends three times as long in reconcile() as in audit(). Its child reads zeros. */
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 100 * 1000 * 1000, READS = 4000 };

static volatile unsigned long balance;

static inline __attribute__((always_inline)) void post(long entries)
{
    for (long i = 0; i < entries; i++)
        balance = balance * 31 + 7;
}

static __attribute__((noinline)) void reconcile(void)
{
    post(3L * ROUNDS);
}

static __attribute__((noinline)) void audit(void)
{
    post(ROUNDS);
}

static __attribute__((noinline)) int archive(void)
{
    static char block[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    for (int i = 0; i < READS; i++) {
        if (read(zeros, block, sizeof block) < 0)
            return 1;
    }
    return 0;
}

int main(void)
{
    if (fork() == 0)
        return archive();
    reconcile();
    audit();
    return wait(NULL) < 0;
}
