"""The plumbing of lesson 19, which has to cope with anybody's table."""
