#include "commands/shell/terminal.h"

#include "commands/shell/dots.h"
#include "commands/shell/names.h"
#include "output/layout.h"
#include "sql/query.h"
#include "text/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <histedit.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum { HISTORY_ENTRIES = 1000 };

struct terminal {
    struct session *session;
    struct pending pending;
    FILE *screen;
    EditLine *editor;
    History *history;
    struct buf history_path; /* empty if none is kept */
    struct buf entry;        /* the lines of the statement being typed */
    bool is_cancelled;
};

static struct terminal *terminal_of(EditLine *editor)
{
    void *terminal;
    el_get(editor, EL_CLIENTDATA, &terminal);
    return terminal;
}

static const char *prompt(EditLine *editor)
{
    return pending_is_open(&terminal_of(editor)->pending) ? "..> " : "t9> ";
}

static unsigned char cancel_line(EditLine *editor, int key)
{
    struct terminal *terminal = terminal_of(editor);
    terminal->is_cancelled = true;
    fputs("^C\n", terminal->screen);
    return CC_NEWLINE;
}

static void find_candidates(const struct terminal *terminal, const char *word, struct grid *names)
{
    struct error unused;
    if (*word != '.') {
        names_starting_with(terminal->session, word, names, &unused);
        return;
    }
    grid_add_column(names, "name");
    for (const struct dot *dot = dots; dot->name; dot++) {
        if (text_starts_with(dot->name, word))
            grid_add_cell(names, cell_text(dot->name));
    }
}

static size_t shared_length(const struct grid *names)
{
    const char *first = names->cells.items[0].text;
    size_t length = strlen(first);
    VEC_EACH (name, names->cells) {
        while (strncmp(first, name->text, length) != 0)
            length--;
    }
    return length;
}

static void list_candidates(const struct terminal *terminal, const struct grid *names)
{
    struct buf all = {0}, wrapped = {0};
    VEC_EACH (name, names->cells) {
        buf_separate(&all, " ");
        buf_add_string(&all, name->text);
    }
    layout_wrap(&wrapped, all.data, 0);
    fprintf(terminal->screen, "\n%s", wrapped.data);
    buf_release(&all);
    buf_release(&wrapped);
}

/* The name that ends at the cursor. The caller frees it. */
static char *word_at_cursor(const LineInfo *line)
{
    const char *start = line->cursor;
    while (start > line->buffer && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
        start--;
    if (start == line->buffer + 1 && *line->buffer == '.')
        start--;
    return mem_copy_text(start, (size_t)(line->cursor - start));
}

/* A user who asks for a completion waits for it, but pasted text has more input right behind. */
static bool is_pasting(void)
{
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) > 0;
}

/* With no name to complete, a tab indents. */
static unsigned char complete_word(EditLine *editor, int key)
{
    if (is_pasting()) {
        el_insertstr(editor, "\t");
        return CC_REFRESH;
    }
    char *word = word_at_cursor(el_line(editor));
    struct grid names = {0};
    if (*word)
        find_candidates(terminal_of(editor), word, &names);
    else
        el_insertstr(editor, "  ");
    unsigned char outcome = *word ? CC_REFRESH_BEEP : CC_REFRESH;
    if (names.cells.count > 0 && shared_length(&names) > strlen(word)) {
        char *shared = mem_copy_text(names.cells.items[0].text, shared_length(&names));
        el_deletestr(editor, (int)strlen(word));
        el_insertstr(editor, shared);
        mem_free(shared);
        outcome = CC_REFRESH;
    } else if (names.cells.count > 1) {
        list_candidates(terminal_of(editor), &names);
        outcome = CC_REDISPLAY;
    }
    grid_release(&names);
    mem_free(word);
    return outcome;
}

static History *new_history(void)
{
    HistEvent event;
    History *entries = mem_require(history_init());
    history(entries, &event, H_SETSIZE, HISTORY_ENTRIES);
    history(entries, &event, H_SETUNIQUE, 1);
    return entries;
}

/*
 * Reads the file into `entries`, and saves it with `added` unless that is NULL. Other shells wait
 * meanwhile. Queries may quote secrets, so only the file's owner can read it. Anything but a
 * regular history file is left alone.
 */
static bool sync_history(History *entries, const char *path, const char *added)
{
    HistEvent event;
    struct stat status;
    int file = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
    if (file < 0)
        return false;
    flock(file, LOCK_EX);
    bool ok = fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
              (status.st_size == 0 || history(entries, &event, H_LOAD, path) >= 0) &&
              fchmod(file, S_IRUSR | S_IWUSR) == 0;
    if (ok && added) {
        history(entries, &event, H_ENTER, added);
        history(entries, &event, H_SAVE, path);
    }
    close(file);
    return ok;
}

static void open_history(struct terminal *terminal)
{
    struct buf *path = &terminal->history_path;
    terminal->history = new_history();
    const char *chosen = getenv("T9_HISTORY"), *home = getenv("HOME");
    if (chosen)
        buf_add_string(path, chosen);
    else if (home)
        buf_printf(path, "%s/.t9_history", home);
    if (path->length > 0 && !sync_history(terminal->history, path->data, NULL)) {
        complain("warning: %s cannot hold the history, so none is kept", path->data);
        buf_truncate(path, 0);
    }
}

/* The lines of one statement are one entry. */
static void remember(struct terminal *terminal)
{
    HistEvent event;
    if (terminal->entry.length > 0)
        history(terminal->history, &event, H_ENTER, terminal->entry.data);
    if (terminal->entry.length > 0 && terminal->history_path.length > 0) {
        History *saved = new_history(); /* with what other shells added */
        sync_history(saved, terminal->history_path.data, terminal->entry.data);
        history_end(saved);
    }
    buf_truncate(&terminal->entry, 0);
}

static void open_editor(struct terminal *terminal)
{
    /* In the C locale, libedit would drop what is not ASCII from a query. */
    if (!setlocale(LC_CTYPE, "") || MB_CUR_MAX == 1)
        setlocale(LC_CTYPE, "C.UTF-8");
    EditLine *editor = terminal->editor =
        mem_require(el_init("t9", stdin, terminal->screen, stderr));
    el_set(editor, EL_CLIENTDATA, terminal);
    el_set(editor, EL_PROMPT, prompt);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, terminal->history);
    el_set(editor, EL_ADDFN, "complete", "Complete a name", complete_word);
    el_set(editor, EL_ADDFN, "cancel", "Drop the statement", cancel_line);
    el_set(editor, EL_BIND, "^I", "complete", NULL);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(editor, EL_BIND, "^C", "cancel", NULL);
}

/* At the prompt Ctrl-C is a key, since a signal just before a read would be missed. */
static void begin_editing(EditLine *editor)
{
    struct termios modes;
    el_set(editor, EL_PREP_TERM, 1);
    if (tcgetattr(STDIN_FILENO, &modes) != 0)
        return;
    modes.c_cc[VINTR] = _POSIX_VDISABLE;
    tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

/* NULL at the end of the input. The caller frees it. */
static char *read_line(struct terminal *terminal)
{
    const char *line;
    int count;
    terminal->is_cancelled = false;
    do {
        begin_editing(terminal->editor);
        line = el_gets(terminal->editor, &count);
    } while (!line && count < 0 && errno == EINTR);
    query_set_interrupted(false);
    if (terminal->is_cancelled)
        return mem_copy_string("");
    return line ? mem_copy_text(line, strlen(line) - text_ends_with(line, "\n")) : NULL;
}

static void run_line(struct terminal *terminal, const char *line)
{
    struct error err;
    if (terminal->is_cancelled) {
        buf_truncate(&terminal->pending.text, 0);
        buf_truncate(&terminal->entry, 0);
    }
    buf_separate(&terminal->entry, "\n");
    buf_add_string(&terminal->entry, line);
    if (!session_run_line(terminal->session, &terminal->pending, line, &err) && *err.message)
        complain("%s", query_is_interrupted() ? "interrupted" : err.message);
    if (!pending_is_open(&terminal->pending))
        remember(terminal);
}

static void interrupt(int signal_number)
{
    query_set_interrupted(true);
}

void terminal_converse(struct session *session)
{
    struct terminal terminal = {session, .screen = isatty(STDOUT_FILENO) ? stdout : stderr};
    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
    open_history(&terminal);
    open_editor(&terminal);
    fputs("End SQL with a semicolon. .help lists the commands.\n", terminal.screen);
    for (char *line; !session->has_quit && (line = read_line(&terminal)); mem_free(line))
        run_line(&terminal, line);
    if (!session->has_quit)
        fputc('\n', terminal.screen);
    el_end(terminal.editor);
    history_end(terminal.history);
    buf_release(&terminal.pending.text);
    buf_release(&terminal.history_path);
    buf_release(&terminal.entry);
}
