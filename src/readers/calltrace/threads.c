#include "readers/calltrace/threads.h"

typedef VEC(uint64_t) id_list;

static uint64_t parent_of(const struct session *session, const struct thread_birth *birth)
{
    if (birth->parent_id)
        return birth->parent_id;
    return session->threads.items[session->calls.items[birth->parent_call - 1].thread].id;
}

static id_list list_ids(const struct session *session)
{
    id_list ids = {0};
    VEC_EACH (thread, session->threads)
        VEC_ADD(ids, thread->id);
    VEC_EACH (thread, session->threads)
        VEC_ADD(ids, thread->parent_id);
    VEC_ADD(ids, session->crash.thread_id);
    VEC_EACH (birth, session->births) {
        VEC_ADD(ids, birth->child_id);
        VEC_ADD(ids, birth->parent_id);
    }
    return ids;
}

static struct map assign_tids(const struct session *session)
{
    id_list ids = list_ids(session);
    struct map tids = {0};
    VEC_EACH (id, ids) {
        if (*id > 0 && *id <= INT32_MAX)
            map_put(&tids, *id, (uint32_t)*id);
    }
    uint32_t spare = 1;
    VEC_EACH (id, ids) {
        if (*id == 0 || map_get(&tids, *id))
            continue;
        while (map_get(&tids, spare))
            spare++;
        map_put(&tids, *id, spare++);
    }
    VEC_RELEASE(ids);
    return tids;
}

struct map threads_add(const struct session *session, struct capture *capture)
{
    struct map tids = assign_tids(session);
    VEC_EACH (thread, session->threads)
        VEC_PUSH(capture->threads, .tid = map_get(&tids, thread->id),
                 .parent_tid = map_get(&tids, thread->parent_id), .name = thread->name);
    VEC_EACH (birth, session->births)
        VEC_PUSH(capture->threads, .tid = map_get(&tids, birth->child_id),
                 .parent_tid = map_get(&tids, parent_of(session, birth)));
    return tids;
}
