"""What each framework takes to install and to start."""

from arena.findings.table import Subject, Table
from arena.records import Entry, Footprint, Manifest

COLUMNS = ["packages", "installed MB", "import s", "memory MB"]
METHOD = (
    "Import is the CPU time to start a worker, and memory is what it then holds. Size leaves out bytecode."
)


def footprint_cells(footprint: Footprint | None) -> list[str]:
    if footprint is None:
        return ["-"] * len(COLUMNS)
    return [
        str(footprint.packages),
        f"{footprint.installed_bytes / 1e6:,.0f}",
        f"{footprint.import_seconds:.2f}",
        f"{footprint.memory_bytes / 1e6:,.0f}",
    ]


def footprint_table(manifest: Manifest) -> Table:
    records = {} if manifest.is_traffic else manifest.frameworks
    rows = [[name, *footprint_cells(record.footprint)] for name, record in records.items()]
    subjects = [Subject(Entry(framework=name)) for name in records]
    return Table("Footprint", ["framework", *COLUMNS], rows, [METHOD], row_subjects=subjects)
