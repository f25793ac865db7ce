"""The job from and to S3, which SeaweedFS serves on the loopback address."""

import json
import os
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

from support import (LOOPBACK, SparkTest, fleet_files, free_port, is_listening, query, t9,
                     write_files)

DUMMY_KEY = "dummy"
IDENTITY = {
    "name": "test",
    "credentials": [{"accessKey": DUMMY_KEY, "secretKey": DUMMY_KEY}],
    "actions": ["Admin", "Read", "Write", "List"],
}


class S3Test(SparkTest):
    def start_server(self) -> None:
        config = self.folder / "s3.json"
        config.write_text(json.dumps({"identities": [IDENTITY]}))
        self.ports = {name: free_port() for name in ("master", "volume", "filer", "s3")}
        ports = [option for name, port in self.ports.items()
                 for option in (f"-{name}.port={port}", f"-{name}.port.grpc={free_port()}")]
        server = self.start("weed", "weed", "server", f"-dir={self.folder}", f"-ip={LOOPBACK}",
                            f"-ip.bind={LOOPBACK}", "-master.telemetry=false", "-volume.max=32",
                            "-master.volumeSizeLimitMB=64", "-s3", f"-s3.config={config}",
                            f"-s3.ip.bind={LOOPBACK}", "-s3.port.iceberg=0", *ports)
        self.wait_until(lambda: all(map(is_listening, self.ports.values())), "weed", server)

    def ask_filer(self, method: str, key: str, content: bytes = b"") -> bytes:
        url = f"http://{LOOPBACK}:{self.ports['filer']}/buckets/fleet/{quote(key)}"
        headers = {"Content-Type": "application/octet-stream", "Accept": "application/json"}
        request = Request(url, content, headers, method=method)
        with build_opener(ProxyHandler({})).open(request) as response:
            return bytes(response.read())

    def test_reads_and_writes_a_bucket(self) -> None:
        found, local = self.folder / "spark.db", self.folder / "local.db"
        copy, files = self.folder / "copy", fleet_files()
        write_files(copy, files)
        t9("fleet", copy, "--origin", f"{copy}=s3a://fleet/traces", "-o", local)
        self.start_server()
        for key, content in files.items():
            self.ask_filer("PUT", f"traces/{key}", content)

        settings: dict[str, object] = {
            "spark.master": "local[2]",
            "spark.driver.extraClassPath": f"{os.environ['S3_JARS']}/*",
            "spark.hadoop.fs.s3a.endpoint": f"http://{LOOPBACK}:{self.ports['s3']}",
            "spark.hadoop.fs.s3a.endpoint.region": "us-east-1",
            "spark.hadoop.fs.s3a.path.style.access": "true",
            "spark.hadoop.fs.s3a.aws.credentials.provider":
                "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
            "spark.hadoop.fs.s3a.access.key": DUMMY_KEY,
            "spark.hadoop.fs.s3a.secret.key": DUMMY_KEY,
        }
        self.ask_filer("PUT", "traces/_hidden/trace.0.bin", b"Spark passes over this")
        self.assert_succeeds(self.submit(
            settings, "s3a://fleet/traces", "-o", found, "--t9", os.environ["T9"],
            "--parquet", "s3a://fleet/parquet", "--tables", "spans"))

        hidden = "FROM problems WHERE path = 's3a://fleet/traces/_hidden/trace.0.bin'"
        self.assertIn("Spark did not read it", query(found, f"SELECT message {hidden}")[0][0])
        query(found, f"DELETE {hidden}")
        self.assert_same_rows(found, local)
        written = json.loads(self.ask_filer("GET", "parquet/spans/"))["Entries"]
        names = [entry["FullPath"].rpartition("/")[2] for entry in written]
        self.assertIn("_SUCCESS", names)
        self.assertIn("date=2026-12-25", names)
