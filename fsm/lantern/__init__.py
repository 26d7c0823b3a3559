"""Spirit lanterns, and the souls that their kills drop."""
