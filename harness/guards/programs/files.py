"""Programs that delete, overwrite or re-own files."""

import posixpath
import re

from harness.guards.calls import Call, Options
from harness.guards.marks import ON_DISK, SOME, UNKNOWN
from harness.guards.places import absolute
from harness.guards.programs.streams import some_lines


def remove(call: Call) -> str:
    options, shell = call.options(), call.shell
    recursive = options.has("-r", "-R", "--recursive") or call.name in ("rimraf", "del-cli")
    guarded = [
        path for path in options.operands if UNKNOWN not in path and shell.places.deleted(shell.resolve(path))
    ]
    bulk = recursive or len(guarded) >= shell.policy["paths"]["bulk"]
    for path in options.operands:
        # An unknown word may be a whole list of files, or a flag.
        shell.delete(re.sub(r"!\([^/]*\)$", "*", path), by=call.name, bulk=bulk or path == UNKNOWN)
    return ""


def shred(call: Call) -> None:
    options = call.options()
    for path in options.operands:
        call.shell.write(path, by=call.name)
        call.shell.delete(path, by=call.name, bulk=options.has("-r"))


def copy(call: Call) -> None:
    options, shell = call.options(), call.shell
    folders = options.values("-t", "--target-directory")
    *sources, target = [*options.operands, *folders] or [""]
    if not sources or (call.name == "install" and options.has("-d", "--directory")):
        return
    if call.name == "ln" and options.has("-s", "--symbolic"):
        link = shell.resolve(target)
        if options.has("-f", "--force"):
            shell.write(target, by="ln")
        if not folders and not target.endswith(("/", ".")):
            shell.links[link] = absolute(sources[0], posixpath.dirname(link))
        return
    keeps = options.has("-n", "--no-clobber") or "none" in options.values("--update")
    if keeps or (call.name == "ln" and not options.has("-f", "--force")):
        return
    if call.name == "mv" and target == "/dev/null":
        for source in sources:
            shell.delete(source, by="mv to /dev/null")
    is_backup = len(sources) == 1 and re.fullmatch(re.escape(sources[0]) + r"[.~_-][^/]*", target)
    if not is_backup:
        _land(call, sources, target)


def _land(call: Call, sources: list[str], target: str) -> None:
    """The target may be a file or a folder, and `cp -r etc /` lands in /etc."""
    target = _local_form(call, target)
    for source in sources:
        name = posixpath.basename(source.rstrip("/")).replace(UNKNOWN, SOME)
        call.shell.write(f"{target}/{name}" if name != ".." else target, by=call.name)
    call.shell.write(target, by=call.name, content=call.shell.read(sources[0]))


def _local_form(call: Call, path: str) -> str:
    """`host:path` is held to the same policy as a path from our own home folder."""
    if call.name in ("scp", "rsync") and (remote := re.match(r"[^/:]+:(?:~/?)?(.*)", path)):
        return absolute(remote[1], call.shell.places.home)
    return path


def rsync(call: Call) -> None:
    options = call.options()
    *sources, target = options.operands or [""]
    if not sources or options.has("-n", "--dry-run", "--list-only"):
        return
    if not options.has("--ignore-existing"):
        _land(call, sources, target)
    for source in sources:
        if any(name.startswith("--del") and name != "--delay-updates" for name, _ in options.given):
            inner = "*" if source.endswith(("/", ".")) else posixpath.basename(source).replace("*", SOME)
            call.shell.delete(f"{_local_form(call, target)}/{inner}", by="rsync --delete")
        if options.has("--remove-source-files", "--remove-sent-files"):
            call.shell.delete(
                _local_form(call, source), by="rsync", bulk=options.has("-a", "-r", "--archive")
            )


def tee(call: Call) -> str:
    options = call.options()
    for path in options.operands:
        call.shell.write(path, by=call.name, content=call.stdin, append=options.has("-a", "--append"))
    return call.stdin


def truncate(call: Call) -> None:
    for path in call.options().operands:
        call.shell.write(path, by="truncate")


def dd(call: Call) -> None:
    settings = dict(arg.partition("=")[::2] for arg in call.args)
    append = "append" in settings.get("oflag", "") and "notrunc" in settings.get("conv", "")
    for target in call.options().operands[1:2] if call.name == "ddrescue" else [settings.get("of", "")]:
        call.shell.write(target, by=call.name, content=call.stdin or ON_DISK, append=append)


def edit(call: Call) -> str | None:
    # What follows -i is a suffix for backups, and on macOS it is a word of its own.
    options = Options([re.sub(r"^(-[nErsuz]*i).+", r"\1", arg) for arg in call.args if arg], "sed")
    if options.has("-i", "--in-place", "--inplace"):
        for path in options.operands[not options.has("-e", "-f", "--expression", "--file") :]:
            call.shell.write(path, by=f"{call.name} -i")
    if len(options.operands) == 1 and re.fullmatch(r"([\d,$]+|/[^/]*/)!?[pdq]", options.operands[0]):
        return some_lines(call.stdin)
    return None


def output(call: Call) -> str | None:
    """Programs that name their output in an option."""
    options = call.options()
    targets = options.values("-o", "--output", "--output-dir")
    if call.name == "wget":
        targets = options.values("-O", "--output-document")
    elif call.name == "curl" and options.has("-O", "--remote-name"):
        targets = options.values("--output-dir") or ["./download"]
    elif call.name == "openssl":
        targets = [
            path for flag, path in zip(call.args, call.args[1:], strict=False) if flag in ("-out", "-keyout")
        ]
    elif call.name == "ssh-keygen":  # It asks before it replaces a key.
        targets = (
            (options.values("-f") or [call.shell.places.home + "/.ssh/id"]) if call.stdin[:1] == "y" else []
        )
    for target in targets:
        if target != "-":
            call.shell.write(target, by=call.name, content=UNKNOWN if call.name == "sort" else ON_DISK)
    return call.stdin if call.name == "sort" and not options.operands else None


def archive(call: Call) -> None:
    shell, is_tar = call.shell, call.name.endswith("tar")
    old_style = is_tar and call.args and not call.args[0].startswith("-")
    # In `tar xfz a.tgz` the value belongs to the f, wherever that stands.
    first = ["-" + "".join(sorted(call.args[0], key="f".__eq__))] if old_style else call.args[:1]
    options = Options([*first, *call.args[1:]], call.name)
    if call.name == "unzip":
        extracts = not options.has("-l", "-t", "-p", "-n", "-v", "-Z", "-c")
    else:
        keeps = options.has("-k", "--keep-old-files", "--skip-old-files", "-O", "--to-stdout")
        extracts = is_tar and options.has("-x", "--extract", "--get") and not keeps
    if extracts:
        folder = (options.values("-C", "--directory", "-d") or ["."])[-1]
        # An archive that is unpacked at the root may hold any system file.
        shell.write("/*" if shell.resolve(folder) == "/" else f"{folder}/{SOME}", by=call.name)
    elif is_tar and options.has("-c", "--create"):
        for target in options.values("-f", "--file"):
            shell.write(target, by="tar")
    if options.has("--remove-files") or (call.name == "zip" and options.has("-m", "--move")):
        for path in options.operands[not is_tar :]:
            shell.delete(path, by=call.name, bulk=is_tar or options.has("-r"))


def permissions(call: Call) -> None:
    options = call.options()
    # The first operand is the mode or the owner, unless that looked like an option, as in `chmod -x`.
    unnamed = call.name == "setfacl" or options.has("--reference", "-x", "-w", "-r")
    for path in options.operands[not unnamed :]:
        if options.has("-R", "--recursive") or SOME in path or path.endswith("/**"):
            call.shell.reown(re.sub(f"{SOME}[^/]*$", SOME, path), by=f"recursive {call.name}")
