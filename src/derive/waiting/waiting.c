#include "derive/waiting/waiting.h"

#include "derive/waiting/parts.h"
#include "threads/milestone.h"

struct waiting {
    struct model *model;
    const struct selection *selection;
    bool lists_waits;
    struct histories histories;
    request_groups groups;
    struct milestone prepared;
};

struct waiting *waiting_new(struct model *model, const struct selection *selection,
                            bool lists_waits)
{
    if (model->polls.count == 0)
        return NULL;
    struct waiting *waiting = mem_zeroed(1, sizeof *waiting);
    *waiting = (struct waiting){model, selection, lists_waits};
    milestone_init(&waiting->prepared, 0);
    return waiting;
}

void waiting_prepare(struct waiting *waiting)
{
    histories_init(&waiting->histories, waiting->model);
    find_requests(&waiting->groups, &waiting->histories, waiting->selection);
    milestone_reach(&waiting->prepared, 1, true);
}

void waiting_list_all(struct waiting *waiting)
{
    if (!waiting->lists_waits)
        return;
    milestone_wait(&waiting->prepared, 0);
    list_waits(waiting->model, &waiting->histories);
}

void waiting_add_paths(struct waiting *waiting)
{
    milestone_wait(&waiting->prepared, 0);
    VEC_EACH (group, waiting->groups) {
        if (group->kind == REQUESTS_SPANS)
            add_critical_paths(waiting->model, &waiting->histories, group);
    }
}

void waiting_find_causes(struct waiting *waiting)
{
    milestone_wait(&waiting->prepared, 0);
    VEC_EACH (group, waiting->groups)
        add_wait_causes(waiting->model, &waiting->histories, group);
}

void waiting_count_own(struct waiting *waiting)
{
    milestone_wait(&waiting->prepared, 0);
    add_own_waits(waiting->model, &waiting->histories, &waiting->groups,
                  waiting->selection->span != NULL);
}

void waiting_free(struct waiting *waiting)
{
    if (!waiting)
        return;
    request_groups_release(&waiting->groups);
    histories_release(&waiting->histories);
    milestone_release(&waiting->prepared);
    mem_free(waiting);
}
