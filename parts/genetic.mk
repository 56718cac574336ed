# Files of genetic.
