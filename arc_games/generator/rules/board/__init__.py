"""Rules for games on a grid."""
