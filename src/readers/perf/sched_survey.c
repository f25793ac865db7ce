#include "containers/sort.h"
#include "readers/perf/schedule.h"

/*
 * A recording of one program has only the switches away from its threads. In a recording of the
 * whole machine, each switch leaves the thread that the CPU last switched to, or leaves idleness.
 */
static bool is_whole_machine(const sched_events *events)
{
    struct map running = {0}; /* CPU to 1 + a thread */
    size_t followed = 0, broken = 0;
    bool leaves_idle = false;
    VEC_EACH (event, *events) {
        if (event->kind != SCHED_SWITCH || event->cpu == NULL_SMALL)
            continue;
        uint32_t expected = map_get(&running, (uint64_t)event->cpu);
        followed += expected == event->subject + 1;
        broken += expected && expected != event->subject + 1;
        leaves_idle |= !event->subject && event->next;
        map_put(&running, (uint64_t)event->cpu, event->next + 1);
    }
    map_release(&running);
    return leaves_idle || followed > 100 * broken;
}

bool survey_schedule(sched_events *events, struct sched_survey *survey)
{
    *survey = (struct sched_survey){0};
    VEC_EACH (event, *events) {
        survey->counts[event->kind]++;
        map_put(&survey->cpus, (uint64_t)event->cpu, 1);
        if (event->kind == SCHED_SWITCH && event->tid && event->subject) {
            map_put(&survey->tids, event->subject, event->tid);
            survey->in_namespace |= event->subject != event->tid;
        }
    }
    if (survey->counts[SCHED_SWITCH] == 0 && survey->counts[SCHED_IN] == 0)
        return false;
    VEC_SORT(*events, ts_ns);
    survey->is_whole_machine = is_whole_machine(events);
    return survey->is_whole_machine || survey->counts[SCHED_IN] > 0;
}

void survey_release(struct sched_survey *survey)
{
    map_release(&survey->tids);
    map_release(&survey->cpus);
}
