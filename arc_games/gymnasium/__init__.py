"""The environments of Gymnasium that have discrete actions and can be shown as symbols."""
