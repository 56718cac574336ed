"""The functions that NumPy lacks, a module for each topic."""
