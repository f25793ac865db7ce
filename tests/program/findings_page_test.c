/* docs/findings.md against the analyzers. */
#include "support/test.h"
#include "text/regex.h"

#include <glob.h>
#include <unistd.h>

static const char *text_at(const char *path)
{
    return buf_string(read_file(project_path(path)));
}

/* What the pattern's group 1 takes at each match, with a line for each. */
static const char *captures(const char *pattern, const char *text)
{
    struct error err;
    struct regex *regex = regex_new(pattern, &err);
    assert_non_null(regex);
    struct buf *found = new_buf();
    size_t start, length;
    while (regex_matches(regex, text) && regex_group(regex, 1, &start, &length)) {
        buf_printf(found, "%.*s\n", (int)length, text + start);
        text += start + length;
    }
    regex_free(regex);
    return buf_string(found);
}

static size_t assert_named(const char *prefix, const char *rules)
{
    const char *page = text_at("docs/findings.md");
    size_t count = 0;
    for (size_t length; *rules; rules += length + 1, count++) {
        length = strcspn(rules, "\n");
        const char *name = textf("`%s%.*s`", prefix, (int)length, rules);
        if (!strstr(page, name))
            fail_at(HERE, "docs/findings.md does not name the rule %s", name);
    }
    return count;
}

static const char *findings_queries(void)
{
    glob_t files;
    assert_int_equal(glob(project_path("analyzers/*.yaml"), 0, NULL, &files), 0);
    struct buf *all = new_buf();
    for (size_t i = 0; i < files.gl_pathc; i++)
        buf_add_string(all, captures("(?s)\nfindings:(.*?)\nmessages:",
                                     buf_string(read_file(files.gl_pathv[i]))));
    globfree(&files);
    return buf_string(all);
}

TEST(each_rule_that_a_query_spells_out_is_on_the_page)
{
    const char *columns =
        captures("(?|SELECT (.*) AS rule|UNION ALL\\s+SELECT ('\\w+'))", findings_queries());
    assert_true(assert_named("", captures("'(\\w*[a-z])'", columns)) >= 40);
}

TEST(each_rule_that_a_query_computes_is_on_the_page)
{
    /* A row for each such query: where its rules are listed, and a pattern for the list. */
    static const struct {
        const char *path, *prefix, *list;
    } sources[] = {
        {"schemas/tables.sql", "", "TYPE why AS ENUM (.*)"},
        {"schemas/tables.sql", "", "TYPE wait_cause_kind .* ENUM (.*), long_poll\\)"},
        {"schemas/tables.sql", "tail_", "TYPE factor .* ENUM (.*)"},
        {"analyzers/setup.yaml", "", "\\(('\\w+'), '\\w+', '(?:info|warning)'\\)"},
        {"analyzers/setup.yaml", "", "\\(('\\w+'), '(?:info|warning)'\\)"},
        {"analyzers/setup.yaml", "no_", "\\(feature = ('\\w+') AND"},
        {"analyzers/summary.yaml", "", "input_problems WHERE kind IN (\\(.*?\\))"},
        {"analyzers/wall.yaml", "", "input_problems WHERE kind = ('\\w+')"},
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const char *list = captures(sources[i].list, text_at(sources[i].path));
        assert_true(assert_named(sources[i].prefix, captures("(\\w+)", list)) > 0);
    }
    /* A new query of this kind needs a row above. */
    assert_text(captures("(?|SELECT (rule),|([a-z]+)\\)? AS rule)", findings_queries()),
                "rule\nwhy\nrule\nfeature\nkind\nkind\nfactor\ncause\nkind\n");
}

/* Its words, each followed by one space. */
static const char *unwrapped(const char *text)
{
    struct buf *line = new_buf();
    for (size_t length; *(text += strspn(text, " \n")); text += length) {
        length = strcspn(text, " \n");
        buf_printf(line, "%.*s ", (int)length, text);
    }
    return buf_string(line);
}

TEST(each_example_on_the_page_is_real_output)
{
    static const char *const samples[] = {"faulty.bin",          "orders",
                                          "inn/lock.bin.gz",     "inn/actor.bin.gz",
                                          "inn/pool.bin.gz",     "inn/call.bin.gz",
                                          "inn/repeats.bin.gz",  "depot/pool.trace.gz",
                                          "depot/rows.trace.gz", "tickets/gc.jfr.gz",
                                          "tickets/pool.jfr.gz"};
    assert_int_equal(symlink(project_path("samples"), "samples"), 0);
    struct buf *output = new_buf();
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        buf_add_string(output, output_of(T9("analyze", textf("samples/%s", samples[i]))));
    buf_add_string(output,
                   output_of(T9("explain", "samples/depot/pool.trace.gz", "--request=main.stock")));
    const char *real = unwrapped(buf_string(output)), *page = text_at("docs/findings.md");
    /* An example is cut at each ellipsis, and a blank line starts another. */
    for (const char *block; (block = next_code_block(&page, "text"));) {
        for (const char *end; *block; block = end + strspn(end, "…\n")) {
            const char *cut = strstr(block, "…"), *blank = strstr(block, "\n\n");
            end = strchr(block, '\0');
            end = MIN(cut ? cut : end, blank ? blank : end);
            const char *piece = unwrapped(textf("%.*s", (int)(end - block), block));
            if (!strstr(real, piece))
                fail_at(HERE, "no sample gives this: %s", piece);
        }
    }
}

TEST(each_config_on_the_page_is_accepted)
{
    const char *page = text_at("docs/findings.md");
    size_t count = 0;
    for (const char *config; (config = next_code_block(&page, "yaml")); count++)
        output_of(T9("analyze", sample_recording("depot/pool.trace.gz"), "--config",
                     write_text("t9.yaml", config)));
    assert_true(count > 0);
}
