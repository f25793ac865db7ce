/* Clerks sell tickets under one mutex, which the purser holds while it waits for new fares. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

enum { CLERKS = 3, FARE_CHANGES = 4 };

static pthread_mutex_t fares = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t gangway = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t docked = PTHREAD_COND_INITIALIZER;
static atomic_bool is_closed;
static int fare = 10, takings;

static void sell_ticket(void)
{
    pthread_mutex_lock(&fares);
    takings += fare;
    pthread_mutex_unlock(&fares);
}

static void update_fares(void)
{
    pthread_mutex_lock(&fares);
    usleep(80000); // planted: holder
    fare++;
    pthread_mutex_unlock(&fares);
}

static void *clerk(void *unused)
{
    pthread_setname_np(pthread_self(), "clerk");
    while (!is_closed) {
        sell_ticket();
        usleep(15000);
    }
    return unused;
}

/* Waits all along, which is no fault. */
static void *deckhand(void *unused)
{
    pthread_setname_np(pthread_self(), "deckhand");
    pthread_mutex_lock(&gangway);
    while (!is_closed)
        pthread_cond_wait(&docked, &gangway);
    pthread_mutex_unlock(&gangway);
    return unused;
}

static void *purser(void *unused)
{
    pthread_setname_np(pthread_self(), "purser");
    for (int i = 0; i < FARE_CHANGES; i++) {
        usleep(150000);
        update_fares();
    }
    pthread_mutex_lock(&gangway);
    is_closed = true;
    pthread_cond_signal(&docked);
    pthread_mutex_unlock(&gangway);
    return unused;
}

int main(void)
{
    pthread_t crew[CLERKS + 2];
    for (int i = 0; i < CLERKS; i++)
        pthread_create(&crew[i], NULL, clerk, NULL);
    pthread_create(&crew[CLERKS], NULL, deckhand, NULL);
    pthread_create(&crew[CLERKS + 1], NULL, purser, NULL);
    for (int i = 0; i < CLERKS + 2; i++)
        pthread_join(crew[i], NULL);
    return takings == 0;
}
