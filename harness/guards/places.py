"""Where a path lies, by its text alone. Paths here are absolute and normal, and may hold globs and marks."""

import posixpath
from fnmatch import fnmatchcase

from harness.guards.marks import SOME, UNKNOWN
from harness.guards.policy import Policy


def absolute(path: str, cwd: str) -> str:
    """A path that starts in an unknown place stays unknown, however many `..` follow."""
    joined = path if path.startswith(UNKNOWN) else posixpath.join(cwd, path)
    normal = posixpath.normpath(joined)
    if not joined.startswith("/"):
        return normal if normal.startswith(UNKNOWN) else UNKNOWN
    return "/" + normal.lstrip("/")


def is_many(path: str) -> bool:
    return any(mark in path for mark in ("*", "?", "[", SOME))


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _parts(path: str) -> list[str]:
    return [part for part in path.split("/") if part]


def _meets(path: str, place: str) -> bool:
    """Whether the glob `path` agrees with `place` as far as both go. As in a shell, `*` skips dot files."""
    return all(
        name == glob or (fnmatchcase(name, glob.replace("[^", "[!")) and (name[0] != "." or glob[0] == "."))
        for glob, name in zip(_parts(path), _parts(place), strict=False)
    )


def _covers(path: str, place: str) -> bool:
    return len(_parts(path)) <= len(_parts(place)) and _meets(path, place)


def _enters(path: str, place: str) -> bool:
    return len(_parts(path)) >= len(_parts(place)) and _meets(path, place)


def _whole(path: str) -> str:
    """`folder/*` is as good as the folder."""
    while path.endswith(("/*", "/**", "/?*")):
        path = posixpath.dirname(path)
    return path


class Places:
    """Each question is answered with the name of the guarded place that a path touches, or with None."""

    def __init__(self, policy: Policy, *, project: str, home: str, temp: str) -> None:
        self.project, self.home, self.temp = (absolute(path, "/") for path in (project, home, temp))
        self._paths = policy["paths"]

    def deleted(self, path: str) -> str | None:
        if _covers(path, self.project) or _whole(path) == self.project:
            return "the project root" if within(path, self.project) else "which holds the project"
        if _covers(path, self.home):
            return "the home folder"
        for name in self._paths["precious"]:
            if _enters(path.replace("/**/", "/"), f"{self.project}/{name}"):
                inner = _parts(path)[len(_parts(self.project)) + 1 :]
                if not any(fnmatchcase(part, glob) for part in inner for glob in self._paths["disposable"]):
                    return f"the project's {name}"
        return None if self._is_free(path) else "outside the project and the temp folder"

    def device(self, path: str) -> str | None:
        if any(within(path, folder) for folder in self._folders("not_devices")):
            return None
        return "a block device" if any(fnmatchcase(path, glob) for glob in self._paths["devices"]) else None

    def overwritten(self, path: str) -> str | None:
        for folder in self._folders("private"):
            if _enters(path, folder):
                return f"under {folder}"
        return self.device(path) or self._system(path)

    def reowned(self, path: str) -> str | None:
        whole = _whole(path.removesuffix("/" + SOME).removesuffix("/.*") or "/")
        if _covers(whole, self.home) or {whole, posixpath.dirname(whole)} & set(self._paths["homes"]):
            return None if whole == self.project != self.home else "the root or a home folder"
        return "a system folder" if within(whole, "/dev") and not self._is_free(whole) else self._system(path)

    def _system(self, path: str) -> str | None:
        if self._is_free(path) or any(within(path, f) for f in (self.home, *self._folders("not_system"))):
            return None
        return next((f"under {folder}" for folder in self._folders("system") if _enters(path, folder)), None)

    def _is_free(self, path: str) -> bool:
        """A free folder that holds the home folder does not make the home folder free."""
        free = [
            folder for folder in (self.project, *self._scratch()) if folder != "/" and within(path, folder)
        ]
        return any(not (within(self.home, folder) and within(path, self.home)) for folder in free)

    def _scratch(self) -> list[str]:
        return [self.temp, *self._folders("scratch")]

    def _folders(self, key: str) -> list[str]:
        return [
            absolute(self.home + f[1:] if f.startswith("~") else f, self.project) for f in self._paths[key]
        ]
