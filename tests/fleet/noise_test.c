/*
 * How often a fleet's tests cry wolf, and what they catch: compare.sql on simulated figures.
 * docs/ci-and-fleets.md gives the rates under T9_EFFORT=25. Of the noisiest kind of fleet, 40 hosts
 * whose logarithms deviate by 0.5, 2.6% had an outlier and 1.3% a worse group. Among 10 hosts that
 * deviate by 0.1, a host 10 times slower and a version 2.5 times slower were each found in all of
 * 1,000 fleets.
 */
#include "base/embedded.h"
#include "commands/fleet_report.h"
#include "gate/stats.h"
#include "sql/query.h"
#include "support/seeds.h"

#include <math.h>
#include <stdio.h>

enum { FLEETS = 40, PERCENTILES = 6, HICCUP_CHANCES = 20 };

/* Even hosts run version 0 and odd ones version 1. */
struct fleet {
    int hosts;
    double noise;                 /* the deviation of a figure's logarithm between hosts */
    double bad_host, bad_version; /* how many times slower host 0 and version 1 are, less 1 */
};

struct alarms {
    size_t outliers, groups; /* fleets that have any */
};

static const char tables[] =
    "CREATE TABLE asked (key);"
    "CREATE TABLE units (unit_id INTEGER PRIMARY KEY, service, host, version, asked_value,"
    "  recorded_ns, cohort);"
    "CREATE TABLE services AS SELECT 'api' AS service, 2 AS versions;"
    "CREATE TABLE figures (unit_id, service, figure, measure, name, statistic, value, level,"
    "  events, run_id, rank);";

static double normal(struct dice *dice)
{
    enum { STEPS = 1 << 30 };
    double radius = sqrt(-2 * log((double)(roll(dice, STEPS) + 1) / STEPS));
    return radius * cos(2 * M_PI * (double)roll(dice, STEPS) / STEPS);
}

/* Ten seconds of a host: spans of about 10 ms, and now and then a hiccup of 100 ms. */
static void add_host(struct buf *sql, struct fleet fleet, int host, struct dice *dice)
{
    buf_printf(sql, "INSERT INTO units VALUES (%d, 'api', 'h%d', '%d', NULL, 10e9, 'v%d');", host,
               host, host % 2, host % 2);
    double slower = (1 + (host == 0) * fleet.bad_host) * (1 + (host % 2) * fleet.bad_version);
    for (int figure = 0; figure < PERCENTILES; figure++) {
        double value = 10e6 * exp(fleet.noise * normal(dice)) * (figure == 0 ? slower : 1);
        buf_printf(sql,
                   "INSERT INTO figures VALUES (%d, 'api', 'f%d', 'span', '', 'p50', %f, %f, NULL,"
                   " 1, NULL);",
                   host, figure, value, log(value + 500e3));
    }
    int hiccups = 0;
    for (int i = 0; i < HICCUP_CHANCES; i++)
        hiccups += roll(dice, 2 * (size_t)HICCUP_CHANCES) == 0;
    buf_printf(sql,
               "INSERT INTO figures VALUES (%d, 'api', 'c', 'cause', '', NULL, %f, %f, %d, 1, 1);",
               host, hiccups * 0.01, log(hiccups * 0.01 + 0.005), hiccups);
}

static void judge(const char *rows, struct alarms *alarms)
{
    sqlite3 *db;
    struct error err;
    struct grid found = {0};
    assert_int_equal(sqlite3_open(":memory:", &db), SQLITE_OK);
    if (!fleet_report_equip(db, &err) || !query_execute(db, tables, &err) ||
        !query_execute(db, rows, &err) ||
        !query_execute(db, embedded_file("analyzers/fleet/compare.sql")->text, &err) ||
        !query_run(db,
                   "SELECT EXISTS (SELECT 1 FROM outliers), EXISTS (SELECT 1 FROM worse_groups)",
                   NULL, &found, &err))
        fail_at(HERE, "%s", err.message);
    alarms->outliers += (size_t)grid_cell(&found, 0, 0)->integer;
    alarms->groups += (size_t)grid_cell(&found, 0, 1)->integer;
    grid_release(&found);
    sqlite3_close(db);
}

static struct alarms simulate(struct fleet fleet)
{
    struct alarms alarms = {0};
    struct dice dice = {(uint64_t)(fleet.hosts + 1000 * fleet.noise)};
    for (size_t i = 0; i < FLEETS * effort(); i++) {
        struct buf sql = {0};
        for (int host = 0; host < fleet.hosts; host++)
            add_host(&sql, fleet, host, &dice);
        judge(buf_string(&sql), &alarms);
        buf_release(&sql);
    }
    if (effort() > 1)
        fprintf(stderr,
                "%d hosts, noise %g, host +%g, version +%g: %zu outliers, %zu groups in %zu\n",
                fleet.hosts, fleet.noise, fleet.bad_host, fleet.bad_version, alarms.outliers,
                alarms.groups, FLEETS * effort());
    return alarms;
}

LONG_TEST(uniform_fleets_rarely_raise_an_alarm)
{
    static const struct fleet fleets[] = {
        {4, 0.1}, {4, 0.3}, {10, 0.1}, {10, 0.3}, {10, 0.5}, {40, 0.1}, {40, 0.3}, {40, 0.5},
    };
    size_t alarms = 0;
    for (size_t i = 0; i < COUNT_OF(fleets); i++) {
        struct alarms raised = simulate(fleets[i]);
        alarms += raised.outliers + raised.groups;
    }
    assert_in_range(alarms, 0, COUNT_OF(fleets) * FLEETS * effort() * 3 / 100);
}

TEST(a_slow_host_is_an_outlier_and_does_not_condemn_its_version)
{
    struct alarms alarms = simulate((struct fleet){10, 0.1, .bad_host = 9});
    assert_true(alarms.outliers >= FLEETS * effort() * 95 / 100);
    assert_true(alarms.groups <= FLEETS * effort() * 5 / 100);
}

TEST(a_slow_version_is_a_worse_group_and_makes_no_outliers)
{
    struct alarms alarms = simulate((struct fleet){10, 0.1, .bad_version = 1.5});
    assert_true(alarms.groups >= FLEETS * effort() * 95 / 100);
    assert_true(alarms.outliers <= FLEETS * effort() * 5 / 100);
}

TEST(tails_match_the_tables)
{
    assert_float_equal(student_tail(12.706, 1), 0.025, 1e-5);
    assert_float_equal(student_tail(4.604, 4), 0.005, 1e-5);
    assert_float_equal(student_tail(-2.015, 5), 0.95, 1e-5);
    assert_float_equal(binomial_tail(4, 4, 0.1), 1e-4, 1e-9);
    assert_float_equal(binomial_tail(1, 10, 0.1), 1, 0);
}
