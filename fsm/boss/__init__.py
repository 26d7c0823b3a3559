"""Bosses, as small parts that meet over channels.

The orchestrator decides and the executor runs. The other parts hear what those two announce, and
read each other's state only to answer a question. `hits` and `strikes` hold the two rules in which
the order across parts matters.
"""
