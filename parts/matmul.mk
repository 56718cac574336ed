# Files of matmul.
