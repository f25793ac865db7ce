/* The `only_if` of a built-in query saves compiling it, and must never hide a finding. */
#include "analysis/config.h"
#include "analysis/run.h"
#include "dataset/dataset.h"
#include "load/discover.h"
#include "support/test.h"

#include <string.h>

/* So a condition cannot be changed in one and forgotten in the other. */
TEST(each_condition_is_copied_from_its_query)
{
    struct error err;
    analyzers all = {0};
    size_t conditions = 0;
    assert_true(analyzers_add_builtin(&all, "analyzers/", &err));
    VEC_EACH (analyzer, all) {
        VEC_EACH (query, analyzer->findings) {
            const char *where =
                query->only_if->text ? strstr(query->only_if->text, "WHERE ") : NULL;
            if (!where)
                continue;
            const char *end = strstr(where, " UNION");
            assert_contains(
                query->sql->text,
                textf("%.*s", (int)(end ? (size_t)(end - where) : strlen(where)), where));
            conditions++;
        }
    }
    analyzers_release(&all);
    assert_true(conditions >= 10);
}

static const char *findings_in(sqlite3 *db, const struct config *config)
{
    struct error err;
    struct report report = {.omits_evidence = true};
    params shared = {0};
    VEC_PUSH(shared, "verbose", cell_integer(0));
    if (!run_analyzers(db, &config->analyzers, &shared, &report, &err))
        fail_msg("%s", err.message);
    struct buf *text = new_buf();
    VEC_EACH (section, report.sections) {
        VEC_EACH (finding, section->findings)
            buf_printf(text, "%s\n", finding->message);
    }
    report_release(&report);
    VEC_RELEASE(shared);
    return buf_string(text);
}

static void scale_durations(struct config *config, double factor)
{
    VEC_EACH (analyzer, config->analyzers) {
        VEC_EACH (setting, analyzer->settings)
            setting->value.value *= setting->value.unit == UNIT_NS ? factor : 1;
    }
}

static void compare_on_samples(double factor)
{
    struct error err;
    struct config guarded = {0}, bare = {0};
    found_files files = {0};
    const char *samples = project_path("samples");
    assert_true(config_load(&guarded, NULL, &err) && config_load(&bare, NULL, &err) &&
                discover_files(&samples, 1, &files, &err));
    scale_durations(&guarded, factor);
    scale_durations(&bare, factor);
    VEC_EACH (analyzer, bare.analyzers) {
        VEC_EACH (query, analyzer->findings)
            query->only_if = &yaml_nothing;
    }
    size_t with_findings = 0;
    VEC_EACH (file, files) {
        struct dataset dataset;
        struct dataset_request request = {(const char *[]){file->path}, 1};
        note_case("%s", file->path);
        if (dataset_load(&dataset, &request, &guarded.knowledge, &(struct load_progress){0},
                         &err)) {
            const char *expected = findings_in(dataset.view.db, &bare);
            assert_text(findings_in(dataset.view.db, &guarded), expected);
            with_findings += *expected != '\0';
        }
        dataset_release(&dataset);
    }
    assert_true(with_findings >= 20);
    found_files_release(&files);
    config_release(&guarded);
    config_release(&bare);
}

LONG_TEST(no_sample_has_other_findings_without_them)
{
    compare_on_samples(1);
}

LONG_TEST(nor_with_far_lower_thresholds)
{
    compare_on_samples(0.05);
}
