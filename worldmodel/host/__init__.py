"""The host's side of the sandboxes. Unlike the rest of `worldmodel`, it never runs in one."""
