"""Code shared by all stored formats. docs/reference/formats.md lists them and what is trusted."""

from moonyard.storage.digests import digest
from moonyard.storage.manifests import check_resumable, check_version, read_manifest, stamp, to_json
from moonyard.storage.reading import (
    DAMAGE,
    check_no_links,
    parse_array,
    parse_arrays,
    parse_json,
    parse_lines,
    read_file,
    refusing,
    unzip,
)

__all__ = [
    "DAMAGE",
    "check_no_links",
    "check_resumable",
    "check_version",
    "digest",
    "parse_array",
    "parse_arrays",
    "parse_json",
    "parse_lines",
    "read_file",
    "read_manifest",
    "refusing",
    "stamp",
    "to_json",
    "unzip",
]
