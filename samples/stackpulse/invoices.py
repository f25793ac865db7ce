"""Spends three times as long in Invoice.total as in checksum."""

ROUNDS = 1_500_000


class Invoice:
    def total(self, lines: int) -> int:
        amount = 0
        for line in range(lines):
            amount = (amount * 31 + line) % 65521
        return amount


def checksum(length: int) -> int:
    digest = 0
    for byte in range(length):
        digest = (digest * 31 + byte) % 65521
    return digest


def main() -> None:
    Invoice().total(3 * ROUNDS)
    checksum(ROUNDS)


if __name__ == "__main__":
    main()
