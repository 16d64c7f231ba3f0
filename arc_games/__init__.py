"""Where games come from: the toolkit, the ARC service, plug-ins and the bundled games."""
