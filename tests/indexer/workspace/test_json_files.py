import pytest

from cala_core.errors import CalaError
from indexer.workspace.cluster_ledger import ClusterLedger
from indexer.workspace.withheld import read_withheld


@pytest.mark.parametrize(("name", "read"), [("clusters.json", ClusterLedger), ("withheld.json", read_withheld)])
@pytest.mark.parametrize(("version", "complaint"), [(1, "is damaged"), (2, "upgrade cala")])
def test_a_file_of_a_newer_shape_is_not_taken_for_damaged(tmp_path, name, read, version, complaint):
    (tmp_path / name).write_text(f'{{"format": {version}, "clusters": 7, "pages": 7}}')
    with pytest.raises(CalaError, match=complaint):
        read(tmp_path)
