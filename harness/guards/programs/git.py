"""git: each subcommand that can destroy work has a function that names the act, if there is one."""

from collections.abc import Callable

from harness.guards.calls import Call, Options, invoke, quoted
from harness.guards.marks import SOME, UNKNOWN
from harness.guards.state import Shell
from harness.guards.walk import run_apart

_DISCARD = "discarding all changes"
_WHOLE_DIFF = f"diff {UNKNOWN}\n"


def git(call: Call) -> str | None:
    outer, shell = call.options(stop=True), call.shell.fork()
    for folder in outer.values("-C"):
        shell.assign(PWD=shell.resolve(folder))
    settings = {key.lower(): value for key, _, value in (item.partition("=") for item in outer.values("-c"))}
    verb, *args = outer.operands or [""]
    if alias := settings.get(f"alias.{verb}"):
        return run_apart(shell, f"{alias[1:] if alias[0] == '!' else 'git ' + alias} {quoted(args)}")
    options = Options(args, f"git-{verb}")
    # An unknown word may be a flag, if it stands where no name is expected.
    needed = {"clean": 0, "reset": 1, "push": 2}.get(verb, len(args))
    if UNKNOWN in verb or (options.operands[:1] == [UNKNOWN] and len(options.operands) > needed):
        shell.unresolved("what git is told to do")
    if options.has("-h", "--help", "--dry-run") or (
        verb in ("push", "clean", "reflog", "rm") and options.has("-n")
    ):
        return None
    act = _ACTS[verb](shell, options) if verb in _ACTS else _by_setting(verb, settings)
    if verb == "clean" and settings.get("clean.requireforce") == "false":
        act = "forced clean"
    if verb == "apply" and options.has("-R", "--reverse") and call.stdin == _WHOLE_DIFF:
        act = _DISCARD
    if act in shell.policy["git"]["forbidden"]:
        shell.report("git", f"git {verb}: {act}")
    _nested(shell, verb, args, options)
    return _printed(shell, verb, options)


def _push(shell: Shell, options: Options) -> str | None:
    refs = options.operands[not options.has("--repo") :]
    if options.has("--mirror"):
        return "mirror push"
    if options.has("-f", "--force") or any(ref.startswith("+") for ref in refs):
        return "forced push"
    gone = refs if options.has("-d", "--delete") else [ref[1:] for ref in refs if ref.startswith(":")]
    branches = [ref for ref in gone if ref and not ref.startswith("refs/tags/")]
    return "remote branch deletion" if options.has("--prune") or (branches and gone[0] != "tag") else None


def _everything(shell: Shell, pathspecs: list[str]) -> bool:
    return any(
        spec.rstrip("/*") in ("", ".", ":", ":/.", ":(top)") or shell.resolve(spec) == shell.places.project
        for spec in pathspecs
        if spec
    )


def _checkout(shell: Shell, options: Options) -> str | None:
    if options.has("-p", "--patch", "--ours", "--theirs"):
        return None
    forced = options.has("-f", "--force") and len(options.operands) < 2 and not options.paths
    return _DISCARD if forced or _everything(shell, options.operands) else None


def _restore(shell: Shell, options: Options) -> str | None:
    index_only = options.has("-S", "--staged") and not options.has("-W", "--worktree")
    return None if index_only else _checkout(shell, options)


def _remove(shell: Shell, options: Options) -> str | None:
    return _DISCARD if not options.has("--cached") and _everything(shell, options.operands) else None


def _reflog(shell: Shell, options: Options) -> str | None:
    return "expiring the reflog" if options.operands[:1] in (["expire"], ["drop"]) else None


def _stash(shell: Shell, options: Options) -> str | None:
    each = options.operands[:1] == ["drop"] and SOME in "".join(options.operands)
    return "clearing stashes" if each or options.operands[:1] == ["clear"] else None


def _flagged(act: str, *flags: str) -> Callable[[Shell, Options], str | None]:
    return lambda _, options: act if options.has(*flags) else None


_ACTS: dict[str, Callable[[Shell, Options], str | None]] = {
    "push": _push,
    "reset": _flagged("hard reset", "--hard"),
    "clean": _flagged("forced clean", "-f", "--force"),
    "checkout": _checkout,
    "restore": _restore,
    "switch": _flagged(_DISCARD, "-f", "--force", "--discard-changes"),
    "rm": _remove,
    "checkout-index": lambda _, o: (
        _DISCARD if o.has("-f", "--force") and o.has("-a", "--all") and not o.has("--prefix") else None
    ),
    "read-tree": lambda _, o: "hard reset" if o.has("--reset") and o.has("-u") else None,
    "stash": _stash,
    "update-ref": lambda _, o: "clearing stashes" if o.has("-d") and "refs/stash" in o.operands else None,
    "reflog": _reflog,
    "filter-branch": lambda _, o: "rewriting all history",
    "filter-repo": lambda _, o: None if o.has("--analyze", "--version") else "rewriting all history",
}


def _by_setting(verb: str, settings: dict[str, str]) -> str | None:
    expires = any(key.startswith("gc.reflogexpire") and value != "never" for key, value in settings.items())
    return "expiring the reflog" if verb == "gc" and expires else None


def _nested(shell: Shell, verb: str, args: list[str], options: Options) -> None:
    if verb == "submodule" and "foreach" in args:
        run_apart(shell, " ".join(Options(args[args.index("foreach") + 1 :], "", stop=True).operands))
    elif verb == "bisect" and args[:1] == ["run"]:
        invoke(shell, args[1:])
    elif verb == "rebase":
        for script in options.values("-x", "--exec"):
            run_apart(shell, script)


def _printed(shell: Shell, verb: str, options: Options) -> str | None:
    if verb == "rev-parse":
        if options.has("--show-toplevel"):
            return shell.places.project + "\n"
        if options.has("--git-dir", "--git-common-dir", "--absolute-git-dir"):
            return shell.places.project + "/.git\n"
        return "HEAD\n"
    if verb == "ls-files":
        narrowed = options.operands or options.has(
            "-o", "--others", "-d", "--deleted", "-i", "--ignored", "-u"
        )
        return f"{SOME}\n" if narrowed else "*\n"
    if verb == "diff" and options.has("--name-only"):
        return f"{SOME}\n" if len(options.operands) > 0 or options.has("--diff-filter") else "*\n"
    if verb == "diff" and options.operands in ([], ["HEAD"]):
        return _WHOLE_DIFF
    return f"{SOME}\n" if verb in ("grep", "branch", "describe", "stash") else None
