"""The functions that `models` offers, each of which checks its input.

The functions of the same names in the other modules do the mathematics. They trust their input,
since the solvers call them in their innermost loops.
"""
