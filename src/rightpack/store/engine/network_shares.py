"""Tells a folder on a network share, where SQLite's locks do not hold and two writers would damage its file."""

from pathlib import Path

import psutil

_NETWORK_FILE_SYSTEMS = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "afs", "ceph", "webdav", "davfs"),
    *("sshfs", "glusterfs", "rclone", "s3fs", "gvfsd-fuse"),
}


def is_on_network_share(folder: Path) -> bool:
    folder = folder.resolve()
    holding = [each for each in psutil.disk_partitions(all=True) if folder.is_relative_to(each.mountpoint)]
    # Of several mounts in one place, the last is on top.
    mount = max(reversed(holding), key=lambda each: len(each.mountpoint), default=None)
    if mount is None:
        return folder.drive.startswith("\\\\")
    return mount.fstype.removeprefix("fuse.") in _NETWORK_FILE_SYSTEMS or "remote" in mount.opts.split(",")
