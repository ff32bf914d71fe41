"""One reader per file format. None of them decides what a table means."""
