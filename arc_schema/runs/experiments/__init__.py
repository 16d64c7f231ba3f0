"""An experiment plays the same games under several configs, which are its arms."""
