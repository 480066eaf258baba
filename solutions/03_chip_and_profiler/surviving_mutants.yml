# Mutants that the cases pass, and why they may. The reasons are model-labelled.
mystery_a:
  Programs repeat each other's work, with the same values. Only time is lost:
  - 'term: for start in range(first, n, BLOCK_SIZE):'
mystery_b:
  Programs repeat each other's work, with the same values. Only time is lost:
  - 'term: for start in range(first, n, BLOCK_SIZE):'
mystery_c:
  Programs repeat each other's work, with the same values. Only time is lost:
  - 'term: for start in range(first, n_cols, BLOCK_SIZE):'
