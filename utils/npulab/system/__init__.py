"""The machine: its files, caches, processes, terminal and CANN. Nothing here imports torch."""
