"""Every child process that runs a user's or an agent's code is made here.

`forks` copies the calling process, `fork_server` makes processes for an owner that has threads, and
`worker` is the owner's hold on one of those. Sandboxes use these three, so they import only the
standard library. The rest serves games and plug-ins, whose code has the user's own rights.
"""
