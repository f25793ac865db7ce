/*
 * JFR writes a wait when it ends, so only a thread dump shows one that never does. A dump is text:
 *
 *     "worker-1" #31 prio=5 ...
 *        java.lang.Thread.State: BLOCKED (on object monitor)
 *             at shop.App.debit(App.java:94)
 *             - waiting to lock <0x00000000e009d558> (a java.lang.Object)
 */
#include "memory/growth.h"
#include "readers/jfr/reading.h"
#include "text/text.h"

#include <stdlib.h>
#include <string.h>

struct dumped_thread {
    int64_t task_id;
    str_id name, wait_frame;
    enum wait_kind kind;
};

/* Parses a line such as "shop.App.debit(app@1.0/App.java:94)", and modifies it. */
static void add_frame(struct jfr_reading *reading, char *line)
{
    char *place = strchr(line, '(');
    if (!place)
        return;
    *place++ = '\0';
    char *dot = strrchr(line, '.'), *colon = strrchr(place, ':');
    if (!dot || strchr(line, '/')) /* a hidden class has an address after its name */
        return;
    *dot = '\0';
    struct symbol symbol = java_method(reading, line, dot + 1);
    symbol.line = colon ? (int32_t)(strtoul(colon + 1, NULL, 10) & INT32_MAX) : 0;
    VEC_ADD(reading->keys, frame_key(reading, symbol));
}

/* Only a wait for a lock counts. Other waits are mostly for work, and their start is unknown. */
static void note_awaited(struct jfr_reading *reading, struct dumped_thread *thread, char *line)
{
    char *class_name = strstr(line, "(a ");
    if (!class_name)
        return;
    class_name += strlen("(a ");
    class_name[strcspn(class_name, ") ")] = '\0';
    bool is_monitor = text_starts_with(line, "waiting to lock");
    if (is_monitor || (text_starts_with(line, "parking") && text_ends_with(class_name, "Sync"))) {
        thread->kind = is_monitor ? FOR_MONITOR : FOR_UNPARK;
        thread->wait_frame = name_wait_frame(reading, thread->kind, class_name);
    }
}

static void add_if_waiting(struct jfr_reading *reading, const struct dumped_thread *dumped,
                           struct timed_wait wait)
{
    struct java_thread *thread =
        dumped->wait_frame ? thread_with_id(reading, dumped->task_id) : NULL;
    if (!thread)
        return;
    reading->keys.items[0] =
        frame_key(reading, (struct symbol){.name = dumped->wait_frame, .language = reading->java});
    wait.task_id = thread->task_id;
    wait.stop_reason = reading->stop_reasons[dumped->kind];
    wait.chain_id =
        recording_add_chain(reading->recording, reading->keys.items, reading->keys.count);
    VEC_ADD(reading->capture->timed_waits, wait);
    if (thread->last_ns == NULL_INT)
        VEC_PUSH(reading->capture->task_names, thread->task_id, dumped->name);
}

/* The result has no id if the line starts no Java thread, as in the JVM's list of deadlocks. */
static struct dumped_thread start_thread(struct jfr_reading *reading, const char *line)
{
    const char *id = strstr(line + 1, "\" #");
    reading->keys.count = 0;
    VEC_ADD(reading->keys, 0); /* for the frame of the wait */
    if (!id)
        return (struct dumped_thread){0};
    return (struct dumped_thread){
        strtoll(id + strlen("\" #"), NULL, 10),
        strings_add_text(reading->capture->strings, line + 1, (size_t)(id - line - 1))};
}

void take_thread_dump(struct jfr_reading *reading, const struct java_event *event, int unused)
{
    const char *dump = text_of_value(reading, field_of(event, SLOT_RESULT));
    char *text = mem_copy_string(dump ? dump : ""), *rest = NULL;
    growth_spend_text(strlen(text) * JFR_STEPS_A_BYTE); /* many events may share one text */
    struct timed_wait wait = {event->end_ns, strstr(text, "\nFound one Java-level deadlock")
                                                 ? STILL_IN_DEADLOCK
                                                 : STILL_WAITING};
    struct dumped_thread thread = {0};
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (*line == '"') {
            add_if_waiting(reading, &thread, wait);
            thread = start_thread(reading, line);
        } else if (thread.task_id && text_starts_with(line, "\tat ")) {
            add_frame(reading, line + strlen("\tat "));
        } else if (thread.task_id && text_starts_with(line, "\t- ")) {
            note_awaited(reading, &thread, line + strlen("\t- "));
        }
    }
    add_if_waiting(reading, &thread, wait);
    mem_free(text);
}
