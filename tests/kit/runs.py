"""Runs through the real driver and actors, by default in this process. Each returns its `Run`."""

from actors.in_process import in_process
from arc_schema.runs import launch
from events.run import read_run


def start(config, folder, hosting=in_process):
    launch.start(config, folder, hosting=hosting)
    return read_run(folder)


def resume(folder, amendments=(), model=None, hosting=in_process):
    launch.resume(folder, amendments, model, hosting=hosting)
    return read_run(folder)


def fork(parent, game, step, folder, amendments=(), model=None, hosting=in_process):
    launch.fork(parent, game, step, folder, amendments, model, hosting=hosting)
    return read_run(folder)
