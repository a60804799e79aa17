import random
import subprocess

import pymsi
from small_installers import msi

from tigersetup_lab.installers.compound_file import open_package


def test_a_table_of_many_sectors_is_read_as_olefile_reads_it(tmp_path):
    package = msi(tmp_path)
    # Past 7 MB the header cannot list the table's sectors, and further lists follow.
    (tmp_path / "ballast").write_bytes(random.Random(0).randbytes(20 * 2**20))
    subprocess.run(["msibuild", package, "-a", "Ballast", tmp_path / "ballast"], check=True)
    with open_package(package) as ours, pymsi.Package(package) as theirs:
        assert ours.ole.num_difat_sectors > 1
        assert ours.ole.fat == theirs.ole.fat
