"""Belief functions: masses, their measures, divergences and Dempster's rule."""
