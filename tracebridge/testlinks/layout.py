"""The project's paths, indexed for finding the file that an import names."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping


class Layout:
    def __init__(self, packages: Mapping[str, str]) -> None:
        """`packages` gives each path the package that the file declares, or ""."""
        self.packages = packages
        self.in_folder: dict[str, list[str]] = defaultdict(list)
        self.in_package: dict[str, list[str]] = defaultdict(list)
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        for path, package in packages.items():
            self.in_folder[folder_of(path)].append(path)
            self.in_package[package].append(path)
            self._by_ending[path.rpartition("/")[2]].append(path)
            if path.count("/"):
                self._by_ending["/".join(path.split("/")[-2:])].append(path)

    def __contains__(self, path: str) -> bool:
        return path in self.packages

    def ending_with(self, ending: str) -> list[str]:
        found = self._by_ending.get("/".join(ending.split("/")[-2:]), ())
        return [path for path in found if path == ending or path.endswith("/" + ending)]


def nearest(paths: Iterable[str], origin: str) -> list[str]:
    """The one path that shares the most folders with the origin, or none."""
    return sorted(paths, key=lambda path: (-shared_folders(path, origin), len(path), path))[:1]


def shared_folders(one: str, other: str) -> int:
    return posixpath.commonprefix([one, other]).count("/")


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def stem_of(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]
