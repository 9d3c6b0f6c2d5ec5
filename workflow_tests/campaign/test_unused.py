from osseo.campaign.store import Store
from osseo.campaign.unused import unused_files


def test_files_that_osseo_did_not_write_are_never_unused(tmp_path):
    store, key = Store(tmp_path), "0123456789abcdef01234567"
    ours = [store.solve(key, key), store.artefact(key), tmp_path / f"logs/hip/solve/{key}.log"]
    theirs = [tmp_path / name for name in ("logs/align.log", "logs/a/b/c.log", "store/scan.npz")]
    for path in (*ours, *theirs):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    assert unused_files(store, []) == sorted(ours)
