/* Budgets files as people save them, and as they get them wrong. */
#include "gate/budget.h"
#include "support/gate.h"

#define PLAIN "budgets:\n  - metric: polls.max_ns\n    max: 1.5ms\n"

static void check_same_as_plain(const char *text, size_t length)
{
    struct outcome run = gate_file(write_bytes("b.yaml", text, length), save_run("r.bin", MS(2)));
    assert_text(verdict_of(run), "1,broken,2000000");
    assert_text(result_of(run, "max"), "1500000");
}

static void check_error(const char *text, const char *place, const char *cause)
{
    struct outcome run = gate_file(write_text("b.yaml", text), save_run("r.bin", MS(2)));
    assert_refused(run, 2, place);
    assert_contains(run.err, cause);
}

TEST(every_spelling_gives_the_same_limit)
{
    static const char *const texts[] = {
        PLAIN,
        ("\xef\xbb\xbf" PLAIN),
        "budgets:\r\n  - metric: polls.max_ns\r\n    max: 1.5ms\r\n",
        "# Ours\n---\nbudgets: # all\n\n- metric: polls.max_ns # why\n  max: 1.5 ms # so\n...\n",
        "budgets: [{metric: 'polls.max_ns', max: \"1500 \xc2\xb5s\"}]",
        "x-limit: &limit 1.5ms\nbudgets: [{metric: polls.max_ns, max: *limit}]",
        "x-base: &base {metric: polls.max_ns, max: 9s}\nbudgets: [{max: 1.5ms, <<: *base}]",
        "x-a: &a {max: 1.5ms}\nx-b: &b {metric: polls.max_ns, max: 9s}\nbudgets: [{<<: [*a, *b]}]",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        check_same_as_plain(texts[i], strlen(texts[i]));
}

TEST(utf16_in_either_byte_order)
{
    for (size_t big_endian = 0; big_endian < 2; big_endian++) {
        struct buf *text = new_buf();
        buf_add_string(text, big_endian ? "\xfe\xff" : "\xff\xfe");
        for (const char *at = PLAIN; *at; at++) {
            char unit[2] = {0};
            unit[big_endian] = *at;
            buf_add(text, unit, 2);
        }
        check_same_as_plain(text->data, text->length);
    }
}

TEST(quoted_numbers_and_spaced_percentages)
{
    assert_verdict("metric: polls.count, max: '1'", save_run("a.bin", 100), "0,passed,1");
    save_run("b.bin", 111);
    assert_verdict("metric: polls.max_ns, max_increase: 10 %", "b.bin --baseline a.bin",
                   "1,broken,111");
    assert_verdict("metric: polls.max_ns, max_increase: 11 %", "b.bin --baseline a.bin",
                   "0,passed,111");
}

TEST(a_misspelt_name_gets_its_line_and_the_nearest_one)
{
    check_error(PLAIN "    levle: warning\n", "b.yaml:4: ", "'level'");
    check_error(PLAIN "    level: warnign\n", "b.yaml:4: ", "'warning'");
    check_error(PLAIN "    needs: [pols]\n", "b.yaml:4: ", "'polls'");
    check_error(PLAIN "  - max: 1ms\n    metric: polls.p99ns\n", "b.yaml:5: ", "'polls.p99_ns'");
    check_error("\nbudget: []\n", "b.yaml:2: ", "'budgets'");
}

TEST(a_file_without_budgets_is_an_error)
{
    check_error("", "b.yaml:1: ", "no budgets");
    check_error("# later\n", "b.yaml:", "no budgets");
    check_error("budgets: []\n", "b.yaml:1: ", "no budgets");
    check_error("- metric: polls.count\n", "b.yaml:1: ", "'budgets:'");
}

TEST(what_a_web_page_left_behind_is_named)
{
    check_error("```yaml\n" PLAIN "```\n", "b.yaml:1: ", "Markdown fence");
    check_error("budgets:\n- metric:\u00a0polls.count\n  max: 1\n", "b.yaml:3: ", "no-break space");
    check_error("budgets:\n- needs:\n    \u00a0[polls]\n", "b.yaml:3: ", "no-break space");
    check_error("budgets:\n\t- max: 1\n", "b.yaml:2: ", "not tabs");
}

TEST(a_key_is_never_dropped_without_a_word)
{
    check_error(PLAIN "    max: 9s\n", "b.yaml:4: ", "twice");
    check_error(PLAIN "    min:\n", "b.yaml:4: ", "no value");
    check_error(PLAIN "---\n" PLAIN, "b.yaml:5: ", "second document");
    check_error(PLAIN "    <<: common\n", "b.yaml:4: ", "*name");
    check_error(PLAIN "    <<: [common]\n", "b.yaml:4: ", "*name");
    check_error(PLAIN "    <<: {min: 1ms}\n    <<: {level: error}\n", "b.yaml:5: ", "twice");
}

LONG_TEST(a_budget_that_makes_no_sense_is_an_error)
{
    static const char *const cases[][2] = {
        {"metric: polls.max_ns, max: 5", "unit"},
        {"metric: polls.max_ns, max: 5MiB", "5MiB"},
        {"metric: polls.max_ns, max: '1,5ms'", "decimal point"},
        {"metric: polls.count, max: nan", "not a number"},
        {"metric: utilization.mean_pct, max: 0.8", "0.8"},
        {"metric: polls.count", "needs max, min or max_increase"},
        {"metric: polls.count, min: 2, max: 1", "min is more than max"},
        {"metric: polls.count, max: 1, ignore_below: 1", "goes with max_increase"},
        {"metric: polls.count, max: 1, from: 2s, to: 1s", "later than"},
        {"metric: polls.count, max_increase: 1%", "--baseline"},
        {"metric: polls.count, findings: info, max: 1", "exactly one"},
        {"sql: SELECT 1, max: 1", "'needs'"},
        {"needs: [polls], sql: SELECT 1 UNION SELECT 2, max: 1", "one row"},
        {"needs: [polls], sql: SELECT 'a', max: 1", "not a number"},
        {"needs: [polls], sql: SELECT 1 AS wait_ns, max: 1", "unit"},
        {"needs: [polls], sql: SELECT 1, max: 1, min_observations: 1", "observations"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_error(textf("budgets:\n- {%s}\n", cases[i][0]), "b.yaml:2: ", cases[i][1]);
}

TEST(the_schema_has_the_keys_that_the_program_accepts)
{
    const char *schema = buf_string(read_file(project_path("schemas/budgets.schema.json")));
    struct buf *keys = new_buf();
    for (const struct yaml_key *key = budget_keys; key->name; key++) {
        buf_separate(keys, "\n");
        buf_add_string(keys, key->name);
    }
    assert_text(
        json_query(schema, "SELECT key FROM json_each(:json, '$.\"$defs\".budget.properties')"),
        buf_string(keys));
}
