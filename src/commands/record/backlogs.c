#include "commands/record/backlogs.h"

#include "readers/perf/perf.h"
#include "readers/perf/words.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* These are the kernel's own values, as its tables print them. */
#define TCP_LISTENING "0A"
#define UNIX_LISTENING "00010000"
#define UNIX_UNACCEPTED "02"

static struct listener *listener_at(struct backlogs *backlogs, struct bytes address)
{
    uint32_t id = interner_add(&backlogs->addresses, address.data, address.length);
    VEC_EXTEND(backlogs->listeners, id);
    return &backlogs->listeners.items[id - 1];
}

static void take_words(struct bytes *line, struct bytes *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words[i] = take_first_word(line);
}

/* The number after the colon in a word such as 0100007F:1F90. */
static int64_t after_colon(struct bytes word)
{
    const uint8_t *colon = find_last(word, ":");
    return colon ? strtoll((const char *)colon + 1, NULL, 16) : 0;
}

/* The kernel prints an address as 32-bit words in this machine's byte order, and then the port. */
static void describe_address(struct bytes word, struct buf *out)
{
    enum { DIGITS = 8 };
    uint32_t parts[4] = {0};
    size_t count = MIN(word.length / DIGITS, COUNT_OF(parts));
    for (size_t i = 0; i < count; i++) {
        char digits[DIGITS + 1] = {0};
        memcpy(digits, word.data + i * DIGITS, DIGITS);
        parts[i] = (uint32_t)strtoul(digits, NULL, 16);
    }
    char name[INET6_ADDRSTRLEN];
    inet_ntop(count > 1 ? AF_INET6 : AF_INET, parts, name, sizeof name);
    buf_printf(out, count > 1 ? "[%s]:%" PRId64 : "%s:%" PRId64, name, after_colon(word));
}

/* The listeners come first, so this returns false at the first connection. */
static bool take_tcp_socket(struct backlogs *backlogs, struct bytes line)
{
    enum { ADDRESS = 1, STATE = 3, QUEUES, INODE = 9, WORDS };
    struct bytes words[WORDS];
    take_words(&line, words, WORDS);
    bool listens = is_word(words[STATE], TCP_LISTENING);
    if (!listens || after_colon(words[QUEUES]) == 0)
        return listens;
    struct buf address = {0};
    describe_address(words[ADDRESS], &address);
    struct listener *listener =
        listener_at(backlogs, (struct bytes){(const uint8_t *)address.data, address.length});
    listener->waiting += after_colon(words[QUEUES]);
    parse_decimal(words[INODE], &listener->inode);
    buf_release(&address);
    return true;
}

/* A connection that nobody has accepted is a socket of its own, with its listener's path. */
static bool take_unix_socket(struct backlogs *backlogs, struct bytes line)
{
    enum { FLAGS = 3, STATE = 5, INODE, WORDS };
    struct bytes words[WORDS];
    take_words(&line, words, WORDS);
    struct bytes path = trimmed(line);
    if (path.length > 0 && is_word(words[FLAGS], UNIX_LISTENING))
        parse_decimal(words[INODE], &listener_at(backlogs, path)->inode);
    else if (path.length > 0 && is_word(words[STATE], UNIX_UNACCEPTED))
        listener_at(backlogs, path)->waiting++;
    return true;
}

/* A process's own tables are those of its network namespace, as in a container. */
static void read_table(struct backlogs *backlogs, const char *name,
                       bool (*take)(struct backlogs *, struct bytes))
{
    char text[512];
    snprintf(text, sizeof text, "/proc/%" PRId64 "/net/%s", backlogs->roots->items[0], name);
    FILE *table = fopen(text, "re");
    if (!table)
        return;
    bool goes_on = fgets(text, sizeof text, table) != NULL; /* the headings */
    while (goes_on && fgets(text, sizeof text, table))
        goes_on = take(backlogs, (struct bytes){(const uint8_t *)text, strcspn(text, "\n")});
    fclose(table);
}

static void add_reading(struct backlogs *backlogs, const struct listener *listener, int64_t ts_ns)
{
    uint32_t id = (uint32_t)(listener - backlogs->listeners.items) + 1;
    const char *address = interner_get(&backlogs->addresses, id).bytes;
    buf_printf(&backlogs->readings, BACKLOG_PREFIX "%" PRId64 " %" PRId64 " %" PRId64 " %s\n",
               listener->pid, ts_ns, listener->waiting, address);
}

bool backlogs_read(struct backlogs *backlogs, int64_t ts_ns)
{
    size_t length = backlogs->readings.length;
    read_table(backlogs, "tcp", take_tcp_socket);
    read_table(backlogs, "tcp6", take_tcp_socket);
    read_table(backlogs, "unix", take_unix_socket);
    VEC_EACH (listener, backlogs->listeners) {
        if (listener->waiting > 0 && !listener->pid &&
            map_increment(&backlogs->searched, (uint64_t)listener->inode) == 1)
            listener->pid = processes_find_holder(backlogs->roots, listener->inode);
        if (listener->pid && (listener->waiting > 0 || listener->was_waited_at))
            add_reading(backlogs, listener, ts_ns);
        listener->was_waited_at = listener->waiting > 0;
        listener->waiting = 0;
    }
    return backlogs->readings.length > length;
}

void backlogs_release(struct backlogs *backlogs)
{
    VEC_RELEASE(backlogs->listeners);
    interner_release(&backlogs->addresses);
    map_release(&backlogs->searched);
    buf_release(&backlogs->readings);
}
