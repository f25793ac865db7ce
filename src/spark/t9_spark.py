"""
Runs `t9 fleet` on Apache Spark, and writes tables as Parquet. Start it with spark-submit.

The driver lists the files and groups them. Spark brings batches of whole groups to the executors,
which copy them to $TMPDIR and run `t9 fleet`. The driver merges the summaries. Each Parquet table
takes one more pass of t9 over the files, and the job fails if that table would lack a run.

Parquet files are in TABLE/date=DAY/host=HOST/. Beside its own columns, a table has the run_id,
process_id, service and host of the fleet database. It also has wall_ns, the row's time since 1970,
and date, the day of that in UTC. An unknown date or host is NULL.
"""

from __future__ import annotations

import argparse
import json
import re
import shlex
import sqlite3
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Optional

from pyspark import RDD, StorageLevel
from pyspark.sql import SparkSession, functions

BATCH_BYTES = 256 << 20
BATCHES_PER_CORE = 4
LARGEST_FILE = 1 << 30  # Spark holds a file as one value, and pickles it into one array

# The boot id in dial9's S3 layouts, as in src/readers/dial9/filename.c.
BOOT_ID = re.compile(r"(?:/boot=|/\d{4}-\d\d-\d\d/\d{4}/.+/)([^/]+)/\d+-\d+\.bin[^/]*$")

UNFETCHED = (
    "Spark did not read it: it is gone, not readable or over 1 GiB, "
    "or a part of its path starts with '_' or '.'"
)

# Hadoop's usual local file system looks for a checksum file, and cannot name one that has a colon.
RAW_LOCAL_FILES = {
    "fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
    "fs.file.impl.disable.cache": "true",
}

RUNS = """SELECT run_id, runs.process_id, service, host, inputs, json_group_array(path)
          FROM runs JOIN segments USING (run_id) GROUP BY run_id"""

# Columns that t9 gives no type hold computed shares and probabilities.
SPARK_TYPES = {"INTEGER": "BIGINT", "TEXT": "STRING", "REAL": "DOUBLE", "": "DOUBLE"}

Sizes = dict[str, int]  # by URL
File = tuple[str, Optional[bytes]]  # a URL, and its content if Spark has read it
Run = tuple[list[Any], list[str]]  # its labels, and the arguments that open it
Runs = list[list[Run]]  # by batch


class Failure(Exception):
    """Its message is all that the user needs."""


def query(database: Path, sql: str) -> list[Any]:
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(sql).fetchall()


@dataclass(frozen=True)
class T9:
    """The program, and its view of one file system's files. Executors get a copy of this."""

    program: str
    origin: str  # what stands before the path in a URL: s3a://bucket, or nothing for a local file

    def lines(self, *arguments: str) -> Iterator[str]:
        command = [self.program, *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
            yield from process.stdout or ()
        if process.returncode:
            raise Failure(f"'t9 {arguments[0]}' ended with status {process.returncode}")

    def copy_in(self, folder: str, url: str) -> Path:
        return Path(folder + url.removeprefix(self.origin))

    @contextmanager
    def staged(self, files: Iterable[File]) -> Iterator[str]:
        """A folder with copies under their whole paths, from which t9 reads labels."""
        with TemporaryDirectory(prefix="t9-") as scratch:
            folder = str(Path(scratch).resolve())
            for url, content in files:
                copy = self.copy_in(folder, url)
                if ".." in copy.parts:
                    raise Failure(f"{url}: the path leads out of its file system")
                copy.parent.mkdir(parents=True, exist_ok=True)
                if content is None:
                    # t9 cannot open this either, and so makes it a problem.
                    copy.symlink_to(Path(folder, ".nowhere"))
                else:
                    copy.write_bytes(content)
            yield folder

    def summarize(self, files: Iterable[File]) -> Iterator[bytes]:
        """Gives a fleet database of the files."""
        with self.staged(files) as folder, TemporaryDirectory(prefix="t9-") as scratch:
            part = Path(scratch, "part.db")
            options = ["--origin", f"{folder}={self.origin}", "--jobs", "1", "-o", str(part)]
            done = subprocess.run([self.program, "fleet", folder, *options],
                                  capture_output=True, encoding="utf-8")
            # A batch with no trace still has its problems saved.
            if done.returncode and not done.stderr.endswith(": no trace could be read\n"):
                raise Failure(f"'t9 fleet' ended with status {done.returncode}: {done.stderr}")
            with closing(sqlite3.connect(part)) as connection, connection:
                for (url,) in connection.execute("SELECT path FROM problems").fetchall():
                    if self.copy_in(folder, url).is_symlink():
                        connection.execute(
                            "UPDATE problems SET message = ? WHERE path = ?", (UNFETCHED, url)
                        )
            yield part.read_bytes()

    def select(self, sql: str, runs: list[Run], files: Iterable[File]) -> Iterator[tuple[Any, ...]]:
        """Gives each row of the query as JSON, after the labels of its run."""
        with self.staged(files) as folder:
            for labels, inputs in runs:
                words = [str(self.copy_in(folder, w)) if "/" in w else w for w in inputs]
                for line in self.lines("sql", sql, *words, "--format", "jsonl", "--jobs", "1"):
                    yield (*labels, line.replace(folder, self.origin))

    def column_types(self, table: str) -> dict[str, str]:
        columns = json.loads("".join(self.lines("schema", table, "--format", "json")))
        return {column["column"]: SPARK_TYPES[column["type"]] for column in columns}


class Location:
    """A folder in any of Hadoop's file systems."""

    def __init__(self, spark: SparkSession, name: str) -> None:
        java: Any = spark  # PySpark has no interface of its own to file systems
        path = java._jvm.org.apache.hadoop.fs.Path(name)
        self.spark = spark
        self.system = path.getFileSystem(java._jsc.hadoopConfiguration())
        self.path = self.system.makeQualified(path)
        self.url: str = self.path.toString()
        self.origin = plain(self.url.removesuffix(self.path.toUri().getPath()))

    def exists(self) -> bool:
        return bool(self.system.exists(self.path))

    def list_files(self) -> Sizes:
        if not self.system.isDirectory(self.path):
            raise Failure(f"{plain(self.url)}: no such folder")
        sizes = {}
        listing = self.system.listFiles(self.path, True)
        while listing.hasNext():
            status = listing.next()
            sizes[plain(status.getPath().toString())] = status.getLen()
        if not sizes:
            raise Failure(f"{plain(self.url)}: the folder is empty")
        return sizes

    def read_files(self) -> RDD[File]:
        """Leaves out the empty, the hidden and the missing. Spark retries after other errors."""
        files = self.spark.read.options(**({} if self.origin else RAW_LOCAL_FILES)).load(
            re.sub(r"[][{}*?\\]", r"\\\g<0>", self.url),
            format="binaryFile",
            recursiveFileLookup=True,
            ignoreMissingFiles=True,
            ignoreCorruptFiles=False,
        )
        small = files.where(f"length <= {LARGEST_FILE}")
        return small.rdd.map(lambda row: (plain(row.path), bytes(row.content)))


def plain(url: str) -> str:
    """A local file goes by its path, as it does in a local `t9 fleet`."""
    return url.removeprefix("file:")


def group_of(url: str) -> str:
    """
    Files that src/fleet/plan.c may analyze together have the same group. Which of them are one
    process is left to t9.
    """
    folder, _, name = url.rpartition("/")
    if ".bin" not in name:
        return url
    boot_id = BOOT_ID.search(url)
    return boot_id[1] if boot_id else folder


def pack(sizes: Sizes, cores: int) -> list[Sizes]:
    """Batches of whole groups, small enough to keep every core busy."""
    enough = min(BATCH_BYTES, sum(sizes.values()) // (cores * BATCHES_PER_CORE))
    members: dict[str, Sizes] = defaultdict(dict)
    for url, size in sizes.items():
        members[group_of(url)][url] = size
    batches: list[Sizes] = []
    filled = 0
    for group in sorted(members):
        if not batches or filled > enough:
            batches.append({})
            filled = 0
        batches[-1].update(members[group])
        filled += sum(members[group].values())
    return batches


def distribute(location: Location, batches: list[Sizes]) -> RDD[File]:
    """A partition for each batch, with all of its files."""
    context = location.spark.sparkContext
    plan = context.broadcast(batches)
    numbers = context.broadcast({url: n for n, batch in enumerate(batches) for url in batch})

    def complete(number: int, arrivals: Iterable[tuple[int, File]]) -> Iterator[File]:
        awaited = dict(plan.value[number])
        for _, (url, content) in arrivals:
            del awaited[url]
            yield url, content
        for url, size in awaited.items():
            yield url, None if size else b""

    listed = location.read_files().filter(lambda file: file[0] in numbers.value)
    numbered = listed.keyBy(lambda file: numbers.value[file[0]])
    return numbered.partitionBy(len(batches), int).mapPartitionsWithIndex(complete)


def summarize(t9: T9, files: RDD[File], folder: str) -> list[Path]:
    """Brings a fleet database of each partition to the driver's folder."""
    summaries = files.mapPartitions(t9.summarize).persist(StorageLevel.DISK_ONLY)
    summaries.count()  # computes them side by side, which the iterator would not
    parts = []
    for number, summary in enumerate(summaries.toLocalIterator()):
        parts.append(Path(folder, f"{number}.db"))
        parts[-1].write_bytes(summary)
    summaries.unpersist()
    return parts


def batch_of(url: str, numbers: dict[str, int]) -> Optional[int]:
    """The URL of a member of an archive starts with that of the archive."""
    while url and url not in numbers:
        url = url.rpartition("/")[0]
    return numbers.get(url)


def runs_by_batch(fleet: Path, batches: list[Sizes]) -> tuple[Runs, list[str]]:
    """The merged database says which copy of a segment counts. Also gives the runs in no batch."""
    numbers = {url: number for number, batch in enumerate(batches) for url in batch}
    runs: Runs = [[] for _ in batches]
    missed = []
    for *labels, command, paths in query(fleet, RUNS):
        inputs = shlex.split(command)
        if not any(word.startswith("--") for word in inputs):
            inputs = json.loads(paths)
        home, *others = {batch_of(word, numbers) for word in inputs if "/" in word}
        if home is None or others:
            missed.append(command)
        else:
            runs[home].append((labels, inputs))
    return runs, missed


def write_parquet(t9: T9, table: str, files: RDD[File], runs: Runs, to: Location) -> None:
    types = t9.column_types(table)
    types.pop("process_id", None)  # the fleet's takes its place
    times = [f"t.{name}, " for name in ("start_ns", "ts_ns") if name in types]
    sql = (f"SELECT t.*, p.wall_offset_ns + coalesce({''.join(times)}p.start_ns, 0) AS wall_ns "
           f"FROM processes p, {table} t")
    schema = ", ".join(f"`{name}` {kind}" for name, kind in {**types, "wall_ns": "BIGINT"}.items())

    shared = files.context.broadcast(runs)
    lines = files.mapPartitionsWithIndex(lambda n, batch: t9.select(sql, shared.value[n], batch))
    rows = to.spark.createDataFrame(
        lines, "run_id BIGINT, process_id BIGINT, service STRING, host STRING, row STRING"
    )
    rows = rows.withColumn("row", functions.from_json("row", schema, {"mode": "FAILFAST"}))
    date = "date_from_unix_date(int(row.wall_ns DIV 86400000000000)) AS date"
    rows = rows.selectExpr("run_id", "process_id", "service", "row.*", date, "host")
    rows.write.parquet(f"{to.url}/{table}", partitionBy=["date", "host"])


def run_job(spark: SparkSession, options: argparse.Namespace) -> None:
    location = Location(spark, options.location)
    t9 = T9(options.t9, location.origin)
    tables = list(dict.fromkeys(options.tables.split(","))) if options.parquet else []
    for table in tables:
        t9.column_types(table)  # a mistake should not wait until the files are read
        if Location(spark, f"{options.parquet}/{table}").exists():
            raise Failure(f"{options.parquet}/{table}: it exists already")

    batches = pack(location.list_files(), spark.sparkContext.defaultParallelism)
    files = distribute(location, batches)
    with TemporaryDirectory(prefix="t9-") as folder:
        parts = list(map(str, summarize(t9, files, folder)))
        sys.stdout.writelines(t9.lines("fleet", *parts, "-o", str(options.output)))
        if not tables:
            return
        # The output may also hold the runs of earlier jobs, which the Parquet is not of.
        merged = Path(folder, "job.db")
        subprocess.run([t9.program, "fleet", *parts, "-o", merged], check=True, capture_output=True)
        runs, missed = runs_by_batch(merged, batches)

    for table in tables:
        write_parquet(t9, table, files, runs, Location(spark, options.parquet))
    if missed:
        raise Failure(f"the Parquet lacks {len(missed)} of the runs, whose saved paths do not lead "
                      f"to their files, as when a secret in one is masked. The first: {missed[0]}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="spark-submit t9_spark.py", description=__doc__)
    parser.add_argument("location", help="a folder of traces: a path, or a URL that Hadoop reads")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE",
                        help="the fleet database, on the driver; it is added to if it exists")
    parser.add_argument("--parquet", metavar="URL", help="also write each table to URL/TABLE")
    parser.add_argument("--tables", metavar="NAME,...", default="polls,spans,waits",
                        help="the tables for --parquet; by default %(default)s")
    parser.add_argument("--t9", default="t9", metavar="PATH",
                        help="the program, on the driver and on every worker")
    options = parser.parse_args()
    with SparkSession.builder.appName("t9 fleet").getOrCreate() as spark:
        try:
            run_job(spark, options)
        except (Failure, OSError, subprocess.CalledProcessError) as failure:
            sys.exit(f"t9_spark: {failure}")


if __name__ == "__main__":
    main()
