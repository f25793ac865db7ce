"""The job on a standalone master and two workers, of which one is killed."""

import shlex
import subprocess

from results import FleetTest
from support import LOOPBACK, T9, free_port, is_listening, kill

# On the doomed worker, t9 says that it has a task, and then lasts as long as that worker.
STALLING_T9 = """#!/bin/sh
[ -n "$DOOMED" ] || exec {t9} "$@"
touch "$DOOMED/busy"
while [ -e "$DOOMED/busy" ]; do sleep 0.1; done
exit 1
"""


class ClusterTest(FleetTest):
    def start_master(self) -> str:
        port = free_port()
        master = self.start("master", "spark-class", "org.apache.spark.deploy.master.Master",
                            "--host", LOOPBACK, "--port", port, "--webui-port", free_port(),
                            SPARK_MASTER_OPTS="-Dspark.master.rest.enabled=false")
        self.wait_until(lambda: is_listening(port), "master", master)
        return f"spark://{LOOPBACK}:{port}"

    def start_worker(self, name: str, master: str, **variables: str) -> "subprocess.Popen[bytes]":
        return self.start(name, "spark-class", "org.apache.spark.deploy.worker.Worker", master,
                          "--host", LOOPBACK, "--webui-port", free_port(), "--cores", 1,
                          "--memory", "600m", "--work-dir", self.folder / name, **variables)

    def run_losing_a_worker(self, *arguments: object) -> None:
        stalling = self.folder / "stalling-t9"
        stalling.write_text(STALLING_T9.format(t9=shlex.quote(T9)))
        stalling.chmod(0o755)
        master = self.start_master()
        self.start_worker("survivor", master)
        doomed = self.start_worker("doomed", master, DOOMED=str(self.folder))
        settings = {
            "spark.master": master,
            "spark.cores.max": 2,
            "spark.scheduler.minRegisteredResourcesRatio": 1,
            "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
            "spark.locality.wait": 0,
            "spark.shuffle.io.maxRetries": 0,
        }
        job = self.submit(settings, *arguments, "--t9", stalling)
        self.wait_until((self.folder / "busy").exists, "job", job)
        kill(doomed)
        (self.folder / "busy").unlink()
        self.assert_succeeds(job)
        self.assertTrue("Lost executor" in self.log("job"))

    def test_gives_the_local_rows_although_a_worker_dies(self) -> None:
        self.check_job(self.run_losing_a_worker)
