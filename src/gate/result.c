#include "gate/result.h"

void gate_init(struct gate *gate, const struct budgets *budgets)
{
    VEC_EACH (budget, budgets->all)
        VEC_PUSH(gate->results, .budget = budget, .unit = budget->unit);
}

void gate_release(struct gate *gate)
{
    VEC_EACH (result, gate->results) {
        VEC_EACH (offender, result->offenders) {
            mem_free(offender->message);
            mem_free(offender->place);
            mem_free(offender->file);
        }
        VEC_RELEASE(result->offenders);
        VEC_RELEASE(result->runs);
        VEC_RELEASE(result->baseline_runs);
        mem_free(result->missing);
        mem_free(result->summary);
    }
    VEC_RELEASE(gate->results);
    grid_release(&gate->metrics);
    grid_release(&gate->conditions);
}

size_t gate_failures(const struct gate *gate)
{
    size_t failures = 0;
    VEC_EACH (result, gate->results)
        failures += result_fails(result);
    return failures;
}

struct cell result_p_value(const struct result *result)
{
    const double significance = 0.05;
    if (result->missing ||
        rank_test_floor(result->runs.count, result->baseline_runs.count) >= significance)
        return (struct cell){0};
    return cell_real(rank_test(&result->runs, &result->baseline_runs));
}
