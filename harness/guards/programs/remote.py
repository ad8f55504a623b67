"""Commands for another machine or a container."""

from harness.guards.calls import Call, Options, invoke
from harness.guards.marks import ON_DISK
from harness.guards.walk import run_apart


def ssh(call: Call) -> None:
    """The other machine is held to the same policy, starting in the home folder."""
    words = Options(call.options(stop=True).operands[1:], "ssh", stop=True).operands
    remote = call.shell.fork()
    remote.assign(PWD=remote.places.home)
    run_apart(remote, " ".join(words) or call.stdin.replace(ON_DISK, ""), call.stdin if words else "")


def container(call: Call) -> None:
    """A running container is like another machine. Of a new one, only the mounted folders matter."""
    verb, rest = "compose", call.args
    while verb in ("compose", "container"):
        verb, *rest = Options(rest, "container", stop=True).operands or [""]
    if verb not in ("exec", "run"):
        return
    options, inner = Options(rest, "container", stop=True), call.shell.fork()
    argv = options.operands[1:]
    if call.name in ("kubectl", "oc") and "--" in rest:
        argv = rest[rest.index("--") + 1 :]
    if verb == "run":
        volumes = [volume.split(":") for volume in options.values("-v", "--volume") if ":" in volume]
        inner.mounts = {volume[1].rstrip("/"): inner.resolve(volume[0]) for volume in volumes}
        inner.assign(PWD="/")
    for folder in options.values("-w", "--workdir"):
        inner.assign(PWD=inner.resolve(folder))
    invoke(inner, options.values("--entrypoint") + argv, call.stdin)
