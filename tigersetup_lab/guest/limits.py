"""How much an installer may produce before the lab stops listening."""

MEBIBYTE = 1024 * 1024

OUTPUT_BYTES = 16 * MEBIBYTE
PROCESSES = 256
TEXT_BYTES = 16 * MEBIBYTE
FILES = 500_000
MACHINE_FILES = 10_000_000
"""Those that a snapshot in the guest lists. `FILES` of them may change."""
ANSWER_BYTES = 256 * MEBIBYTE
