"""The local page: a thin layer over the functions that the commands use."""
