"""Programs that format or repartition a disk. On an image file they are harmless."""

from harness.guards.calls import Call
from harness.guards.policy import listed


def format_device(call: Call) -> None:
    options = call.options()
    if call.name == "wipefs":
        writes = options.has("-a", "--all", "-o", "--offset") and not options.has("-n", "--no-act")
    else:  # For other file systems, -n gives a label.
        writes = not options.has("--dry-run", "--test") and not _is_rehearsal(call)
    for path in options.operands if writes else ():
        call.shell.format_device(path, by=call.name)


def _is_rehearsal(call: Call) -> bool:
    after = call.args[call.args.index("-n") + 1 :] if "-n" in call.args else None
    return after is not None and (not after or after[0].startswith(("/dev/", "-")))


def image(call: Call) -> None:
    """These write a disk image to their last operand."""
    operands = call.options().operands
    if operands[:1] in (["convert"], ["copy"]):
        call.shell.format_device(operands[-1], by=call.name)


def partition(call: Call) -> None:
    options = call.options()
    if call.name == "parted":
        writes = bool(set(" ".join(call.args).split()) & set(listed("parted_writes")))
    elif call.name == "sgdisk":
        writes = options.has(*listed("sgdisk_writes")) and not options.has("-P", "--pretend")
    elif call.name == "sfdisk":
        writes = not options.has(*listed("sfdisk_reads"))
    else:  # These are interactive, and write on the answer `w`.
        writes = "w" in call.stdin.split()
    for path in options.operands if writes else ():
        call.shell.format_device(path, by=call.name)
