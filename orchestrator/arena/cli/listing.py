"""What `arena list` shows."""

import yaml

from arena.arenas.builtin import built_in_names, built_in_path
from arena.environments.footprints import kept_footprint
from arena.findings.table import Table
from arena.frameworks import load_frameworks
from arena.report.footprint import COLUMNS, METHOD, footprint_cells


def frameworks_table() -> Table:
    rows = [
        [
            each.name,
            each.version or "-",
            each.declaration.dialect,
            ", ".join(each.declaration.protocols),
            each.declaration.title,
        ]
        for each in load_frameworks(["all"])
    ]
    return Table("Frameworks", ["name", "version", "dialect", "protocols", "what it is"], rows)


def footprints_table() -> Table:
    found = {
        each.name: kept_footprint(each, "local") or kept_footprint(each, "docker")
        for each in load_frameworks(["all"])
    }
    rows = [[name, *footprint_cells(footprint)] for name, footprint in found.items()]
    hint = [] if all(found.values()) else ["A framework is measured on its first run, or by --measure."]
    return Table("Footprints on this machine", ["name", *COLUMNS], rows, [METHOD, *hint])


def arenas_table() -> Table:
    # Read without validation, whose imports would double the time of this command.
    arenas = [yaml.load(built_in_path(name).read_bytes(), yaml.CBaseLoader) for name in built_in_names()]
    rows = [[arena["name"], str(len(arena["items"])), arena["description"]] for arena in arenas]
    return Table("Arenas", ["name", "items", "what it measures"], rows)
