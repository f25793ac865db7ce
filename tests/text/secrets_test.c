/* Secrets are masked in every report and export, and exact in `sql` and `import`. */
#include "support/readable.h"
#include "support/seeds.h"
#include "text/secrets.h"

static const char *mask(const char *text)
{
    struct buf *out = new_buf();
    secrets_mask(out, text);
    return buf_string(out);
}

/* Each has one %s, for the secret. */
static void check_masked(const char *const *texts, const char *secret)
{
    for (; *texts; texts++) {
        const char *hole = strstr(*texts, "%s");
        int before = (int)(hole - *texts);
        const char *masked = textf("%.*s" SECRET_MASK "%s", before, *texts, hole + 2);
        assert_text(mask(textf("%.*s%s%s", before, *texts, secret, hole + 2)), masked);
        assert_text(mask(masked), masked);
    }
}

TEST(a_value_is_masked_by_its_key_in_any_spelling)
{
    for (const char *const *key =
             ARGS("authorization", "http.request.header.Cookie", "Set-Cookie", "X-API-Key",
                  "apiKey", "APIKey", "api key", "PGPASSWORD", "client_secret", "csrftoken",
                  "JSESSIONID", "password2", "auth", "STRIPE_KEY", "mailgun.key", "GITHUB_PAT");
         *key; key++)
        check_masked(ARGS(textf("{\"a\":1,\"%s\":\"%%s\",\"b\":2}", *key)), "x \\\" y\\\\");
}

TEST(keys_are_found_inside_values)
{
    check_masked(ARGS("{\"url\":\"/a?user=1&access_token=%s&page=2\"}", "GET /a?sig=%s",
                      "{\"body\":\"{\\\"password\\\":\\\"%s\\\",\\\"user\\\":1}\"}",
                      "{\"login\":\"Login { user: 1, password: \\\"%s\\\" }\"}",
                      "{\"message\":\"refused password: %s, again\"}",
                      "{\"headers\":[[\"host\",\"a\"],[\"cookie\",\"%s\"]]}",
                      "[{\"name\":\"x-api-key\",\"value\":\"%s\"}]",
                      "{\"raw\":\"GET /\\r\\nCookie: %s\\r\\nHost: a\"}",
                      "host=db password=%s port=1", "{\"sql\":\"SET password = '%s'\"}",
                      "app --db-password %s --port 1", "[\"app\",\"--token\",\"%s\"]",
                      "span a\"b; fields {\"token\":\"%s\"}", "{\"token\":\"%s"),
                 "hunter2");
    check_masked(ARGS("{\"c\":\"Config { token: %s, port: 1 }\"}"), "Some(\\\"a), b\\\")");
}

TEST(a_value_is_masked_by_its_shape)
{
    check_masked(ARGS("{\"h\":\"Bearer %s\"}", "Basic %s", "postgres://app:%s@db:5432/shop",
                      "redis://:%s@cache", "app:%s@tcp(db)/shop"),
                 "aHVudGVyMg");
    check_masked(ARGS("amqp://app:%s@queue"), "p@ss/word");
    const char *filler = "A1B2C3D4E5F6G7H8";
    for (const char *const *start =
             ARGS("AKIA", "ghp_0000", "xoxb-", "sk_live_", "eyJhbGciOi.e30.");
         *start; start++)
        check_masked(ARGS("{\"note\":\"got %s today\"}"), textf("%s%s", *start, filler));
    check_masked(ARGS("{\"pem\":\"-----BEGIN EC PRIVATE KEY-----%s\",\"b\":1}"), "\\nAAAA\\nBBBB");
}

TEST(members_of_printed_structs_and_maps_are_masked)
{
    const char *const *texts =
        ARGS("call {User:bob Password:%s}", "&{Password:%s User:bob} ok", "map[a:1 token:%s]",
             "{Db:{Host:a Secret:%s} Port:1}", "Login { user: 1, password: %s }",
             "{\"message\":\"as {User:bob Password:%s}\",\"n\":1}");
    for (const char *const *secret = ARGS("letmein", "12345", "two words", "a}b"); *secret;
         secret++)
        check_masked(texts, *secret);
    check_masked(ARGS("hdr map[Accept:[*/*] X-Api-Key:%s Z:[1]]"), "[a b]");
    check_masked(ARGS("main.T{User:\"bob\", Password:%s, N:1}"), "[]uint8{0x1, 0x2}");
    check_masked(ARGS("Login {user = \"bob\", password = %s}"), "Just \"x\"");
    assert_text(mask("http.Header{\"X-Api-Key\":[]string{\"x\"}, \"A\":1}"),
                "http.Header{\"X-Api-Key\":\"[masked]\", \"A\":1}");
}

TEST(a_name_may_hold_a_header_or_a_command)
{
    check_masked(ARGS("X-Api-Key: %s", "login password: %s", "app -password %s", "curl -u bob:%s a",
                      "CREATE USER a PASSWORD '%s'", "<password>%s</password>",
                      "/a?next=b%3Ftoken%3D%s%26c",
                      "{\"category\":\"authorization\",\"message\":\"%s\",\"goroutine\":1}"),
                 "letmein");
    check_masked(ARGS("refresh token: %s", "session:%s"), "9f8a7b6c5d");
}

TEST(a_password_in_a_url_may_start_like_a_port)
{
    check_masked(ARGS("postgres://app:%s@db", "https://app:%s@host/a"), "12345#pw");
    check_masked(ARGS("postgres://app:%s@db", "https://app:%s@host/a"), "12345?pw");
    check_masked(ARGS("postgres://app:%s@db"), "12345/p\\w");
}

TEST(routes_and_ordinary_names_are_left)
{
    for (const char *const *text = ARGS(
             "GET /reset/{token:[a-z0-9]+}", "POST /auth/:token/verify", "/v1/token:refresh",
             "/v1/{secret=projects/*}", "/session/{id}", "http://auth:8080/login", "dial auth:8080",
             "postgres://db:5432/shop?user=a@b", "{closure@src/token.rs:5:9}", "[token.go:12]",
             "py::get_token:/app/v2/auth.py", "/auth.v1.Auth/RefreshToken");
         *text; text++) {
        assert_text(mask(*text), *text);
        const char *json = textf("{\"route\":\"%s\",\"partition_key\":\"a\"}", *text);
        assert_text(mask(json), json);
    }
    for (const char *const *text =
             ARGS("auth:login", "session: load user", "reset_password: send mail",
                  "{\"category\":\"rows\",\"message\":\"3\"}");
         *text; text++)
        assert_text(mask(*text), *text);
}

TEST(json_stays_valid)
{
    assert_text(
        mask("{\"otp\":123,\"cookies\":{\"a\":[\"}\"]},\"token\":null,\"u\":\"?token=\",\"n\":1}"),
        "{\"otp\":\"[masked]\",\"cookies\":\"[masked]\",\"token\":null,\"u\":\"?token=\",\"n\":1}");
}

TEST(ordinary_text_is_left)
{
    for (const char *const *text = ARGS(
             "{\"author\":\"a\",\"cache_key\":\"b\",\"token_count\":3,\"max_tokens\":9,\"id\":7}",
             "{\"kind\":\"token\",\"at\":\"src/auth/token.rs:52:9\",\"passed\":\"3\"}",
             "shop::auth::token::Token::new (src/password.rs:3)", "Span refresh_token: 3 ms.",
             "http://host:8080/users/a@b.example", "ssh://git@host/a", "Basic information",
             "{\"request_id\":\"0b9c2f0e-6c1d-4c58-9f0a-3f1d2c4b5a69\"}", "");
         *text; text++)
        assert_text(mask(*text), *text);
}

static void masks_among_noise(struct dice *dice)
{
    static const char *const pieces[] = {"\\\"", "\\\\", "'",     "token", "=", ": ", ",",
                                         "(",    "[",    "{",     "}",     " ", "b",  "a",
                                         "--",   "://",  "value", ":",     "A", "@",  "]"};
    struct buf *noise = new_buf();
    for (size_t left = roll(dice, 12); left > 0; left--)
        buf_add_string(noise, PICK(dice, pieces));
    const char *json =
        textf("{\"note\":\"%s\",\"password\":\"hunter2\",\"n\":1}", buf_string(noise));
    note_case("%s", json);
    assert_text(json_query(mask(json), "SELECT :json ->> 'password', :json ->> 'n'"), "[masked],1");
}

TEST(no_field_hides_the_secret_of_the_next)
{
    for_each_seed(3000, masks_among_noise);
}

/* Every secret in it starts with s3cr3t. */
static const char *save_leaky_run(void)
{
    struct trace *t = new_trace();
    const char *place = "https://app:s3cr3t-place@host/a.rs:1:1";
    trace_metadata(t, "deploy.token", "s3cr3t-metadata");
    trace_metadata(t, "service", "app --password s3cr3t-name");
    for (int i = 0; i < 200; i++) {
        int64_t start = MS(1 + i), end = start + (i == 199 ? MS(90) : US(100));
        trace_poll_at(t, start, end + 2, 0, 1, place);
        for (int leaving = 0; leaving < 2; leaving++)
            TRACE_EVENT(t, leaving ? "SpanExit__Get" : "SpanEnter__Get", leaving ? end : start + 1,
                        F_INT("dial9.tokio.task_id", 1), F_INT("span_id", i + 1),
                        F_POOLED("span_name", "GET /?token=s3cr3t-span"), F_POOLED("user", "ada"),
                        F_POOLED("authorization", textf("s3cr3t key %d", i)));
        trace_span_close(t, end + 1, i + 1);
        trace_sample(t, start + 2, ON_CPU, 0,
                     STACK(CODE("run http://a:s3cr3t-frame@b", "a.js", 1)));
    }
    TRACE_EVENT(t, "Login", MS(2), F_POOLED("password", "s3cr3t-event"));
    return save(t);
}

static void check_report(const char *const *command, const char *const *formats)
{
    for (; *formats; formats++) {
        note_case("%s as %s", command[0], *formats);
        output_of(run_t9(NULL, command, textf("--format %s -o out", *formats)));
        assert_contains(readable("out"), "masked");
        assert_lacks(readable("out"), "s3cr3t");
    }
}

LONG_TEST(no_report_or_export_shows_a_secret)
{
    const char *trace = save_leaky_run(), *span = "--span=authorization=s3cr3t key 199";
    check_report(ARGS("analyze", trace, "-v"), ARGS("text", "json", "markdown", "html"));
    struct trace *idle = new_trace();
    trace_poll(idle, MS(1), MS(2), 0, 1);
    trace_span_enter(idle, MS(1), 1, 1, "other");
    trace_span_exit(idle, MS(2), 1, 1, "other");
    trace_sample(idle, MS(1), ON_CPU, 0, STACK(LIBC("read")));
    check_report(ARGS("diff", save_as(idle, "idle.bin"), trace, "-v"), ARGS("json", "html"));
    check_report(ARGS("explain", trace, span), ARGS("text", "json", "markdown"));
    assert_contains(readable("out"), "ada");
    check_report(ARGS("explain", trace, "--poll=200"), ARGS("text", "json"));
    check_report(ARGS("tree", trace, "--by-thread"), ARGS("text", "json", "csv"));
    check_report(ARGS("export", trace, span), ARGS("folded", "svg", "pprof"));
    check_report(ARGS("export", trace), ARGS("perfetto"));
    assert_contains(readable("out"), "\"user\":\"ada\"");
    assert_lacks(T9("explain", trace, "--span=token=s3cr3t").err, "s3cr3t");
}

TEST(a_gate_shows_no_secret_among_its_offenders)
{
    const char *trace = save_leaky_run();
    static const char *const budgets[] = {
        "{metric: polls.max_ns, max: 1ms}", "{metric: spans.max_ns, max: 1ms}",
        "{metric: polls.count, max: 1, evidence: SELECT value AS message FROM metadata}"};
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        note_case("%s", budgets[i]);
        write_text("b.yaml", textf("budgets: [%s]", budgets[i]));
        struct outcome run = T9("gate", "b.yaml", trace, "--format", "json");
        assert_int_equal(run.status, STATUS_BROKEN);
        assert_lacks(run.out, "s3cr3t");
        assert_contains(json_at(run.out, "$.budgets[0].offenders"), "masked");
    }
}

TEST(a_fleet_database_holds_no_secret)
{
    output_of(T9("fleet", save_leaky_run(), "-o", "fleet.db"));
    assert_contains(readable("fleet.db"), "masked");
    assert_lacks(readable("fleet.db"), "s3cr3t");
}

TEST(an_analyzer_sees_exact_values_and_shows_none)
{
    write_text("t9.yaml", "analyzers: [own.yaml]\n");
    write_text("own.yaml", "name: own\ntitle: Own\nabout: Own\n"
                           "metrics: SELECT count(DISTINCT fields ->> 'authorization') AS callers,"
                           " max(fields ->> 'authorization') AS last FROM spans\n"
                           "tables:\n  all: SELECT key, value, :last FROM metadata\n"
                           "text: SELECT 'Tried ' || (fields ->> 'password') || '.' FROM events\n");
    check_report(ARGS("analyze", save_leaky_run(), "--config=t9.yaml", "--only=own"),
                 ARGS("text", "html", "json"));
    assert_metric(readable("out"), "own.callers", "200");
}

TEST(sql_and_import_stay_exact)
{
    output_of(T9("import", save_leaky_run(), "-o", "saved.db"));
    for (const char *const *input = ARGS("trace.bin", "saved.db"); *input; input++)
        assert_sql(*input,
                   "SELECT value, masked(key, value), masked(fields) ->> 'password'"
                   " FROM events, json_each(fields)",
                   "s3cr3t-event,[masked],[masked]");
}
