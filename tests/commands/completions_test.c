/* What t9 tells shells, and the man page. tests/install/ tries both with the real programs. */
#include "commands/command.h"
#include "support/test.h"

#define COMPLETE(...) output_of(T9("--complete", __VA_ARGS__))

TEST(a_command_is_offered_with_its_summary)
{
    assert_text(COMPLETE("tr"), textf("words\t\ntree\t%s\n", tree_command.summary));
    assert_text(COMPLETE("help", "tr"), COMPLETE("tr"));
    assert_text(COMPLETE("--format", "json", "tr"), COMPLETE("tr"));
    assert_text(output_of(T9("--complete")), COMPLETE(""));
}

TEST(each_command_is_offered_the_options_that_it_takes_and_no_others)
{
    for (size_t i = 0; commands[i]; i++) {
        const char *offered = COMPLETE(commands[i]->name, "--");
        for (enum option option = 0; option < OPTION_COUNT; option++) {
            enum option found;
            struct error err;
            const char *name = option_name(option);
            check_contains(HERE, offered, textf("\n%s\t", name),
                           option_find(name, commands[i]->options | OPTION(HELP), &found, &err));
        }
    }
}

TEST(the_request_option_is_in_completions_help_and_the_shell)
{
    assert_contains(COMPLETE("explain", "--req"), "\n--request\tselect the request");
    assert_contains(output_of(T9("help", "explain")), "--request ID");
    assert_contains(output_of(run_t9(write_text("in", ".help\n"),
                                     ARGS("shell", sample_recording("healthy.bin")), "")),
                    "--request");
}

TEST(fixed_values_are_offered)
{
    assert_text(COMPLETE("sql", "--format", "js"), "words\t\njson\t\njsonl\t\n");
    assert_text(COMPLETE("export", "--weight="), "words\t--weight=\ncount\t\namount\t\n");
    assert_text(COMPLETE("gate", "--report", "g"), "words\t\ngithub=\t\n");
    assert_text(COMPLETE("completions", "z"), "words\t\nzsh\t\n");
    assert_contains(COMPLETE("analyze", "--only", "polls,del"), "words\tpolls,\ndelays\t");
    assert_contains(COMPLETE("analyze", "--set", ""), "\nlong_polls.threshold=\t1ms\n");
    assert_contains(COMPLETE("analyzers", ""), "\nlong_polls\t");
    assert_contains(COMPLETE("schema", ""), "\npolls\t");
}

TEST(files_are_offered_only_where_files_are_meant)
{
    assert_text(COMPLETE("analyze", "--strict", ""), "files\t\n");
    assert_text(COMPLETE("analyze", "--", "-a"), "files\t\n");
    assert_text(COMPLETE("schema", "-o", ""), "files\t\n");
    assert_text(COMPLETE("analyze", "--report=json=a"), "files\t--report=json=\n");
    assert_text(COMPLETE("analyze", "--sysroot", ""), "directories\t\n");
    assert_text(COMPLETE("sql", "SELECT 1", ""), "files\t\n");
    assert_text(COMPLETE("sql", "-f", "q.sql", ""), "files\t\n");
    assert_text(COMPLETE("sql", ""), "words\t\n");
    assert_text(COMPLETE("analyze", "--from", ""), "words\t\n");
    assert_text(COMPLETE("schema", "polls", ""), "words\t\n");
}

TEST(mistakes_on_the_line_are_passed_over)
{
    assert_text(COMPLETE("analyze", "--nonsense", ""), "files\t\n");
    assert_text(COMPLETE("analyze", "--nonsense=a"), "words\t--nonsense=\n");
    assert_text(COMPLETE("analyze", "--strict="), "words\t--strict=\n");
    assert_text(COMPLETE("nonsense", "--format", ""), "words\t\n");
}

TEST(each_shell_has_a_script)
{
    assert_contains(output_of(T9("completions", "bash")), "complete -F _t9 t9");
    assert_contains(output_of(T9("completions", "zsh")), "#compdef t9");
    assert_contains(output_of(T9("completions", "fish")), "complete --command t9");
    assert_refused(T9("completions", "bsh"), 2, "bash");
    assert_refused(T9("completions"), 2, "shell");
}

TEST(the_man_page_has_every_command_and_option)
{
    const char *page = output_of(T9("man"));
    struct buf *plain = new_buf();
    for (; *page; page++) {
        if (!text_starts_with(page, "\\-"))
            buf_add_char(plain, *page);
    }
    for (size_t i = 0; commands[i]; i++)
        assert_contains(plain->data, textf("\n.SS t9 %s", commands[i]->name));
    for (enum option option = 0; option < OPTION_HELP; option++)
        assert_contains(plain->data, textf("\\fB%s\\fR", option_name(option)));
    assert_lacks(plain->data, "\n@");
    assert_refused(T9("man", "analyze"), 2, "one page");
}
