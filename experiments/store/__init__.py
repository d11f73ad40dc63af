"""A study's database together with the records that outlive it."""
