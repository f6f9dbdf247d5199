"""What start.py does before the course's libraries exist, and so with the standard library only.

`entry` runs the course in the environment that `upkeep` makes and updates. For that, `machines`
says whether the libraries can run here, `packages` drives pip, and `backup` undoes a failed
update. `recipe` says what goes where, and is all that an ordinary start needs to read.
"""
