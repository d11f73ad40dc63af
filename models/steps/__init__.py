"""Theories of memory bias, fitted to single steps from a stimulus to a response.

Every theory has the same form::

    p(r | s) = (1 − g) · K(r | s) + g · uniform,    K(r | s) ∝ noise(r, s) · f_s(r)^γ

and differs only in its *factor* f: how much memory of the stimulus s is drawn to each response r.
"""
