from types import SimpleNamespace

import psutil
import pytest

from rightpack.domain.errors import InputError
from rightpack.store.store import Store


@pytest.mark.parametrize("file_system", ["nfs4", "cifs", "fuse.sshfs"])
def test_a_store_on_a_share_is_refused_even_through_a_link(tmp_path, monkeypatch, file_system):
    share = tmp_path / "share"
    mounts = [("/", "ext4"), (share, "autofs"), (share, file_system), (share / "disk", "ext4")]
    listed = [SimpleNamespace(mountpoint=str(place), fstype=kind, opts="rw") for place, kind in mounts]
    monkeypatch.setattr(psutil, "disk_partitions", lambda **_: listed)
    (tmp_path / "link").symlink_to(share)
    for folder in (share / "store", tmp_path / "link" / "store"):
        with pytest.raises(InputError, match="network share"):
            Store(folder, create=True)
    assert not share.exists()
    for folder in (tmp_path / "shared", share / "disk" / "store"):
        Store(folder, create=True).close()
