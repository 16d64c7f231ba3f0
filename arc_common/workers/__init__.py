"""Child processes for users' games and plug-ins, so that one which fails harms nothing else.

They are not a sandbox: the code in them has the user's own rights.
"""
