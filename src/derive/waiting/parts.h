/* The steps that waiting.c takes. */
#pragma once

#include "derive/waiting/requests.h"

/* waits.c */
void list_waits(struct model *model, const struct histories *histories);

/* critical_paths.c */
void add_critical_paths(struct model *model, const struct histories *histories,
                        const struct request_group *group);

/* own_waits.c. With `counts_inner`, spans inside other spans are requests too. */
void add_own_waits(struct model *model, const struct histories *histories,
                   const request_groups *groups, bool counts_inner);

/* causes.c */
void add_wait_causes(struct model *model, const struct histories *histories,
                     const struct request_group *group);
