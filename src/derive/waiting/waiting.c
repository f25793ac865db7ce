#include "derive/waiting/waiting.h"

#include "derive/waiting/own_waits.h"
#include "derive/waiting/parts.h"

void roll_up_waiting(struct model *model, const struct selection *selection, bool lists_waits)
{
    if (model->polls.count == 0)
        return;
    struct histories histories;
    request_groups groups = {0};
    histories_init(&histories, model);
    if (lists_waits)
        list_waits(model, &histories);
    find_requests(&groups, &histories, selection);
    VEC_EACH (group, groups) {
        if (group->kind == REQUESTS_SPANS)
            add_critical_paths(model, &histories, group);
        add_wait_causes(model, &histories, group);
    }
    add_own_waits(model, &histories, &groups, selection->span != NULL);
    request_groups_release(&groups);
    histories_release(&histories);
}
