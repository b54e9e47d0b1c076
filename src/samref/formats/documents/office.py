"""Checks on the container of a Word or Excel file."""

import io
import zipfile

from samref.errors import SamrefError
from samref.limits import MAX_UNCOMPRESSED_BYTES

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED_STREAM_NAME = "EncryptedPackage".encode("utf-16-le")


def check_office_container(data: bytes, source: str) -> None:
    """Reject an encrypted file, and a ZIP archive that expands past the limit."""
    if data.startswith(_OLE_SIGNATURE) and _ENCRYPTED_STREAM_NAME in data:
        raise make_encryption_error(source)
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MAX_UNCOMPRESSED_BYTES:
            raise SamrefError(
                f"{source}: expands to {size:,} bytes, and the limit is "
                f"{MAX_UNCOMPRESSED_BYTES:,}; split it up"
            )


def make_encryption_error(source: str) -> SamrefError:
    return SamrefError(f"{source}: the file is encrypted; save a copy without a password")
