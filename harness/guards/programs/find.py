"""`find` and `fd`. What they find is written as `root/**`, or as some of the root if a test narrows it."""

import re
from fnmatch import fnmatchcase
from itertools import takewhile

from harness.guards.calls import Call, Options, invoke
from harness.guards.marks import SOME
from harness.guards.policy import listed
from harness.guards.state import Shell


class _Selection:
    def __init__(self, shell: Shell, roots: list[str]) -> None:
        self.shell, self.roots = shell, roots or ["."]
        self.depths = {"-mindepth": "0", "-maxdepth": ""}
        self.clear()

    def clear(self) -> None:
        self.names: list[str] = []
        self.paths: list[str] = []
        self.narrowed = self.files_only = False

    def found(self) -> list[str]:
        if self.depths["-maxdepth"] == "0":
            return self.roots
        names = [name for name in self.names if name.strip("*")]
        paths = [path for path in self.paths if path.strip("*./")]
        if not (names or paths or self.narrowed):
            return [f"{root}/**" for root in self.roots]
        # One kind of name is kept, so that the policy can tell lock files from history.
        kind = names[0] if len(names) == 1 and "/" not in names[0] else ""
        found = [f"{root}/{SOME}{kind}" for root in self.roots]
        for name in self.shell.policy["paths"]["precious"] if self.depths["-mindepth"] in "01" else ():
            for root in self.roots:
                place = f"{root.rstrip('/')}/{name}"
                by_name = not (self.narrowed or self.files_only) and any(
                    fnmatchcase(name, glob) for glob in names
                )
                by_path = any(
                    fnmatchcase(f"{place}{tail}", glob) for glob in paths for tail in ("", "/objects/x")
                )
                if by_name or (by_path and not names):
                    found.append(place if by_name else f"{place}/**")
        return found


def find(call: Call) -> str:
    args = list(call.args)
    while args and re.fullmatch(r"-[HLPExsd]|-O\d|--", args[0]):
        del args[0]
    roots = list(takewhile(lambda arg: not arg.startswith(("-", "(", "!")), args))
    selection, rest = _Selection(call.shell, roots), iter(args[len(roots) :])
    out, negated, spent, acted = "", False, False, False
    for arg in rest:
        if arg in ("-exec", "-execdir", "-ok", "-okdir"):
            argv = list(takewhile(lambda word: word not in (";", "+"), rest))
            out += _execute(selection, argv, inside=arg.endswith("dir"))
            # Whatever follows acts only on the files for which this command succeeded.
            selection.narrowed |= argv[:1] in (["grep"], ["test"], ["["])
            spent = acted = True
        elif arg == "-delete":
            for path in selection.found():
                call.shell.delete(path, by="find")
            spent = acted = True
        elif arg in ("-o", "-or") and spent:
            selection.clear()
            spent = False
        elif arg == "-prune":
            spent = True
        elif arg in selection.depths:
            selection.depths[arg] = next(rest, "")
        elif arg in ("-name", "-iname", "-path", "-ipath", "-wholename"):
            glob = next(rest, "")
            if not negated:
                (selection.names if arg in ("-name", "-iname") else selection.paths).append(
                    glob.lower() if arg[1] == "i" else glob
                )
        elif arg in ("-regex", "-iregex"):  # The simplest of them read as globs.
            glob = next(rest, "").replace(".*", "*").replace("\\.", ".")
            selection.paths += [] if negated else [glob]
        elif arg == "-type":
            kind = next(rest, "")
            selection.narrowed |= kind not in ("f", "d") and not negated
            selection.files_only = kind == "f" and not negated
        elif arg in listed("find_tests_with_value"):
            selection.narrowed |= bool(next(rest, ""))
        elif arg in listed("find_tests"):
            selection.narrowed |= not negated
        elif arg in ("-fprint", "-fprint0", "-fprintf", "-fls"):
            call.shell.write(next(rest, ""), by="find")
        elif arg in ("-print", "-print0", "-printf"):
            out += "".join(f"{path}\n" for path in selection.found())
            spent = acted = True
        negated = arg in ("!", "-not")
    return out if acted else "".join(f"{path}\n" for path in selection.found())


def fd(call: Call) -> str:
    own = list(takewhile(lambda arg: arg not in ("-x", "-X", "--exec", "--exec-batch"), call.args))
    options, argv = Options(own, "fd"), call.args[len(own) + 1 :]
    pattern, *roots = options.operands or ["."]
    selection = _Selection(call.shell, roots)
    selection.narrowed = pattern not in ("", ".", ".*") or options.has(
        "-e", "--extension", "--changed-before", "-S"
    )
    if not argv:
        return "".join(f"{path}\n" for path in selection.found())
    return _execute(selection, argv if any("{" in arg for arg in argv) else [*argv, "{}"], inside=False)


def _execute(selection: _Selection, argv: list[str], *, inside: bool) -> str:
    out = ""
    for path in selection.found():
        child = selection.shell.fork()
        if inside:
            path = child.resolve(path)
            child.assign(PWD=f"{path.rpartition('/')[0]}/{SOME}")
        out += invoke(child, [arg.replace("{}", path) for arg in argv])
    return out
