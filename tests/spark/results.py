"""Compares the job's database and Parquet files with what t9 itself gives for the same traces."""

import json
import shlex
from collections.abc import Callable
from pathlib import Path

import duckdb
from support import SparkTest, fleet_files, query, t9, write_files


class FleetTest(SparkTest):
    def assert_holds_table(self, parquet: Path, table: str, fleet: Path) -> None:
        """Every cell is what `t9 sql` gives for the run, in value and type."""
        found = duckdb.read_parquet(f"{parquet}/{table}/*/*/*.parquet", hive_partitioning=True)
        total = 0
        for run_id, inputs in query(fleet, "SELECT run_id, inputs FROM runs"):
            sql = f"SELECT * FROM {table} ORDER BY 1"
            rows = json.loads(t9("sql", sql, *shlex.split(inputs), "--format", "json"))
            total += len(rows)
            if rows:
                names = [name for name in rows[0] if name != "process_id"]
                cells = found.filter(f"run_id = {run_id}").select(*names).order(names[0]).fetchall()
                self.assertTrue(cells == [tuple(map(row.get, names)) for row in rows], inputs)
        self.assertGreater(total, 0)
        self.assertEqual(found.count("*").fetchall(), [(total,)])

    def assert_partitioned(self, parquet: Path, fleet: Path) -> None:
        polls = duckdb.read_parquet(f"{parquet}/polls/*/*/*.parquet", hive_partitioning=True)
        types = dict(zip(polls.columns, map(str, polls.types)))
        self.assertEqual([types[name] for name in ("dur_ns", "spawn_loc", "date", "host")],
                         ["BIGINT", "VARCHAR", "DATE", "VARCHAR"])
        found = polls.select("run_id, process_id, service, host, date::VARCHAR").distinct()
        expected = query(fleet, """SELECT run_id, process_id, service, host,
            iif(has_wall_clock, date(start_ns / 1000000000, 'unixepoch'), NULL) FROM runs""")
        unknown = "__HIVE_DEFAULT_PARTITION__"
        self.assertCountEqual(
            [tuple(None if cell == unknown else cell for cell in row) for row in found.fetchall()],
            expected)

    def check_job(self, run_job: Callable[..., None]) -> None:
        traces, parquet = self.folder / "traces [1]", self.folder / "parquet"
        found, local = self.folder / "spark.db", self.folder / "local.db"
        write_files(traces, fleet_files())
        t9("fleet", traces, "-o", local)
        run_job(traces, "-o", found, "--parquet", parquet)

        self.assert_same_rows(found, local)
        self.assertEqual(query(found, "SELECT count(*) FROM runs WHERE segments = 3"), [(2,)])
        self.assertEqual(query(found, "SELECT count(*) FROM problems WHERE run_id = 0"), [(2,)])
        self.assertEqual(query(found, "SELECT count(*) FROM runs WHERE host = 'packed'"), [(1,)])
        for table in ("polls", "spans", "waits"):
            with self.subTest(table):
                self.assert_holds_table(parquet, table, local)
        self.assert_partitioned(parquet, local)
