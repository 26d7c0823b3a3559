"""Reads, compiles and draws a machine's table. It needs no world."""
