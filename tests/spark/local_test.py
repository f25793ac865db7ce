"""The job in one process with two threads, which needs no cluster."""

from results import FleetTest
from support import T9


class LocalTest(FleetTest):
    def test_gives_the_rows_of_t9_fleet(self) -> None:
        self.check_job(lambda *arguments: self.assert_succeeds(
            self.submit({"spark.master": "local[2]"}, *arguments, "--t9", T9)))
